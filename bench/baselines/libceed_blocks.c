/* A QFunction as libCEED's CPU back ends call it: through a pointer, for one block of points at a time. The
 * text before this has included its header, and defines FUNCTION, INPUTS and OUTPUTS. Each field holds its
 * blocks one after another, and its number is its size. */
#include "baseline.h"

static int (*volatile function)(void *, CeedInt, const CeedScalar *const *, CeedScalar *const *) = FUNCTION;

void loop(const struct call *call, int64_t begin, int64_t end)
{
    for (int64_t block = begin; block < end; block++) {
        CeedScalar *fields[INPUTS + OUTPUTS];
        for (int i = 0; i < INPUTS + OUTPUTS; i++)
            fields[i] = (CeedScalar *)call->array[i] + block * call->size * (int64_t)call->number[i];
        function((void *)call->bytes, (CeedInt)call->size, (const CeedScalar *const *)fields,
                 fields + INPUTS);
    }
}
