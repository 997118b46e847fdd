/* The operands of general programs. */
#include <string.h>

#include "launch/general/pass.h"

int64_t value_of_bytes(const void *bytes, omk_type type)
{
    const int size = type_table[type].size;
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)size);
    const uint64_t sign = type_table[type].kind == KIND_SIGNED ? UINT64_C(1) << (8 * size - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

int64_t value_of_real(double real, omk_type type)
{
    if (type_table[type].kind != KIND_FLOAT)
        return (int64_t)real;
    return type == OMK_F32 ? value_of_bytes(&(float){(float)real}, type) : value_of_bytes(&real, type);
}

struct general_operand operand_of_value(int64_t value, omk_type type)
{
    return (struct general_operand){
        .words = {.reads = OMK_READS_NUMBER, .element_type = type, .value_type = type, .number = value}};
}

struct general_operand operand_of_index(omk_type type)
{
    return (struct general_operand){
        .words = {.reads = OMK_READS_INDEX, .element_type = OMK_I64, .value_type = type}};
}

struct general_operand operand_of_elements(const omk_array *array)
{
    return (struct general_operand){.words = {.reads = OMK_READS_ELEMENT,
                                              .element_type = array->type,
                                              .value_type = array->type,
                                              .origin.at = array->layout.offset + array->layout.tiling.first},
                                    .elements = array->storage->allocation.handle};
}

static struct omk_place step_along(const omk_array *array, int axis)
{
    const struct layout *layout = &array->layout;
    if (layout->shape[axis] == 1)
        return (struct omk_place){0};
    return (struct omk_place){layout->strides[axis], axis == layout->tiling.axis ? layout->tiling.step : 0,
                              array->map ? array->entries.strides[axis] : 0};
}

struct general_operand operand_of_array(const omk_array *array, int point_rank, int rank, omk_type type)
{
    const struct layout *layout = &array->layout;
    struct general_operand operand = operand_of_elements(array);
    struct omk_operand *words = &operand.words;
    words->value_type = type;
    if (layout->tiling.axis >= 0) {
        words->origin = (struct omk_place){layout->offset, layout->tiling.first, 0};
        words->tile_shift = __builtin_ctz((unsigned)layout->tiling.width);
        words->tile_stride = layout->tiling.stride;
    }
    if (array->map) {
        operand.map = array->map->table->storage->allocation.handle;
        words->map_size = array_element_size(array->map->table);
        words->origin.entry = array->entries.offset;
    }
    for (int axis = 0; axis < layout->rank; axis++)
        *(axis < point_rank ? &words->points[axis + rank - point_rank]
                            : &words->components[axis - point_rank]) = step_along(array, axis);
    return operand;
}

struct general_operand operand_written(struct general_operand operand)
{
    operand.words.writes = OMK_WRITES_ALWAYS;
    return operand;
}

struct general_operand operand_starting_as(struct general_operand operand, int64_t value)
{
    operand.words.reads = OMK_READS_NUMBER;
    operand.words.number = value;
    return operand;
}

void operand_move(struct general_operand *operand, struct omk_place step, int64_t count)
{
    struct omk_place *origin = &operand->words.origin;
    origin->at += count * step.at;
    origin->position += count * step.position;
    origin->entry += count * step.entry;
}

int64_t operand_lay_out(struct general_operand *operand, const struct nest *nest, unsigned axes, int64_t unit)
{
    for (int axis = nest->rank - 1; axis >= 0; axis--)
        if (axes >> axis & 1) {
            operand->words.points[axis].at = unit;
            unit *= nest->extents[axis];
        }
    return unit;
}

omk_array *scratch_of(const omk_queue *queue, omk_type type, int64_t count)
{
    const struct layout dense = layout_dense(1, &count);
    return array_allocate(queue->device, type, &dense, OMK_DEVICE, false);
}
