/* A scatter that one thread folds in order. Operand 0 is the indexed view, and operand 1 has the values. */
#include "codegen/printer.h"

/* A load may have to wait until the address of each earlier store is known, and here those come from the map.
 * So several entries are read before the first of them is stored. */
static void print_group_of_entries(struct printer *printer, const char *keyword, int count)
{
    print_line(printer, "%s (left >= %d) {", keyword, count);
    print_line(printer, "omk_i64 places[%d];", count);
    print_line(printer, "OMK_EACH(k, %d) places[k] = entry[k * entry_step];", count);
    print_line(printer, "OMK_EACH(k, %d) {", count);
    print_folded_store(printer, 0, "to[places[k]]", "*from", "0");
    print_line(printer, "from += from_step;");
    print_line(printer, "}");
    print_line(printer, "entry += %d * entry_step;", count);
    print_line(printer, "left -= %d;", count);
    print_line(printer, "}");
}

void print_scattered_row(struct printer *printer)
{
    enum { MOST_ENTRIES = 4 };
    const int last = printer->variant->rank - 1;
    struct code is_plain = code_of("w->a0_at_by%d == 0", last);
    for (int i = 0; i < printer->count; i++)
        if (form_of(printer, i)->has_tile_term)
            code_add(&is_plain, " && w->a%d_position_by%d == 0", i, last);
    print_line(printer, "if (%s) {", is_plain.text);
    print_line(printer, "__auto_type const to = a0 + (%s);", code_unmapped_address(printer, 0, NULL).text);
    print_line(printer, "__auto_type entry = m0 + (%s);", code_entry(printer, 0, NULL).text);
    print_line(printer, "__auto_type from = a1 + (%s);", code_address(printer, 1, NULL).text);
    print_line(printer, "const omk_i64 entry_step = w->a0_entry_by%d, from_step = w->a1_at_by%d;", last,
               last);
    print_line(printer, "omk_i64 left = row_end - i%d;", last);
    for (int count = MOST_ENTRIES; count > 0; count /= 2)
        print_group_of_entries(printer, count == MOST_ENTRIES ? "OMK_ROLLED while" : "if", count);
    print_line(printer, "i%d = row_end;", last);
    print_line(printer, "continue;");
    print_line(printer, "}");
}
