#include "builtin/totals.h"

#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "builtin/checks.h"

omk_type total_type(omk_type type)
{
    const enum type_kind kind = type_table[type].kind;
    return kind == KIND_FLOAT ? type : kind == KIND_UNSIGNED ? OMK_U64 : OMK_I64;
}

omk_type working_type(omk_type result, const omk_array *out)
{
    const struct type_info *own = &type_table[result], *given = &type_table[out->type];
    return given->kind == own->kind && given->size > own->size ? out->type : result;
}

omk_status check_out(const omk_queue *queue, omk_type result, const omk_array *out)
{
    if (!type_converts(result, out->type))
        return failure(OMK_INVALID, "the result is %s, which does not convert to an out of %s",
                       omk_type_name(result), omk_type_name(out->type));
    if (array_overlaps_itself(out))
        return failure(OMK_INVALID, "out is written, but some of its elements overlap");
    return check_use(queue, "out", out, OMK_WRITE);
}

bool has_shape(const omk_array *array, int rank, const int64_t *shape)
{
    return array->layout.rank == rank &&
           memcmp(array->layout.shape, shape, (size_t)rank * sizeof *shape) == 0;
}

omk_array *temporary_like(const omk_array *model, omk_type type)
{
    const struct layout dense = layout_dense(model->layout.rank, model->layout.shape);
    log_message(OMK_LOG_DEBUG, "a result of shape %s goes through a temporary",
                shape_text(dense.rank, dense.shape).text);
    return array_allocate(model->storage->device, type, &dense, OMK_DEVICE, false);
}
