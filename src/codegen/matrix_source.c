/* A multiply as a user would write it. This gives its kernel a signature, and the checking back end runs it.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/type.h"
#include "codegen/matrix.h"

struct number_text exact_number(double value, omk_type type)
{
    enum { BITS = 53 };
    int exponent;
    const double fraction = frexp(fabs(type == OMK_F32 ? (float)value : value), &exponent);
    const uint64_t digits = (uint64_t)ldexp(fraction, BITS);
    const int zeros = digits ? __builtin_ctzll(digits) : BITS;
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%s0x%" PRIx64 "p%d%s", value < 0 ? "-" : "", digits >> zeros,
             exponent - BITS + zeros, type == OMK_F32 ? "F" : "");
    return number;
}

/* Each row's terms, and then one with no column. */
static void print_terms(const struct entries *entries, omk_type type, struct text *out)
{
    text_add(out, "static const struct term { int column; number value; } terms[] = {\n");
    for (int64_t row = 0; row < entries->rows; row++) {
        for (int64_t column = 0; column < entries->columns; column++) {
            if (entry_at(entries, row, column) == 0)
                continue;
            text_printf(out, "{%" PRId64 ", %s}, ", column,
                        exact_number(entry_at(entries, row, column), type).text);
        }
        text_add(out, "{-1, 0},\n");
    }
    text_add(out, "};\n");
}

void print_multiply_function(const struct matrix *matrix, omk_type type, bool reads_output, struct text *out)
{
    const struct entries *entries = matrix->entries;
    const char *zero = matrix->copies ? "-0.0F" : "0"; /* only the first leaves every sum as it is */
    text_printf(out, "#include <math.h>\ntypedef %s number;\n", type_table[type].code_name);
    print_terms(entries, type, out);
    text_printf(out,
                "void multiply(const number in[%" PRId64 "], %snumber out[%" PRId64
                "], number alpha, number beta)\n"
                "{\n"
                "    const int adds = alpha == 1 && beta == 1;\n"
                "    for (int row = 0, at = 0; row < %" PRId64 "; row++, at++) {\n"
                "        number sum = adds ? out[row] : %s;\n"
                "        for (; terms[at].column >= 0; at++)\n"
                "            sum = fma(terms[at].value, in[terms[at].column], sum);\n"
                "        out[row] = adds ? sum : %s;\n"
                "    }\n"
                "}\n",
                entries->columns, reads_output ? "" : "OMK_OUT ", entries->rows, entries->rows, zero,
                reads_output ? "fma(alpha, sum, beta * out[row])" : "alpha * sum");
}
