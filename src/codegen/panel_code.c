/* A panel's work, which is the same on every device. prelude/panel.h has the words that it is written in. */
#include <inttypes.h>
#include <string.h>

#include "codegen/printer.h"

extern const char prelude_panel[];

/* ---- Tables ---- */

/* Where a run of items lies in a table. It is added unless it is there already. */
static size_t find_or_add(struct text *table, struct text *run, size_t item_size)
{
    size_t at = 0;
    while (at + run->length <= table->length && run->length > 0 &&
           memcmp(table->data + at, run->data, run->length) != 0)
        at += item_size;
    if (at + run->length > table->length) {
        at = table->length;
        text_append(table, run->data, run->length);
    }
    table->failed |= run->failed;
    text_free(run);
    return at / item_size;
}

static bool is_constant(const struct text *run, size_t item_size)
{
    return run->length <= item_size || memcmp(run->data, run->data + item_size, run->length - item_size) == 0;
}

static void add_place(struct text *run, int32_t place) { text_append(run, &place, sizeof place); }
static void add_number(struct text *run, double number) { text_append(run, &number, sizeof number); }

static int32_t row_of(const struct panel *panel, int index) { return panel->rows[index]; }
static int32_t column_of(const struct panel *panel, int index) { return panel->columns[index]; }

/* The table holds distances from the first panel's place, so places that move together share an entry. */
static struct code code_place(struct panel_tables *tables, const struct family *family,
                              int32_t (*place_of)(const struct panel *panel, int index), int index)
{
    const int32_t first = place_of(family->panels, index);
    struct text run = {0};
    for (int at = 0; at < family->count; at++)
        add_place(&run, place_of(&family->panels[at], index) - first);
    if (run.failed || !is_constant(&run, sizeof first))
        return code_of("(omk_index)places[%zu + panel] + %d",
                       find_or_add(&tables->places, &run, sizeof first), first);
    text_free(&run);
    return code_of("%d", first);
}

static struct code code_number(const struct printer *printer, struct panel_tables *tables,
                               const struct family *family, int row, int step)
{
    const struct entries *entries = matrix_of(printer)->entries;
    struct text run = {0};
    for (const struct panel *panel = family->panels; panel < family->panels + family->count; panel++)
        add_number(&run, entry_at(entries, panel->rows[row], panel->columns[step]));
    if (run.failed || !is_constant(&run, sizeof(double)))
        return code_of("numbers[%zu + panel]", find_or_add(&tables->numbers, &run, sizeof(double)));
    text_truncate(&run, 0);
    print_number(entry_at(entries, family->panels->rows[row], family->panels->columns[step]),
                 form_of(printer, MULTIPLY_IN)->type, &run);
    const struct code code = code_of("%s", text_string(&run));
    tables->numbers.failed |= run.failed;
    text_free(&run);
    return code;
}

/* ---- Steps ---- */

static void print_unrolled_steps(struct printer *printer, struct panel_tables *tables,
                                 const struct family *family)
{
    const struct panel *panel = family->panels;
    for (int step = 0; step < panel->steps; step++) {
        print_line(printer, "OMK_LOAD(x%d_, %s);", step, code_place(tables, family, column_of, step).text);
        for (int row = 0; row < panel->height; row++)
            if (entry_at(matrix_of(printer)->entries, panel->rows[row], panel->columns[step]) != 0)
                print_line(printer, "OMK_ADD(sum%d_, %s, x%d_);", row,
                           code_number(printer, tables, family, row, step).text, step);
    }
}

