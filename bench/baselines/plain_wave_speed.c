#include "baseline.h"

#include "wave_speed.c" /* NOLINT(bugprone-suspicious-include) */

void loop(const struct call *call, int64_t begin, int64_t end)
{
    double(*u)[5] = call->array[0], *fastest = call->array[2];
    for (int64_t i = begin; i < end; i++)
        *fastest = fmax(*fastest, wave_speed(u[i], call->number[1]));
}
