/* A multiply on the host. One function runs the panels over blocks whose lanes are adjacent, straight from
 * the arrays. Any other block reaches it through a stage. */
#include <inttypes.h>

#include "codegen/printer.h"

extern const char prelude_host[], prelude_common[], prelude_host_blocks[], prelude_host_panels[];

static bool may_stream(const struct printer *printer)
{
    return !elements_are_read(printer, MULTIPLY_OUT) && !form_of(printer, MULTIPLY_OUT)->stays_cached;
}

/* ---- The panels ---- */

static void print_prefetch(struct printer *printer, const struct family *family, int operand,
                           const char *name)
{
    print_line(printer, "omk_prefetch_share(%s, %s_pitch, %s_ahead, %" PRId64 ", %d + panel, %d);", name,
               name, name, printer->parameters[operand].components, family->first,
               matrix_of(printer)->panel_count);
}

/* With a loop of its own for the passes, compilers would load a panel's numbers ahead of it, and spill them.
 */
static void print_family(struct printer *printer, struct panel_tables *tables, const struct family *family)
{
    print_line(printer, "OMK_ROLLED for (omk_count pass = 0; pass < %d * OMK_PASSES; pass++) {",
               family->count);
    print_line(printer, "const omk_i64 panel = pass / OMK_PASSES;");
    print_line(printer, "const omk_i64 lane = pass %% OMK_PASSES * (OMK_BLOCK / OMK_PASSES);");
    print_line(printer, "const omk_number *const in = ins + lane;");
    print_line(printer, "omk_number *const out = outs + lane;");
    print_prefetch(printer, family, MULTIPLY_IN, "in");
    if (elements_are_read(printer, MULTIPLY_OUT))
        print_prefetch(printer, family, MULTIPLY_OUT, "out");
    print_panel(printer, tables, family);
    if (may_stream(printer)) {
        print_line(printer, "if (streams) {");
        print_each_row(printer, family, "OMK_STREAM");
        print_line(printer, "continue;");
        print_line(printer, "}");
    }
    print_each_row(printer, family, "OMK_STORE");
    print_line(printer, "}");
}

static void print_panels_function(struct printer *printer)
{
    const struct matrix *matrix = matrix_of(printer);
    struct panel_tables tables = {0};
    print_panel_tables(printer, &tables);
    print_line(printer, "OMK_APART void omk_panels(const struct omk_rows *from, const struct omk_rows *to, "
                        "omk_i64 blocks, bool streams, omk_number alpha, omk_number beta)");
    print_line(printer, "{");
    print_line(printer, "const omk_i64 in_pitch = from->pitch, in_ahead = from->ahead;");
    print_line(printer, "const omk_i64 out_pitch = to->pitch, out_ahead = to->ahead;");
    print_line(printer, "OMK_ROLLED for (omk_i64 block = 0; block < blocks; block++) {");
    print_line(printer, "const omk_number *const ins = from->first + block * from->step;");
    print_line(printer, "omk_number *const outs = to->first + block * to->step;");
    for (int at = 0; at < matrix->family_count; at++)
        print_family(printer, &tables, &matrix->families[at]);
    print_line(printer, "}");
    print_line(printer, "}");
    panel_tables_free(printer, &tables);
}

/* ---- Blocks ---- */

static struct code code_rows_in_array(const struct printer *printer, int operand)
{
    return code_of("{(omk_number *)a%d + (%s), %s, w->a%d_at_by%d, w->streaming ? w->a%d_ahead : 0}", operand,
                   code_address(printer, operand, NULL).text, code_component(printer, operand, 1).text,
                   operand, printer->variant->rank - 1, operand);
}

static void print_panels_call(struct printer *printer, const char *blocks, const char *may_be_streamed)
{
    print_line(printer, "omk_panels(&rows%d, &rows%d, %s, %s && w->streaming && omk_fills_lines(&rows%d),",
               MULTIPLY_IN, MULTIPLY_OUT, blocks, may_stream(printer) ? may_be_streamed : "false",
               MULTIPLY_OUT);
    print_line(printer, "           *v%d, *v%d);", MULTIPLY_ALPHA, MULTIPLY_BETA);
}

static void print_staged_moves_of_rows(struct printer *printer, int operand, bool to_stage)
{
    const struct code staged = code_of("stage%d[c0 * OMK_BLOCK + lane]", operand);
    const struct code element = code_of("a%d[at + %s]", operand, code_component(printer, operand, -1).text);
    const int64_t components = printer->parameters[operand].components;
    const int bits = 8 * type_table[form_of(printer, operand)->type].size;
    if (form_of(printer, operand)->lanes == LANES_PACKED) {
        const struct code points = code_of("a%d + (%s)", operand, code_address(printer, operand, NULL).text);
        if (to_stage)
            print_line(printer, "if (is_whole) omk_unpack%d(stage%d, %s, %" PRId64 ", OMK_BLOCK); else", bits,
                       operand, points.text, components);
        else
            print_line(printer, "if (is_whole) omk_pack%d(%s, stage%d, %" PRId64 ", OMK_BLOCK, %s); else",
                       bits, points.text, operand, components,
                       may_stream(printer) ? "w->streaming" : "false");
    }
    print_line(printer, "OMK_ROLLED for (omk_i64 lane = first; lane < end; lane++) {");
    print_line(printer, "const omk_i64 at = %s;", code_address(printer, operand, "lane").text);
    print_entry_of_point(printer, operand, "lane");
    print_line(printer, "OMK_ROLLED for (omk_i64 c0 = 0; c0 < %" PRId64 "; c0++) %s = %s;", components,
               to_stage ? staged.text : element.text, to_stage ? element.text : staged.text);
    print_line(printer, "}");
}

