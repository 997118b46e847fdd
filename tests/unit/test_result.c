/* The layouts of results that broadcast or drop axes, which the public names do not show in full. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "array/result.h"

struct shape {
    int rank;
    int64_t extents[4];
};

/* One operand, whose first `point_rank` axes broadcast to points of rank `rank`. */
static const struct {
    const char *options;
    struct shape operand;
    int point_rank, rank;
    unsigned reduced;
    struct shape result;
    int component_rank;
    int adjacent_axis; /* along which elements are neighbours */
    const char *layout;
} cases[] = {
    {"layout=tiled", {3, {70, 4, 5}}, 3, 3, 2, {2, {70, 5}}, 0, 0, "tiled"},
    {"layout=tiled", {3, {70, 4, 5}}, 3, 3, 1, {2, {4, 5}}, 0, 1, "dense"},
    {"layout=tiled", {3, {70, 4, 5}}, 3, 3, 6, {1, {70}}, 0, 0, "dense"},
    {"layout=tiled", {2, {64, 5}}, 2, 3, 0, {3, {9, 64, 5}}, 0, 1, "tiled"},
    {"layout=tiled", {2, {2, 5}}, 2, 3, 0, {3, {900, 2, 5}}, 0, 2, "dense"},
    {"layout=tiled", {2, {2, 5}}, 2, 2, 0, {2, {2, 5}}, 0, 0, "tiled"},
    {"layout=tiled", {2, {1, 5}}, 2, 2, 0, {2, {64, 5}}, 0, 1, "dense"},
    {"layout=tiled", {2, {64, 5}}, 0, 0, 0, {2, {64, 5}}, 2, 1, "dense"},
    {"layout=planar", {3, {20, 30, 5}}, 3, 3, 1, {2, {30, 5}}, 0, 0, "planar"},
    {"layout=planar", {3, {20, 30, 5}}, 3, 3, 4, {2, {20, 30}}, 0, 1, "dense"},
    {"layout=planar", {3, {20, 30, 5}}, 3, 3, 3, {1, {5}}, 0, 0, "dense"},
    {"layout=planar", {3, {20, 30, 5}}, 2, 2, 0, {4, {20, 30, 3, 5}}, 2, 1, "planar"},
    {"layout=planar", {3, {20, 30, 5}}, 2, 2, 0, {2, {20, 30}}, 0, 1, "dense"},
    {"layout=dense", {2, {70, 5}}, 1, 1, 0, {3, {70, 3, 5}}, 2, 2, "dense"},
};

static void a_result_has_the_layout_of_the_axes_that_survive(void **state)
{
    (void)state;
    omk_device *device = omk_open("serial");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        omk_array *operand =
            omk_array_new(device, OMK_F64, cases[i].operand.rank, cases[i].operand.extents, cases[i].options);
        const struct origin origin = origin_of(operand, cases[i].point_rank, cases[i].rank, cases[i].reduced);
        const int rank = cases[i].result.rank, axis = cases[i].adjacent_axis;
        struct result shape = {OMK_F32, rank, rank - cases[i].component_rank, {0}};
        for (int at = 0; at < rank; at++)
            shape.shape[at] = cases[i].result.extents[at];

        omk_array *result = array_result(device, &shape, 1, &origin);
        assert_string_equal(omk_array_layout(result), cases[i].layout);
        assert_true(result->layout.tiling.axis == axis || result->layout.strides[axis] == 1);
        assert_false(array_overlaps_itself(result));
        omk_release(result);
        omk_release(operand);
    }
    omk_release(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_result_has_the_layout_of_the_axes_that_survive)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
