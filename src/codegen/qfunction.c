#include "codegen/qfunction.h"

#include <inttypes.h>

#include "codegen/printer.h"

extern const char prelude_qfunction[];

static const char *const field_names[] = {"in", "out"};

/* Each word is baked by itself. The alignment suits any member, and does not add to the size. */
static void print_words_type(struct printer *printer, size_t size)
{
    const size_t word = size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1;
    print_line(printer, "struct omk_context_words { uint%zu_t omk_words[%zu]; };", 8 * word, size / word);
    print_line(printer, "typedef struct omk_context_words omk_context __attribute__((__aligned__(8)));");
}

static void print_head(struct printer *printer, const char *function, const struct qfunction_facts *facts,
                       const struct field_sizes *fields, struct context_form context)
{
    struct text list = {0};
    if (facts->can_fail)
        text_add(&list, ", OMK_WHOLE uint32_t *" FAILURE_FLAG);
    if (is_guarded(facts, context))
        text_add(&list, ", OMK_WHOLE uint32_t *" FAILURE_FLAG "_of_context");
    if (context.kind == CONTEXT_ARRAY)
        text_printf(&list, ", OMK_WHOLE %s%s *ctx", facts->context.write.file ? "" : "const ",
                    type_table[context.type].c_name);
    else if (is_passed(context))
        text_printf(&list, ", const %s *ctx",
                    context.kind == CONTEXT_STRUCT ? facts->context.spelling : "omk_context");
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < fields->counts[side]; i++)
            text_printf(&list, ", %s omk_real_t %s%d[%" PRId64 "]", side == 0 ? "const" : "OMK_OUT",
                        field_names[side], i, fields->sizes[side][i]);
    print_location(printer, facts->definition.file, facts->definition.line);
    text_printf(printer->out, "void " POINT_FUNCTION "(%s)\n", function,
                list.length > 0 ? list.data + strlen(", ") : "void");
    printer->out->failed |= list.failed;
    text_free(&list);
}

/* The lists are as long as libCEED's, since a function may fetch a field that it then does not use. */
static void print_field_lists(struct printer *printer, const struct field_sizes *fields)
{
    for (int side = 0; side < 2; side++) {
        struct code list = {""};
        for (int i = 0; i < MAX_FIELDS; i++)
            code_add(&list, "%s, ",
                     i < fields->counts[side] ? code_of("%s%d", field_names[side], i).text : "0");
        print_line(printer, "%somk_real_t *const omk_%s[] = {%s};", side == 0 ? "const " : "",
                   field_names[side], list.text);
    }
}

static void print_call(struct printer *printer, const char *function, const struct qfunction_facts *facts,
                       const char *context)
{
    text_printf(printer->out, "    %s%s((void *)%s, 1, omk_in, omk_out);\n",
                facts->can_fail ? "const uint32_t omk_code = (uint32_t)" : "", function, context);
    if (facts->can_fail)
        print_line(printer, "OMK_FAIL(" FAILURE_FLAG ", omk_code);");
}

static void print_guarded_call(struct printer *printer, const char *function,
                               const struct qfunction_facts *facts)
{
    print_line(printer, "_Alignas(16) unsigned char omk_copy[sizeof *ctx];");
    print_line(printer, "memcpy(omk_copy, ctx, sizeof omk_copy);");
    print_call(printer, function, facts, "omk_copy");
    print_line(printer,
               "const uint32_t omk_byte = (uint32_t)omk_first_change(ctx, omk_copy, sizeof omk_copy);");
    print_line(printer, "OMK_FAIL(" FAILURE_FLAG "_of_context, omk_byte);");
}

/* A point stores only what it changed, since others may have changed the rest. */
static void print_call_on_copy(struct printer *printer, const char *function,
                               const struct qfunction_facts *facts, struct context_form context)
{
    const char *type = type_table[context.type].c_name;
    const size_t count = context.size / (size_t)type_table[context.type].size;
    print_line(printer, "_Alignas(16) %s omk_copy[%zu], omk_old[%zu];", type, count, count);
    print_line(printer, "memcpy(omk_old, ctx, sizeof omk_old);");
    print_line(printer, "memcpy(omk_copy, omk_old, sizeof omk_old);");
    print_call(printer, function, facts, "omk_copy");
    if (!facts->context.write.file)
        return;
    print_line(printer, "for (int omk_at = 0; omk_at < %zu; omk_at++) {", count);
    print_line(printer, "%s omk_new;", type);
    print_line(printer, "memcpy(&omk_new, omk_copy + omk_at, sizeof omk_new);");
    print_line(printer,
               "if (omk_first_change(omk_old + omk_at, &omk_new, sizeof omk_new)) ctx[omk_at] = omk_new;");
    print_line(printer, "}");
}

/* A void * in OpenCL C 1.2 reaches only private memory. */
static void print_call_on_array(struct printer *printer, const char *function,
                                const struct qfunction_facts *facts, struct context_form context)
{
    print_line(printer, "#ifndef __OPENCL_VERSION__");
    print_call(printer, function, facts, "ctx");
    print_line(printer, "#else");
    if (context.size <= MAX_COPIED_CONTEXT) {
        print_call_on_copy(printer, function, facts, context);
    } else {
        print_location(printer, facts->definition.file, facts->definition.line);
        print_line(printer,
                   "#error on OpenCL each point copies a context that is an array, so it may have %d bytes, "
                   "got %zu; give one that is only read as omk_bytes",
                   MAX_COPIED_CONTEXT, context.size);
    }
    print_line(printer, "#endif");
}

/* A function that fails may return before it has written them. */
static void print_failed_outputs(struct printer *printer, const struct field_sizes *fields)
{
    for (int i = 0; i < fields->counts[1]; i++)
        print_line(printer,
                   "for (int omk_at = 0; omk_at < %" PRId64 "; omk_at++) if (omk_code) out%d[omk_at] = NAN;",
                   fields->sizes[1][i], i);
}

void print_qfunction(const char *function, const struct qfunction_facts *facts,
                     const struct field_sizes *fields, struct context_form context, struct text *out)
{
    struct printer printer = {.out = out};
    print_location(&printer, "<qfunction>", 1);
    if (facts->context.write.file)
        text_add(out, prelude_qfunction);
    if (context.kind == CONTEXT_WORDS)
        print_words_type(&printer, context.size);
    print_head(&printer, function, facts, fields, context);
    print_location(&printer, "<qfunction>", 1);
    print_line(&printer, "{");
    print_field_lists(&printer, fields);
    if (context.kind == CONTEXT_ARRAY)
        print_call_on_array(&printer, function, facts, context);
    else if (is_guarded(facts, context))
        print_guarded_call(&printer, function, facts);
    else
        print_call(&printer, function, facts, is_passed(context) ? "ctx" : "0");
    if (facts->can_fail)
        print_failed_outputs(&printer, fields);
    print_line(&printer, "}");
}
