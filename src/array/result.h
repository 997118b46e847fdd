/* Arrays that are made to hold a result. They take their memory kind and layout from the operands, so that a
 * chain of operations stays where it is fast. Constructors draft their failures. */
#ifndef ARRAY_RESULT_H
#define ARRAY_RESULT_H

#include "array/array.h"

/* A result's axes from `point_rank` on are component axes, which no operand has. */
struct result {
    omk_type type;
    int rank, point_rank;
    int64_t shape[OMK_MAX_RANK];
};

/* For an elementwise operation on that array. */
struct result result_shaped_like(const omk_array *model, omk_type type);

/* An operand, which is no bank, and for each of its axes the result's axis that it becomes. An axis that is
 * stretched by broadcasting may be named too: it is told by its extent. */
enum { AXIS_DROPPED = -1 };
struct origin {
    const omk_array *array;
    int axes[OMK_MAX_RANK];
};

/* Its first `point_rank` axes broadcast to points of rank `rank`, and the others are dropped. The result
 * lacks the point axes that have a bit in `reduced`. */
struct origin origin_of(const omk_array *array, int point_rank, int rank, unsigned reduced);

/* Its elements are not initialised. */
omk_array *array_result(omk_device *device, const struct result *result, size_t count,
                        const struct origin *origins);

/* omk_array_like, with options that are parsed by like_options and array_options. The model is no bank. */
extern const struct option like_options[];
omk_array *array_like(const omk_array *model, const struct options *options);

#endif
