/* omk_operator_new and omk_multiply. */
#include "support.h"

TEST(operator_is_applied_along_an_axis)
{
    omk_operator *matrix = keep(omk_operator_new(2, 3, VALUES(1, 0, 2, 0, 3, 0), NULL));
    omk_array *in = counting(OMK_SHAPE(2, 3, 2), TILED), *out = zeros(OMK_SHAPE(2, 2, 2), TILED);
    assert_ok(omk_multiply(queue, matrix, 1, 1, in, 0, out));
    assert_holds(out, 8, 11, 6, 9, 26, 29, 24, 27);
    assert_ok(omk_multiply(queue, matrix, 1, 2, in, -1, out));
    assert_holds(out, 8, 11, 6, 9, 26, 29, 24, 27);
}
