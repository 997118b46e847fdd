#include "baseline.h"

#include "deposit.c" /* NOLINT(bugprone-suspicious-include) */

void loop(const struct call *call, int64_t begin, int64_t end)
{
    double *targets = call->array[0];
    const int32_t *map = call->array[1];
    const double *values = call->array[2];
    for (int64_t i = begin; i < end; i++)
        deposit(values[i], &targets[map[i]]);
}
