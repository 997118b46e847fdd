/* How a combine's values meet. For operand 3 that happens in the type `omk_total3`: `omk_fold3` takes in a
 * point's value, and `omk_merge3` another partial result. */
#include <inttypes.h>

#include "codegen/printer.h"

enum identity { ZERO, ONE, GREATEST, LEAST, NOT_A_NUMBER };

/* `a` is what there is so far, and `b` the new value. */
static const struct {
    enum identity identity;
    enum fold with_nan; /* the same, where NaN is not skipped */
    const char *of_floats, *of_integers;
} folds[] = {
    [FOLD_SUM] = {ZERO, FOLD_SUM, "a + b", "(wrapping)a + (wrapping)b"},
    [FOLD_PRODUCT] = {ONE, FOLD_PRODUCT, "a * b", "(wrapping)a * (wrapping)b"},
    [FOLD_MIN] = {GREATEST, FOLD_MIN, "(b < a) | (b != b) ? b : a", "b < a ? b : a"},
    [FOLD_MAX] = {LEAST, FOLD_MAX, "(b > a) | (b != b) ? b : a", "b > a ? b : a"},
    [FOLD_ANY] = {ZERO, FOLD_ANY, NULL, "a | b"},
    [FOLD_ALL] = {ONE, FOLD_ALL, NULL, "a & b"},
    [FOLD_SUM_SKIP_NAN] = {ZERO, FOLD_SUM, "a + (b != b ? 0 : b)", NULL},
    [FOLD_PRODUCT_SKIP_NAN] = {ONE, FOLD_PRODUCT, "a * (b != b ? 1 : b)", NULL},
    [FOLD_MIN_SKIP_NAN] = {NOT_A_NUMBER, FOLD_MIN, "(b < a) | (a != a) ? b : a", NULL},
    [FOLD_MAX_SKIP_NAN] = {NOT_A_NUMBER, FOLD_MAX, "(b > a) | (a != a) ? b : a", NULL},
    [FOLD_LEAST_PAIR] = {GREATEST, FOLD_LEAST_PAIR, NULL, "b"},
};

enum fold fold_with_nan(enum fold fold) { return folds[fold].with_nan; }

/* A compiler that is told that there are no infinities may do anything with one. */
static const char *greatest_float(const struct printer *printer, omk_type type)
{
    if (printer->generation->math != MATH_FAST)
        return "OMK_INFINITY";
    return type == OMK_F32 ? "0x1.fffffep127F" : "0x1.fffffffffffffp1023";
}

struct code code_identity(const struct printer *printer, enum fold fold, omk_type type)
{
    const enum identity identity = folds[fold].identity;
    const char *name = type_table[type].code_name;
    if (identity == ZERO || identity == ONE)
        return code_of("(%s)%d", name, identity == ONE);
    if (identity == NOT_A_NUMBER)
        return code_of("(%s)OMK_NAN", name);
    if (type_table[type].kind == KIND_FLOAT)
        return code_of("(%s)%s%s", name, identity == LEAST ? "-" : "", greatest_float(printer, type));
    return code_of("(%s)%#" PRIx64 "UL", name,
                   identity == LEAST ? (uint64_t)type_minimum(type) : type_maximum(type));
}

/* NaN would fail every comparison that the function makes with it. */
struct code code_local_identity(const struct printer *printer, int operand)
{
    const enum fold fold = fold_with_nan(form_of(printer, operand)->fold);
    return code_of("(omk_type%d)%s", operand,
                   code_identity(printer, fold, printer->parameters[operand].public.type).text);
}

static void print_function(struct printer *printer, const char *name, int operand, enum fold fold)
{
    const struct type_info *type = &type_table[form_of(printer, operand)->fold_type];
    print_line(printer, "OMK_INLINE omk_total%d %s%d(omk_total%d a, omk_total%d b)", operand, name, operand,
               operand, operand);
    print_line(printer, "{");
    if (type->kind != KIND_FLOAT)
        print_line(printer, "typedef omk_u%d wrapping;", type->size == 8 ? 64 : 32);
    print_line(printer, "return (omk_total%d)(%s);", operand,
               type->kind == KIND_FLOAT ? folds[fold].of_floats : folds[fold].of_integers);
    print_line(printer, "}");
}

void print_fold_functions(struct printer *printer)
{
    for (int i = 0; i < printer->count; i++) {
        const struct form *form = form_of(printer, i);
        if (!form->fold)
            continue;
        print_line(printer, "typedef %s omk_total%d;", type_table[form->fold_type].code_name, i);
        print_function(printer, "omk_fold", i, form->fold);
        print_function(printer, "omk_merge", i, fold_of_partials(form->fold));
        print_blank(printer);
    }
}

static struct code code_as_total(const struct printer *printer, int operand, const char *value)
{
    return form_of(printer, operand)->fold_type == OMK_BOOL
               ? code_of("(omk_total%d)(%s != 0)", operand, value)
               : code_of("(omk_total%d)%s", operand, value);
}

struct code code_fold(const struct printer *printer, int operand, const char *accumulator, const char *value)
{
    return code_of("omk_fold%d(%s, %s)", operand, accumulator, code_as_total(printer, operand, value).text);
}

void print_folded_store(struct printer *printer, int operand, const char *element, const char *value,
                        const char *replaces)
{
    const struct form *form = form_of(printer, operand);
    if (printer->target->dialect == DIALECT_CHECK)
        print_line(printer, "omk_watcher->folds(omk_watcher, %d, &%s, %s);", operand, element, replaces);
    print_line(printer, "%s = (%s)omk_%s%d(%s ? %s : %s, %s);", element, type_table[form->type].code_name,
               form->kind == OPERAND_TOTAL ? "merge" : "fold", operand, replaces,
               code_identity(printer, form->fold, form->fold_type).text,
               code_as_total(printer, operand, element).text, code_as_total(printer, operand, value).text);
}