static void print_step_loop(struct printer *printer, struct panel_tables *tables, const struct family *family)
{
    const int height = family->panels->height;
    struct text bounds = {0}, columns = {0}, numbers = {0};
    int32_t steps = 0;
    add_place(&bounds, steps);
    for (const struct panel *panel = family->panels; panel < family->panels + family->count; panel++) {
        for (int step = 0; step < panel->steps; step++) {
            add_place(&columns, panel->columns[step]);
            for (int row = 0; row < height; row++)
                add_number(&numbers,
                           entry_at(matrix_of(printer)->entries, panel->rows[row], panel->columns[step]));
        }
        add_place(&bounds, steps += panel->steps);
    }
    const size_t bounds_at = find_or_add(&tables->places, &bounds, sizeof steps);
    const size_t numbers_at = find_or_add(&tables->numbers, &numbers, sizeof(double));
    print_line(printer,
               "OMK_STEPS for (omk_index step = places[%zu + panel]; step < places[%zu + panel]; step++) {",
               bounds_at, bounds_at + 1);
    print_line(printer, "OMK_LOAD(x, places[%zu + step]);",
               find_or_add(&tables->places, &columns, sizeof steps));
    for (int row = 0; row < height; row++)
        print_line(printer, "OMK_ADD(sum%d_, numbers[%zu + %d * step], x);", row, numbers_at + (size_t)row,
                   height);
    print_line(printer, "}");
}

void print_each_row(struct printer *printer, const struct family *family, const char *macro)
{
    for (int row = 0; row < family->panels->height; row++)
        print_line(printer, "%s(sum%d_, row%d);", macro, row, row);
}

void print_panel(struct printer *printer, struct panel_tables *tables, const struct family *family)
{
    for (int row = 0; row < family->panels->height; row++)
        print_line(printer, "const omk_index row%d = %s;", row, code_place(tables, family, row_of, row).text);
    print_each_row(printer, family, "OMK_START");
    (is_looped(matrix_of(printer)->code) ? print_step_loop : print_unrolled_steps)(printer, tables, family);
    print_each_row(printer, family, "OMK_SCALE");
}

/* ---- What comes before the panels ---- */

void print_panel_definitions(struct printer *printer)
{
    const char *type = type_table[form_of(printer, MULTIPLY_IN)->type].code_name;
    print_line(printer, "typedef %s omk_number, omk_type%d, omk_type%d;", type, MULTIPLY_ALPHA,
               MULTIPLY_BETA);
    print_line(printer, "#define OMK_NUMBER_BYTES %d", type_table[form_of(printer, MULTIPLY_IN)->type].size);
    print_line(printer, "#define OMK_SCALES %d", form_of(printer, MULTIPLY_ALPHA)->baking == BAKED_NONE);
    print_line(printer, "#define OMK_READS_OUTPUT %d", is_read(&printer->parameters[MULTIPLY_OUT]));
    print_line(printer, "#define OMK_COPIES %d", matrix_of(printer)->copies);
    text_add(printer->out, prelude_panel);
}

/* The tables are filled by printing all panels aside. */
void print_panel_tables(struct printer *printer, struct panel_tables *tables)
{
    const struct matrix *matrix = matrix_of(printer);
    struct text unused = {0}, *out = printer->out;
    struct printer aside = *printer;
    aside.out = &unused;
    for (int at = 0; at < matrix->family_count; at++)
        print_panel(&aside, tables, &matrix->families[at]);
    text_free(&unused);

    text_add(out, "OMK_TABLE omk_i32 places[] = {");
    for (size_t at = 0; at < tables->places.length / sizeof(int32_t); at++)
        text_printf(out, "%s%d,", at % 16 ? " " : "\n    ", ((const int32_t *)tables->places.data)[at]);
    text_add(out, " 0};\nOMK_TABLE omk_number numbers[] = {");
    for (size_t at = 0; at < tables->numbers.length / sizeof(double); at++) {
        text_add(out, at % 4 ? " " : "\n    ");
        print_number(((const double *)tables->numbers.data)[at], form_of(printer, MULTIPLY_IN)->type, out);
        text_add(out, ",");
    }
    text_add(out, " 0};\n");
}

void panel_tables_free(struct printer *printer, struct panel_tables *tables)
{
    printer->out->failed |= tables->places.failed || tables->numbers.failed;
    text_free(&tables->places);
    text_free(&tables->numbers);
}
