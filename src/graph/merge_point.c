/* A wire lives in the merged function's parameter, or in the local `omk_wire3` if its values are not stored.
 * A call gets it from there, or through a copy `omk_copy2` that is loaded and stored as its own launch would
 * do it: see codegen/point.c. */
#include "graph/merge_point.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "codegen/printer.h"

enum { MAX_NAME = 64 };

struct strand {
    const struct parameter *model; /* the first parameter on the wire, or NULL */
    int call, index;               /* where that is */
    bool is_shared, is_written, is_local;
    omk_type type;
    unsigned access;
    char name[MAX_NAME]; /* as a parameter of the merged function */
};

struct point {
    struct printer printer;
    const struct merger *merger;
    struct strand strands[MAX_WIRES];
};

/* ---- Wires ---- */

static bool same_extents(const omk_parameter *a, const omk_parameter *b)
{
    return a->role == OMK_PER_POINT && b->role == OMK_PER_POINT && a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static omk_status connect_parameter(struct point *point, int call, int index)
{
    const struct merger *merger = point->merger;
    const struct parameter *parameter = &merger->signatures[call]->parameters[index];
    const int number = merger->calls[call].wires[index];
    if (number < 0 || number >= merger->wire_count)
        return failure(OMK_INVALID, "%s needs one of %d wires, got number %d", parameter->public.name,
                       merger->wire_count, number);
    if (parameter->public.role == OMK_STRUCT && !parameter->type_spelling)
        return failure(OMK_UNAVAILABLE, "the struct %s of %s has a type with no name", parameter->public.name,
                       merger->signatures[call]->function);
    const struct wire *wire = &merger->wires[number];
    struct strand *strand = &point->strands[number];
    const bool fits = wire->is_shared ? same_extents(&parameter->public,
                                                     &(strand->model ? strand->model : parameter)->public)
                                      : !strand->model;
    if (!fits)
        return failure(OMK_INVALID, "%s cannot share wire %d", parameter->public.declaration, number);
    if (!strand->model)
        *strand = (struct strand){.model = parameter,
                                  .call = call,
                                  .index = index,
                                  .is_shared = wire->is_shared,
                                  .type = wire->is_shared ? wire->type : parameter->public.type,
                                  .access = wire->is_shared ? wire->access : parameter->public.access};
    strand->is_written |= is_written(parameter);
    return OMK_OK;
}

static void choose_name(struct point *point, int number)
{
    struct strand *strand = &point->strands[number];
    const char *name = strand->model->public.name;
    bool is_free = strlen(name) < MAX_NAME && strncmp(name, "omk_", strlen("omk_")) != 0;
    for (int other = 0; is_free && other < number; other++)
        is_free = strcmp(point->strands[other].name, name) != 0;
    if (is_free)
        snprintf(strand->name, MAX_NAME, "%s", name);
    else
        snprintf(strand->name, MAX_NAME, "omk_%d_%.40s", number, name);
}

static omk_status lay_wires(struct point *point)
{
    const struct merger *merger = point->merger;
    for (int call = 0; call < merger->call_count; call++)
        for (int i = 0; i < merger->signatures[call]->parameter_count; i++) {
            const omk_status status = connect_parameter(point, call, i);
            if (status != OMK_OK)
                return status;
        }
    int64_t components = 0;
    for (int number = 0; number < merger->wire_count; number++) {
        struct strand *strand = &point->strands[number];
        if (!strand->model)
            return failure(OMK_INVALID, "no call uses wire %d", number);
        if (strand->access)
            choose_name(point, number);
        strand->is_local =
            strand->is_shared && !(strand->access & OMK_WRITE) && (strand->is_written || !strand->access);
        components += strand->model->components;
    }
    if (components > MAX_COMPONENTS)
        return failure(OMK_UNAVAILABLE, "one point would have %" PRId64 " components, past the limit of %d",
                       components, MAX_COMPONENTS);
    return OMK_OK;
}

static struct code code_call_type(int call, int index) { return code_of(CALL_TYPE "%d", call, index); }

static struct code code_wire_type(const struct strand *strand)
{
    return !strand->is_shared && strand->model->type_spelling
               ? code_call_type(strand->call, strand->index)
               : code_of("%s", type_table[strand->type].c_name);
}

static struct code code_storage(const struct point *point, int number)
{
    const struct strand *strand = &point->strands[number];
    const omk_parameter *model = &strand->model->public;
    const bool is_bare = model->role == OMK_PER_POINT && model->rank == 0 && strand->access & OMK_WRITE;
    return strand->is_local ? code_of("omk_wire%d", number)
                            : code_of("%s%s", is_bare ? "*" : "", strand->name);
}

static struct code code_declaration(const struct strand *strand)
{
    const struct parameter *model = strand->model;
    const omk_parameter *public = &model->public;
    const bool is_input = strand->access == OMK_READ, is_open = public->rank > 0 && public->shape[0] < 0;
    const bool by_value = public->role == OMK_PER_POINT ? is_input && public->rank == 0 : model->by_value;
    return code_of("%s%s%s%s %s%s%s%s", strand->access == OMK_WRITE ? "OMK_OUT " : "",
                   public->role == OMK_WHOLE_ARRAY ? "OMK_WHOLE " : "", is_input && !by_value ? "const " : "",
                   code_wire_type(strand).text, public->rank == 0 && !by_value ? "*" : "", strand->name,
                   is_open ? "[]" : "", code_extents(model, is_open).text);
}

/* ---- Moving components ---- */

/* `to = (cast)from`. With `narrow`, the type of `from`, a value that was left alone keeps all its bits. */
struct move {
    const char *to, *cast, *from, *narrow;
    bool compares_bits;
};

static void print_move(struct printer *printer, const struct move *move, const char *subscripts)
{
    const struct code to = code_of("%s%s", move->to, subscripts),
                      from = code_of("%s%s", move->from, subscripts);
    if (move->narrow)
        print_line(printer, "%s = %s(%s, (%s)%s) ? %s : (%s)%s;", to.text,
                   move->compares_bits ? "omk_same_float" : "OMK_SAME", from.text, move->narrow, to.text,
                   to.text, move->cast, from.text);
    else
        print_line(printer, "%s = (%s)%s;", to.text, move->cast, from.text);
}

/* Loops here would keep the loop over points from being vectorised, so only large points get them. */
static void print_moves(struct printer *printer, const struct parameter *model, struct move move)
{
    const int rank = model->public.rank;
    const bool is_rolled = model->components > MAX_UNROLLED_COMPONENTS;
    for (int axis = 0; is_rolled && axis < rank; axis++)
        print_line(printer, "for (int omk_c%d = 0; omk_c%d < %" PRId64 "; omk_c%d++)", axis, axis,
                   model->public.shape[axis], axis);
    for (int64_t component = 0; component < (is_rolled ? 1 : model->components); component++) {
        struct code subscripts = code_of("%s", "");
        int64_t inner = model->components;
        for (int axis = 0; axis < rank; axis++) {
            inner /= model->public.shape[axis];
            if (is_rolled)
                code_add(&subscripts, "[omk_c%d]", axis);
            else
                code_add(&subscripts, "[%" PRId64 "]", component / inner % model->public.shape[axis]);
        }
        print_move(printer, &move, subscripts.text);
    }
}

/* ---- Calls ---- */

static bool has_same_c_type(const struct strand *strand, const struct parameter *parameter)
{
    const struct type_info *type = &type_table[strand->type];
    if (strand->type != parameter->public.type)
        return false;
    return type->kind == KIND_FLOAT || type->kind == KIND_BOOL ||
           (parameter->type_spelling && strcmp(parameter->type_spelling, type->c_name) == 0);
}

static bool needs_copy(const struct point *point, int call, int index)
{
    const struct signature *signature = point->merger->signatures[call];
    const struct parameter *parameter = &signature->parameters[index];
    const short *wires = point->merger->calls[call].wires;
    const struct strand *strand = &point->strands[wires[index]];
    if (!strand->is_shared)
        return false;
    for (int other = 0; other < signature->parameter_count; other++)
        if (other != index && wires[other] == wires[index] && is_written(&signature->parameters[other]))
            return true;
    return !has_same_c_type(strand, parameter);
}

static struct code code_place(const struct point *point, int call, int index)
{
    return needs_copy(point, call, index) ? code_of("omk_copy%d", index)
                                          : code_storage(point, point->merger->calls[call].wires[index]);
}

static void print_copy_in(struct point *point, int call, int index)
{
    const struct parameter *parameter = &point->merger->signatures[call]->parameters[index];
    const struct code type = code_call_type(call, index), copy = code_place(point, call, index),
                      wire = code_storage(point, point->merger->calls[call].wires[index]);
    print_line(&point->printer, "%s %s%s; /* %s */", type.text, copy.text, code_extents(parameter, 0).text,
               parameter->public.name);
    if (is_read(parameter))
        print_moves(&point->printer, parameter,
                    (struct move){.to = copy.text, .cast = type.text, .from = wire.text});
}

static void print_copy_out(struct point *point, int call, int index)
{
    const struct parameter *parameter = &point->merger->signatures[call]->parameters[index];
    const int number = point->merger->calls[call].wires[index];
    const omk_type type = point->strands[number].type;
    const bool is_narrow =
        is_read(parameter) && type_table[type].size > type_table[parameter->public.type].size;
    const struct code own_type = code_call_type(call, index), copy = code_place(point, call, index),
                      wire = code_storage(point, number);
    print_moves(&point->printer, parameter,
                (struct move){wire.text, type_table[type].c_name, copy.text, is_narrow ? own_type.text : NULL,
                              type == OMK_F64});
}

static void print_call(struct point *point, int call)
{
    const struct signature *signature = point->merger->signatures[call];
    const int last = signature->parameter_count - 1;
    const bool has_result = last >= 0 && signature->parameters[last].is_result;
    struct text *out = point->printer.out;
    text_printf(out, "%*s%s%s" SOURCE_PREFIX "%s(", 4 * point->printer.depth, "",
                has_result ? code_place(point, call, last).text : "", has_result ? " = " : "",
                point->merger->sources[call], signature->function);
    for (int i = 0; i <= last - has_result; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const bool is_bare =
            parameter->public.role == OMK_PER_POINT && parameter->public.rank == 0 && !parameter->by_value;
        text_printf(out, "%s%s%s", i > 0 ? ", " : "", is_bare ? "&" : "", code_place(point, call, i).text);
    }
    text_add(out, ");\n");
}

static void print_step(struct point *point, int call)
{
    const struct signature *signature = point->merger->signatures[call];
    print_line(&point->printer, "{");
    for (int i = 0; i < signature->parameter_count; i++)
        if (needs_copy(point, call, i))
            print_copy_in(point, call, i);
    print_call(point, call);
    for (int i = 0; i < signature->parameter_count; i++)
        if (needs_copy(point, call, i) && is_written(&signature->parameters[i]))
            print_copy_out(point, call, i);
    print_line(&point->printer, "}");
}

/* ---- The function ---- */

static void print_head(struct point *point, const char *function)
{
    struct text *out = point->printer.out;
    int count = 0;
    text_printf(out, "void %s(", function);
    for (int number = 0; number < point->merger->wire_count; number++)
        if (point->strands[number].access)
            text_printf(out, "%s%s", count++ > 0 ? ",\n    " : "",
                        code_declaration(&point->strands[number]).text);
    text_add(out, count > 0 ? ")\n" : "void)\n");
}

static void print_local(struct point *point, int number)
{
    const struct strand *strand = &point->strands[number];
    const struct code type = code_wire_type(strand), local = code_storage(point, number);
    print_line(&point->printer, "%s %s%s; /* %s */", type.text, local.text,
               code_extents(strand->model, 0).text, strand->model->public.name);
    if (strand->access & OMK_READ)
        print_moves(&point->printer, strand->model,
                    (struct move){.to = local.text, .cast = type.text, .from = strand->name});
}

static void print_body(struct point *point)
{
    print_line(&point->printer, "{");
    for (int number = 0; number < point->merger->wire_count; number++)
        if (point->strands[number].is_local)
            print_local(point, number);
    for (int call = 0; call < point->merger->call_count; call++)
        print_step(point, call);
    print_line(&point->printer, "}");
}

omk_status print_merged_function(const struct merger *merger, const char *function, struct text *out)
{
    struct point point = {.printer = {.out = out}, .merger = merger};
    const omk_status status = lay_wires(&point);
    if (status != OMK_OK)
        return status;
    print_location(&point.printer, "<omnikern>", 1);
    print_head(&point, function);
    print_body(&point);
    return text_status(out);
}
