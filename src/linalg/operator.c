#include "linalg/operator.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "base/object.h"
#include "base/type.h"

static const struct option operator_options[] = {
    {"provider", OPTION_CHOICE, "auto|gather|sparse|dense|blas", "auto", "how the matrix is applied"},
    {0},
};

static void destroy_operator(void *object)
{
    omk_operator *self = object;
    for (int i = 0; i < 4; i++)
        omk_release(self->kernels[i / 2][i % 2]);
    omk_release(self->matrix);
}

omk_operator *omk_operator_new(int64_t rows, int64_t columns, const double *values, const char *options)
{
    struct options parsed = {.tables = {operator_options}};
    omk_status status = options_parse(&parsed, options);
    options_free(&parsed);
    if (status == OMK_OK && (rows < 1 || columns < 1 || rows > 4096 || columns > 4096 || !values))
        status = failure(OMK_INVALID, "needs values in 1 to 4096 rows and columns");
    if (status != OMK_OK)
        return report(__func__, status), NULL;
    const size_t size = (size_t)(rows * columns) * sizeof *values;
    omk_operator *self = object_new(sizeof *self, destroy_operator);
    if (!self || !(self->matrix = object_new(sizeof *self->matrix + size, NULL)))
        return omk_release(self), report_object(__func__, NULL);
    *self->matrix = (struct matrix){rows, columns};
    memcpy(self->matrix->values, values, size);
    return self;
}

static void print_function(const struct matrix *matrix, omk_type type, bool reads_output, struct text *out)
{
    text_printf(out,
                "#include <math.h>\ntypedef %s real;\nvoid multiply(const real in[%" PRId64
                "], %sreal out[%" PRId64 "], real alpha, real beta)\n{\n    real sum;\n",
                type_table[type].code_name, matrix->columns, reads_output ? "" : "OMK_OUT ", matrix->rows);
    for (int64_t row = 0; row < matrix->rows; row++) {
        text_add(out, "    sum = 0;\n");
        for (int64_t column = 0; column < matrix->columns; column++) {
            const double value = matrix->values[row * matrix->columns + column];
            if (value != 0)
                text_printf(out, "    sum = fma((real)%s, in[%" PRId64 "], sum);\n",
                            number_real_text(value).text, column);
        }
        text_printf(out,
                    reads_output ? "    out[%" PRId64 "] = fma(beta, out[%" PRId64 "], alpha * sum);\n"
                                 : "    out[%" PRId64 "] = alpha * sum; /* %" PRId64 " */\n",
                    row, row);
    }
    text_add(out, "}\n");
}

omk_kernel *operator_kernel(omk_operator *self, omk_type type, bool reads_output)
{
    omk_kernel *_Atomic *slot = &self->kernels[type == OMK_F32][reads_output];
    omk_kernel *kernel = *slot, *other = NULL;
    if (kernel)
        return kernel;
    struct text source = {0};
    print_function(self->matrix, type, reads_output, &source);
    kernel = text_status(&source) == OMK_OK ? kernel_new("<operator>", source.data, "multiply", NULL) : NULL;
    text_free(&source);
    if (!kernel)
        return NULL;
    kernel->matrix = omk_retain(self->matrix);
    if (!atomic_compare_exchange_strong(slot, &other, kernel))
        omk_release(kernel);
    return *slot;
}
