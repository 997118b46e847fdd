/* Arrays with a plane for each component, as libCEED has them. A row of them is one long block. Where the
 * planes collide in the caches, a few lines of each are copied to a stage at a time. */
#include <inttypes.h>

#include "codegen/printer.h"

struct code code_joined_blocks(const struct printer *printer)
{
    if (!printer->variant->joins_blocks)
        return code_of("0");
    const struct code rest =
        code_of("(w->start_by%d == OMK_BLOCK ? row_end - from : 1)", printer->variant->rank - 1);
    struct code code = {""};
    if (printer->variant->may_collide)
        code_add(&code, "w->collides ? omk_least(%s, %" PRId64 " / OMK_BLOCK) : ", rest.text,
                 stage_pitch(printer));
    code_add(&code, "w->streaming ? 0 : %s", rest.text);
    return code;
}

int64_t stage_pitch(const struct printer *printer)
{
    return printer->variant->may_collide ? LONG_BLOCK : printer->variant->block;
}

bool may_collide(const struct printer *printer, int operand)
{
    return printer->variant->may_collide && form_of(printer, operand)->lanes == LANES_ADJACENT;
}

void print_plane_copies(struct printer *printer, int operand, const char *condition, bool to_stage)
{
    const struct parameter *parameter = &printer->parameters[operand];
    const struct code plane = code_of("at%d + %s", operand, code_component(printer, operand, -1).text);
    const struct code stage =
        code_of("stage%d + %s", operand, code_component_number(parameter, -1, stage_pitch(printer)).text);
    print_line(printer, "if (%s) {", condition);
    print_component_loops(printer, parameter, "OMK_ROLLED");
    if (to_stage)
        print_line(printer, "if (w->streaming) omk_prefetch_next(%s, %" PRId64 " * sizeof *at%d);",
                   plane.text, stage_pitch(printer), operand);
    print_line(printer, "omk_copy_plane(%s, %s, count * sizeof *at%d);", (to_stage ? stage : plane).text,
               (to_stage ? plane : stage).text, operand);
    print_component_loops_end(printer, parameter);
    print_line(printer, "}");
}
