/* Making an operator. */
#include "linalg/operator.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "base/object.h"

static const int64_t max_entries = INT64_C(1) << 28;

const struct option operator_options[] = {
    {"provider", OPTION_CHOICE, "auto|gather|sparse|dense|blas", "auto", "how the matrix is applied"},
    {0},
};

static void destroy_operator(void *object)
{
    omk_operator *self = object;
    for (size_t dialect = 0; dialect < COUNT_OF(self->methods); dialect++)
        for (int at = 0; at < 4; at++)
            omk_release(self->methods[dialect][at / 2][at % 2]);
    for (struct transpose *transpose = self->transposes, *next; transpose; transpose = next) {
        next = transpose->next;
        omk_release(transpose->array);
        free(transpose);
    }
    omk_release(self->entries);
}

static omk_status check_size(int64_t rows, int64_t columns, const double *values)
{
    if (rows < 0 || columns < 0 || rows > max_entries || columns > max_entries / larger(rows, 1))
        return failure(OMK_INVALID,
                       "needs no negative extent and at most %" PRId64 " values, got %" PRId64 " x %" PRId64,
                       max_entries, rows, columns);
    if (!values && rows * columns > 0)
        return failure(OMK_INVALID, "needs %" PRId64 " x %" PRId64 " values, got NULL", rows, columns);
    return OMK_OK;
}

static omk_status take_row(struct entries *entries, int64_t row, const double *values)
{
    int64_t nonzeros = 0;
    for (int64_t column = 0, at = row * entries->columns; column < entries->columns; column++, at++) {
        const double value = entries->values[at] = values[at];
        if (!isfinite(value))
            return failure(OMK_INVALID, "needs finite values, got %s in row %" PRId64 ", column %" PRId64,
                           number_real_text(value).text, row, column);
        nonzeros += value != 0;
        entries->selects &= value == 0 || value == 1;
        entries->largest = fmax(entries->largest, fabs(value));
    }
    entries->nonzeros += nonzeros;
    entries->selects &= nonzeros == 1;
    return OMK_OK;
}

static omk_status set_up(omk_operator *self, int64_t rows, int64_t columns, const double *values,
                         const char *option_text)
{
    struct options options = {.tables = {operator_options}};
    omk_status status = options_parse(&options, option_text);
    self->provider = (enum provider)options_number(&options, "provider");
    options_free(&options);
    if (status != OMK_OK || (status = check_size(rows, columns, values)) != OMK_OK)
        return status;

    self->entries = object_new(sizeof *self->entries + (size_t)(rows * columns) * sizeof *values, NULL);
    if (!self->entries)
        return error_draft_status();
    *self->entries = (struct entries){
        .rows = rows, .columns = columns, .selects = true, .provider = provider_name(self->provider)};
    for (int64_t row = 0; row < rows && columns > 0 && status == OMK_OK; row++)
        status = take_row(self->entries, row, values);
    return status;
}

omk_operator *operator_new(int64_t rows, int64_t columns, const double *values, const char *options)
{
    omk_operator *self = object_new(sizeof *self, destroy_operator);
    if (self && set_up(self, rows, columns, values, options) != OMK_OK) {
        omk_release(self);
        self = NULL;
    }
    return self;
}

omk_operator *omk_operator_new(int64_t rows, int64_t columns, const double *values, const char *options)
{
    return report_object(__func__, operator_new(rows, columns, values, options));
}
