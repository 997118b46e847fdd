/* What both generators print for a work-group kernel. An item of its loop is a group. */
#include <inttypes.h>
#include <string.h>

#include "codegen/printer.h"

extern const char prelude_group[], prelude_group_host[], prelude_group_check[],
    prelude_group_opencl_processor[], prelude_group_threads[];

enum { TEAM = 32 }; /* threads that scan together: a warp, or a part of a wavefront */

int64_t group_exchange_words(const struct group *group, const struct target *target)
{
    if (!group->collects || !has_threads_as_lanes(target))
        return 0;
    return divide_up(group->size, TEAM) + (target->dialect == DIALECT_OPENCL ? group->size : 0);
}

/* A point kernel needs them too, if it shares its file with a work-group kernel. */
void print_groups_if_used(struct printer *printer)
{
    const struct source *source = printer->generation->source;
    const struct target *target = printer->target;
    if (!source || !strstr(source_text(source), "OMK_GROUP"))
        return;
    if (!runs_on_host(target))
        print_line(printer, "#define OMK_ON_DEVICE 1");
    if (group_exchange_words(group_of(printer), target) > 0)
        print_line(printer, "#define OMK_TEAM %d", TEAM);
    text_add(printer->out, prelude_group);
    text_add(printer->out, target->dialect == DIALECT_HOST    ? prelude_group_host
                           : target->dialect == DIALECT_CHECK ? prelude_group_check
                           : target->is_processor             ? prelude_group_opencl_processor
                                                              : prelude_group_threads);
}

struct code code_group_type(const struct group *group)
{
    return code_of("char (*)[%" PRId64 "][%" PRId64 "][%" PRId64 "]", group->shape[0], group->shape[1],
                   group->shape[2]);
}

static int end_of_locals(const struct printer *printer)
{
    return printer->count + group_of(printer)->local_count;
}

void print_local_memory(struct printer *printer)
{
    for (int i = printer->count; i < end_of_locals(printer); i++) {
        const struct parameter *parameter = &printer->parameters[i];
        if (printer->target->dialect == DIALECT_CHECK)
            print_line(printer, "%s = omk_watcher->local(omk_watcher, %d);",
                       code_whole_pointer(printer, i, code_of("const v%d", i).text).text, i);
        else
            print_line(printer, "OMK_LOCAL_MEMORY omk_type%d v%d%s; /* %s */", i, i,
                       code_extents(parameter, 0).text, parameter->public.name);
    }
    const int64_t words = group_exchange_words(group_of(printer), printer->target);
    if (words > 0)
        print_line(printer, "OMK_SHARED omk_i64 exchange[%" PRId64 "];", words);
}

static struct code code_place(const struct printer *printer, bool is_whole)
{
    struct code indices = {""}, range = {""};
    for (int axis = 0; axis < MAX_GROUP_RANK; axis++) {
        const bool exists = axis < group_of(printer)->rank;
        code_add(&indices, "%s, ", exists ? code_of("i%d", axis).text : "0");
        code_add(&range, "%s, ", exists ? code_of("OMK_WORD(range%d)", axis).text : "1");
    }
    return code_of("{{%s}, {%s}, %d}", indices.text, range.text, is_whole);
}

static void print_users_call(struct printer *printer, const char *place)
{
    struct code arguments = code_of("(%s)%s", code_group_type(group_of(printer)).text, place);
    for (int i = 0; i < end_of_locals(printer); i++)
        code_add(&arguments, ", %sv%d", printer->parameters[i].by_value ? "*" : "", i);
    print_line(printer, "omk_function(%s);", arguments.text);
}

/* A function's restrict parameters are the only ones that a CPU's compiler believes. */
void print_group_function(struct printer *printer)
{
    const char *restricted = printer->variant->aliased ? "" : "restrict ";
    print_line(printer, "OMK_FLATTEN static inline void omk_run_group(");
    for (int i = 0; i < end_of_locals(printer); i++) {
        if (printer->parameters[i].public.role == OMK_WHOLE_ARRAY)
            print_line(printer, "    %s,",
                       code_whole_pointer(printer, i, code_of("%sv%d", restricted, i).text).text);
        else
            print_line(printer, "    const omk_type%d *restrict v%d,", i, i);
    }
    print_line(printer, "    void *place)");
    print_line(printer, "{");
    print_users_call(printer, "place");
    print_line(printer, "}");
}

static void print_call(struct printer *printer, bool is_whole)
{
    if (group_exchange_words(group_of(printer), printer->target) > 0)
        print_line(printer, "struct omk_threads_place place = {%s, exchange};",
                   code_place(printer, is_whole).text);
    else
        print_line(printer, "struct omk_group_place place = %s;", code_place(printer, is_whole).text);
    if (printer->target->dialect == DIALECT_HOST) {
        struct code pointers = {""};
        for (int i = 0; i < end_of_locals(printer); i++)
            code_add(&pointers, "v%d, ", i);
        print_line(printer, "omk_run_group(%s&place);", pointers.text);
    } else {
        print_users_call(printer, "&place");
    }
    if (printer->target->dialect == DIALECT_CHECK)
        print_checked_return(printer);
}

/* A processor gets a second copy of the function, for groups that lie wholly in the range. There omk_in_range
 * is known, so its loops need no masks. */
void print_group(struct printer *printer)
{
    const struct group *group = group_of(printer);
    if (printer->target->dialect == DIALECT_CHECK || !printer->target->is_processor) {
        print_call(printer, false);
        return;
    }
    struct code is_whole = {""};
    for (int axis = 0; axis < group->rank; axis++)
        code_add(&is_whole, "%s(i%d + 1) * %" PRId64 " <= w->range%d", axis > 0 ? " && " : "", axis,
                 group->shape[axis], axis);
    print_line(printer, "if (%s) {", is_whole.text);
    print_call(printer, true);
    print_line(printer, "} else {");
    print_call(printer, false);
    print_line(printer, "}");
}