/* Lanes that are no points are zeroed, since what the stack holds might be slow to compute with. */
static void print_rows_of_staged_block(struct printer *printer, int operand)
{
    const bool is_adjacent = form_of(printer, operand)->lanes == LANES_ADJACENT;
    print_line(printer, "_Alignas(64) omk_number stage%d[%" PRId64 " * OMK_BLOCK];", operand,
               printer->parameters[operand].components);
    print_line(printer, "struct omk_rows rows%d = {stage%d, OMK_BLOCK};", operand, operand);
    print_line(printer, "const bool is_staged%d = %s;", operand, is_adjacent ? "!is_whole" : "true");
    if (is_adjacent)
        print_line(printer, "if (is_whole) rows%d = (struct omk_rows)%s;", operand,
                   code_rows_in_array(printer, operand).text);
    if (!elements_are_read(printer, operand))
        return;
    print_line(printer, "if (!is_whole) __builtin_memset(stage%d, 0, sizeof stage%d);", operand, operand);
    print_line(printer, "if (is_staged%d) {", operand);
    print_staged_moves_of_rows(printer, operand, true);
    print_line(printer, "}");
}

static struct code code_indices(const struct printer *printer, const char *type)
{
    struct code code = {""};
    for (int axis = 0; axis < printer->variant->rank; axis++)
        code_add(&code, ", %si%d", type, axis);
    return code;
}

/* It is a function apart, so that other blocks do not pay for its large frame. */
static void print_staged_block_function(struct printer *printer)
{
    print_line(printer, "OMK_APART void omk_staged_block(void *const *buffers, const struct omk_words *w%s)",
               code_indices(printer, "omk_i64 ").text);
    print_line(printer, "{");
    print_buffers(printer);
    print_uniform_values(printer);
    print_line(printer, "const omk_i64 start = %s;", code_affine(printer, "start").text);
    print_line(
        printer,
        "const omk_i64 first = start < 0 ? -start : 0, end = omk_least(w->length - start, OMK_BLOCK);");
    print_line(printer, "const bool is_whole = end - first == OMK_BLOCK;");
    print_rows_of_staged_block(printer, MULTIPLY_IN);
    print_rows_of_staged_block(printer, MULTIPLY_OUT);
    print_panels_call(printer, "1", code_of("!is_staged%d", MULTIPLY_OUT).text);
    print_line(printer, "if (is_staged%d) {", MULTIPLY_OUT);
    print_staged_moves_of_rows(printer, MULTIPLY_OUT, false);
    print_line(printer, "}");
    print_line(printer, "}");
}

/* Takes the next run of blocks that need no stage, or else one that does. */
static void print_blocks(struct printer *printer)
{
    const int last = printer->variant->rank - 1;
    if (form_of(printer, MULTIPLY_IN)->lanes == LANES_ADJACENT &&
        form_of(printer, MULTIPLY_OUT)->lanes == LANES_ADJACENT) {
        print_line(printer,
                   "const omk_i64 run = omk_whole_blocks(%s, w->start_by%d, w->length, row_end - i%d);",
                   code_affine(printer, "start").text, last, last);
        print_line(printer, "if (run > 0) {");
        for (int operand = MULTIPLY_IN; operand <= MULTIPLY_OUT; operand++)
            print_line(printer, "const struct omk_rows rows%d = %s;", operand,
                       code_rows_in_array(printer, operand).text);
        print_panels_call(printer, "run", "true");
        print_line(printer, "i%d += run;", last);
        print_line(printer, "continue;");
        print_line(printer, "}");
    }
    print_line(printer, "omk_staged_block(buffers, w%s);", code_indices(printer, "").text);
    print_line(printer, "i%d++;", last);
}

void print_host_multiply(struct printer *printer)
{
    text_add(printer->out, prelude_host);
    text_add(printer->out, prelude_common);
    text_add(printer->out, prelude_host_blocks);
    print_panel_definitions(printer);
    text_add(printer->out, prelude_host_panels);
    print_words_struct(printer);
    print_panels_function(printer);
    print_staged_block_function(printer);

    print_line(printer, "OMK_ENTRY void " ENTRY_NAME
                        "(void *const *buffers, const struct omk_words *w, omk_i64 begin, omk_i64 end)");
    print_line(printer, "{");
    print_buffers(printer);
    print_uniform_values(printer);
    print_range(printer, 0, "begin", "end", print_blocks);
    print_line(printer, "if (w->streaming && w->fences) omk_fence();");
    print_line(printer, "}");
}
