#include "launch/argument.h"

#include <string.h>

#include "base/type.h"

omk_arg omk_arg_array(omk_array *array) { return (omk_arg){ARGUMENT_ARRAY, 0, {(uintptr_t)array}}; }
omk_arg omk_integer(int64_t value) { return (omk_arg){ARGUMENT_INTEGER, 0, {(uint64_t)value}}; }
omk_arg omk_unsigned(uint64_t value) { return (omk_arg){ARGUMENT_UNSIGNED, 0, {value}}; }
omk_arg omk_bytes(const void *bytes, size_t size)
{
    return (omk_arg){ARGUMENT_BYTES, 0, {(uintptr_t)bytes, size}};
}
omk_arg omk_index(int axis) { return (omk_arg){ARGUMENT_INDEX, 0, {(uint64_t)(int64_t)axis}}; }

omk_arg omk_real(double value)
{
    omk_arg arg = {.kind = ARGUMENT_REAL};
    memcpy(arg.payload, &value, sizeof value);
    return arg;
}

omk_arg argument_flat_index(unsigned axes) { return (omk_arg){ARGUMENT_INDEX, 0, {0, axes}}; }

omk_arg argument_fold(enum fold fold, omk_array *array, bool replaces)
{
    const uint32_t flags =
        ARGUMENT_COMBINES | (replaces ? ARGUMENT_REPLACES : 0) | fold << ARGUMENT_FOLD_SHIFT;
    return (omk_arg){ARGUMENT_ARRAY, flags, {(uintptr_t)array}};
}

omk_arg omk_combine(omk_reduction reduction, omk_array *array)
{
    const bool is_fold = (unsigned)reduction <= OMK_MAX_SKIP_NAN;
    omk_arg arg = argument_fold(is_fold ? (enum fold)(FOLD_SUM + reduction) : FOLD_NONE, array, false);
    arg.payload[1] = (uint64_t)reduction;
    return arg;
}

omk_arg omk_arg_constant(omk_arg arg)
{
    arg.flags |= ARGUMENT_IS_CONSTANT;
    return arg;
}

bool argument_convert(const omk_arg *arg, omk_type type, void *converted)
{
    const uint64_t bits = arg->payload[0];
    const bool is_real = arg->kind == ARGUMENT_REAL,
               is_negative = arg->kind == ARGUMENT_INTEGER && (int64_t)bits < 0;
    double real;
    memcpy(&real, &bits, sizeof real);

    if (type == OMK_F64) {
        const double value = is_real ? real : is_negative ? (double)(int64_t)bits : (double)bits;
        memcpy(converted, &value, sizeof value);
    } else if (type == OMK_F32) {
        const float value = is_real ? (float)real : is_negative ? (float)(int64_t)bits : (float)bits;
        memcpy(converted, &value, sizeof value);
    } else if (is_real || (is_negative ? (int64_t)bits < type_minimum(type) : bits > type_maximum(type))) {
        return false;
    } else {
        const size_t size = (size_t)type_table[type].size;
        memcpy(converted,
               (const char *)&bits + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof bits - size : 0), size);
    }
    return true;
}
