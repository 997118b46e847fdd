#include "baseline.h"

#include "euler.c" /* NOLINT(bugprone-suspicious-include) */

/* Left alone, gcc inlines only part of the function, which is slower. */
__attribute__((flatten)) void loop(const struct call *call, int64_t begin, int64_t end)
{
    double(*u)[5] = call->array[0], (*normal)[3] = call->array[3];
    const int32_t *left = call->array[1], *right = call->array[2];
    const double gamma = call->number[4];
    for (int64_t i = begin; i < end; i++)
        rusanov(u[left[i]], u[right[i]], normal[i], gamma);
}
