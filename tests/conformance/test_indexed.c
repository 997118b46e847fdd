/* Gathers and scatters through indexed views, and arrays carved from a block. */
#include <string.h>

#include "support.h"

#define INDICES(...) ((const int64_t[]){__VA_ARGS__})
#define ROWS(parent, ...) \
    ((omk_array *)keep(omk_indexed(parent, OMK_COUNT(__VA_ARGS__), 1, INDICES(__VA_ARGS__))))

static omk_kernel *mixer(void)
{
    return kernel_of("void f(const double u[3], OMK_OUT double y[3])\n"
                     "{ for (int c = 0; c < 3; c++) y[c] = u[c] + 1000 * u[(c + 1) % 3]; }");
}

/* Distinct rows below 2 * count + run: runs of that length, in a random order and with random gaps. */
static int64_t *rows_in_runs(int64_t count, int64_t run)
{
    const int64_t runs = (count + run - 1) / run;
    int64_t *starts = zeroed(runs, sizeof *starts), *rows = zeroed(count, sizeof *rows);
    for (int64_t i = 0; i < runs; i++) {
        const int64_t other = random_below(i + 1);
        starts[i] = starts[other];
        starts[other] = 2 * run * i + random_below(run);
    }
    for (int64_t i = 0; i < count; i++)
        rows[i] = starts[i / run] + i % run;
    return rows;
}

TEST(a_kernel_gathers_and_scatters_components_for_runs_of_any_length)
{
    static const int64_t runs[] = {1, 2, 3, 7, 8, 9, 16, 17, 40, 64, 203};
    enum { COUNT = 203, EXTENT = 4 * COUNT };
    omk_kernel *kernel = mixer();
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        for (int k = 0; k < COUNT_OF(runs); k++) {
            const int64_t *from = rows_in_runs(COUNT, runs[k]), *to = rows_in_runs(COUNT, runs[k]);
            omk_array *u = counting(OMK_SHAPE(EXTENT, 3), layouts[layout]);
            omk_array *y = counting(OMK_SHAPE(EXTENT, 3), layouts[layout]);
            double *expected = values_of(y);
            for (int i = 0; i < COUNT; i++)
                for (int64_t c = 0; c < 3; c++)
                    expected[3 * to[i] + c] = (double)(3003 * from[i] + c + 1000 * ((c + 1) % 3));
            omk_array *gathered = keep(omk_indexed(u, COUNT, 1, from));
            omk_array *scattered = keep(omk_indexed(y, COUNT, 1, to));
            LAUNCH(kernel, gathered, scattered);
            assert_values(y, expected);
        }
}

TEST(an_indexed_view_may_leave_the_tiled_axis_alone)
{
    omk_array *parent = keep(omk_permute(counting(OMK_SHAPE(70, 4), TILED), OMK_AXES(1, 0)));
    omk_array *view = slice(ROWS(slice(parent, 1, 3, OMK_END, 1), 2, 0), 1, 2, OMK_END, 1);
    assert_each(view, i, 4 * (5 + i % 65) + (i < 65 ? 2 : 0));
}

TEST(views_of_indexed_views_have_numpys_elements)
{
    omk_array *nodes = ROWS(counting(OMK_SHAPE(6, 2), NULL), 5, 0, 3, 3, 1, 4);
    omk_array *elements = keep(omk_reshape(nodes, OMK_SHAPE(2, 3, 2)));
    assert_string_equal(omk_array_layout(elements), "indexed");
    assert_holds(elements, 10, 11, 0, 1, 6, 7, 6, 7, 2, 3, 8, 9);
    assert_holds(slice(nodes, 0, -1, OMK_END, -2), 8, 9, 6, 7, 0, 1);
    assert_holds(keep(omk_select(elements, 1, 2)), 6, 7, 8, 9);
    assert_holds(keep(omk_permute(elements, OMK_AXES(2, 1, 0))), 10, 6, 0, 2, 6, 8, 11, 7, 1, 3, 7, 9);
    assert_holds(ROWS(elements, 1), 6, 7, 2, 3, 8, 9);
    assert_holds(keep(omk_indexed(elements, 2, 3, INDICES(1, 1, 0, 0, 0, 1))), 2, 11);
    assert_holds(keep(omk_select(keep(omk_select(nodes, 0, 2)), 0, 1)), 7);
    assert_not_made(omk_reshape(nodes, OMK_SHAPE(12)), OMK_INVALID, "cannot be a view");
}

TEST(a_kernel_may_take_an_elements_nodes_as_components)
{
    omk_array *corners =
        keep(omk_reshape(ROWS(VECTOR(OMK_F64, 1, 2, 4, 8), 0, 1, 2, 3, 2, 1), OMK_SHAPE(-1, 3)));
    omk_array *y = zeros(OMK_SHAPE(2, 3), NULL);
    LAUNCH(mixer(), corners, y);
    assert_holds(y, 2001, 4002, 1004, 4008, 2004, 8002);
}

TEST(a_permutation_may_be_applied_in_place)
{
    omk_array *x = VECTOR(OMK_F64, 10, 20, 30, 40), *view = ROWS(x, 2, 0, 3, 1);
    assert_ok(omk_copy(queue, view, x));
    assert_holds(x, 20, 40, 10, 30);
    assert_ok(omk_copy(queue, x, view));
    assert_holds(x, 10, 20, 30, 40);
}

TEST(indexed_views_that_share_no_element_need_no_temporary)
{
    omk_array *x = counting(OMK_SHAPE(6), NULL), *odd = ROWS(x, 5, 1, 3), *even = ROWS(x, 0, 4, 2);
    omk_kernel *kernel =
        kernel_of("void f(double x, OMK_OUT double *y, OMK_OUT double *z) { *y = 2 * x; *z = -x; }");
    const int temporaries = temporary_count();
    LAUNCH(kernel, ROWS(x, 5, 1, 3), odd, even);
    assert_int_equal(temporary_count(), temporaries);
    assert_holds(x, -5, 2, -3, 6, -1, 10);
    assert_fails(TRY_LAUNCH(kernel, 1.0, odd, ROWS(x, 0, 3, 2)), OMK_INVALID, "both written", "overlap");
    assert_fails(TRY_LAUNCH(kernel, 1.0, odd, slice(x, 0, 2, 5, 1)), OMK_INVALID, "both written", "overlap");
}

TEST(a_plain_write_through_duplicates_is_refused)
{
    omk_array *x = VECTOR(OMK_F64, 1, 2, 3), *view = ROWS(x, 2, 0, 2);
    assert_fails(omk_fill(queue, view, omk_real(7)), OMK_INVALID, "omk_combine");
    assert_fails(omk_write(queue, view, VALUES(7, 8, 9), 24), OMK_INVALID, "omk_combine");
    assert_holds(x, 1, 2, 3);
    assert_ok(omk_write(queue, slice(view, 0, 1, 3, 1), VALUES(7, 8), 16));
    assert_holds(x, 7, 2, 8);
}

TEST(an_empty_map_reads_and_writes_nothing)
{
    omk_array *x = counting(OMK_SHAPE(2, 3), NULL), *none = keep(omk_indexed(x, 0, 1, NULL));
    assert_int_equal(omk_array_shape(none)[1], 3);
    LAUNCH(mixer(), none, none);
    LAUNCH(mixer(), none, omk_combine(OMK_SUM, none));
    assert_ok(omk_read(queue, none, NULL, 0));
    assert_int_equal(omk_array_count(ROWS(zeros(OMK_SHAPE(4, 0), TILED), 3, 3)), 0);
    assert_each(x, i, i);
}

TEST(a_bad_map_is_refused_with_its_entry)
{
    omk_array *x = zeros(OMK_SHAPE(4, 3, 2), NULL), *top = slice(x, 0, 0, 2, 1);
    assert_not_made(omk_indexed(x, 2, 2, INDICES(3, 2, 1, 7)), OMK_INVALID, "omk_indexed", "entry 1",
                    "index 7", "axis 1", "extent 3");
    assert_not_made(omk_indexed(x, 1, 1, INDICES(-1)), OMK_INVALID, "entry 0", "index -1");
    assert_not_made(omk_indexed(x, 1, 4, INDICES(0, 0, 0, 0)), OMK_INVALID, "0 to 3 axes", "got 4");
    assert_not_made(omk_indexed(x, -2, 1, INDICES(0)), OMK_INVALID, "count", "-2");
    assert_not_made(omk_indexed(x, 1, 1, NULL), OMK_INVALID, "NULL");
    assert_not_made(omk_indexed(x, INT64_MAX, 1, INDICES(0)), OMK_INVALID, "too large");
    assert_null(omk_indexed(NULL, 1, 1, INDICES(0)));

    omk_array *parents[] = {x, top};
    assert_not_made(omk_indexed_across(2, parents, 2, 1, INDICES(0, 3, 1, 3)), OMK_INVALID, "entry 1",
                    "extent 2", "parent 1");
    assert_not_made(omk_indexed_across(2, parents, 1, 1, INDICES(2, 0)), OMK_INVALID, "entry 0", "parent 2");
    assert_not_made(omk_indexed_across(0, parents, 0, 1, NULL), OMK_INVALID, "parents", "got 0");
    parents[1] = slice(x, 2, 0, 1, 1);
    assert_not_made(omk_indexed_across(2, parents, 0, 1, NULL), OMK_INVALID, "(4, 3, 1)", "(4, 3, 2)");
    parents[1] = zeros(OMK_SHAPE(4, 3, 2), NULL);
    assert_not_made(omk_indexed_across(2, parents, 0, 1, NULL), OMK_INVALID, "parent 1", "same allocation");
}

TEST(an_indexed_view_is_read_only_if_any_parent_is)
{
    omk_array *x = counting(OMK_SHAPE(4), NULL), *fixed = keep(omk_read_only(slice(x, 0, 2, 4, 1)));
    omk_array *view = keep(omk_indexed_across(2, (omk_array *[]){x, fixed}, 2, 1, INDICES(1, 1, 0, 1)));
    assert_holds(view, 3, 1);
    assert_fails(omk_fill(queue, view, omk_real(0)), OMK_INVALID, "read-only");
    assert_fails(omk_fill(queue, keep(omk_read_only(ROWS(x, 1))), omk_real(0)), OMK_INVALID, "read-only");
    assert_false(omk_array_is_read_only(x));
}

/* Two kinds of element, each (elements, points, variables), and faces whose points lie on either kind. In
 * planes the two kinds' variables have different strides. */
TEST(a_view_reaches_across_arrays_carved_from_one_block)
{
    enum { FACES = 75 };
    static const int64_t shapes[2][3] = {{37, 4, 3}, {90, 3, 3}};
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        const int64_t first = omk_carved_count(device, OMK_F64, 3, shapes[0], layouts[layout]);
        const int64_t second = omk_carved_count(device, OMK_F64, 3, shapes[1], layouts[layout]);
        assert_int_equal(first * 8 % omk_device_property(device, "alignment"), 0);
        omk_array *block = zeros(OMK_SHAPE(first + second), NULL), *kinds[2];
        double *values[2], expected[FACES][3];
        for (int kind = 0; kind < 2; kind++) {
            kinds[kind] = keep(omk_carve(block, kind * first, 3, shapes[kind], layouts[layout]));
            values[kind] = random_values(omk_array_count(kinds[kind]), 0, 1);
            write_values(kinds[kind], values[kind]);
        }

        int64_t entries[FACES][3];
        for (int i = 0; i < FACES; i++) {
            const int64_t kind = i % 3 > 0, element = kind ? i : i / 3, point = random_below(shapes[kind][1]);
            double *u = values[kind] + (element * shapes[kind][1] + point) * 3;
            memcpy(entries[i], INDICES(kind, element, point), sizeof entries[i]);
            for (int c = 0; c < 3; c++)
                expected[i][c] = u[c] + 1000 * u[(c + 1) % 3];
            memcpy(u, expected[i], sizeof expected[i]);
        }
        omk_array *faces = keep(omk_indexed_across(2, kinds, FACES, 2, &entries[0][0]));
        LAUNCH(mixer(), faces, faces);
        assert_close(kinds[0], values[0], 1e-15);
        assert_close(kinds[1], values[1], 1e-15);
    }
}

TEST(a_carving_must_fit_in_a_dense_block)
{
    const int64_t count = omk_carved_count(device, OMK_F64, OMK_SHAPE(5, 3), TILED);
    omk_array *block = zeros(OMK_SHAPE(count), NULL);
    assert_string_equal(omk_array_layout(keep(omk_carve(block, 0, OMK_SHAPE(5, 3), TILED))), "tiled");
    assert_int_equal(omk_array_count(keep(omk_carve(block, count, OMK_SHAPE(0, 3), TILED))), 0);
    assert_not_made(omk_carve(block, 1, OMK_SHAPE(5, 3), TILED), OMK_INVALID, "(5, 3)", "from element 1");
    assert_not_made(omk_carve(block, -1, OMK_SHAPE(1), NULL), OMK_INVALID, "from element -1");
    assert_not_made(omk_carve(slice(block, 0, 0, OMK_END, 2), 0, OMK_SHAPE(1), NULL), OMK_INVALID, "dense");
    assert_not_made(omk_carve(zeros(OMK_SHAPE(9, 9), NULL), 0, OMK_SHAPE(1), NULL), OMK_INVALID, "(9, 9)");
    assert_not_made(omk_carve(block, 0, OMK_SHAPE(1), "init=none"), OMK_INVALID, "init", "layout");
    assert_int_equal(omk_carved_count(device, OMK_F64, OMK_SHAPE(-1), NULL), -1);
    assert_contains(omk_last_error(), "negative");
}

TEST(a_huge_parent_is_indexed_past_two_to_the_31_elements)
{
    const int64_t half = INT64_C(1) << 31;
    if (omk_device_property(device, "memory") <= half) {
        assert_not_made(omk_array_new(device, OMK_U8, OMK_SHAPE(half + 5), NULL), OMK_NO_MEMORY, "memory");
        return;
    }
    if (omk_device_property(device, "memory") < INT64_C(3) << 30)
        skip();
    omk_array *bytes = array_of(OMK_U8, OMK_SHAPE(half + 5), "init=none", NULL);
    omk_array *view = ROWS(bytes, half + 4, 1, half - 1, half);
    write_values(view, VALUES(10, 20, 30, 40));
    LAUNCH(kernel_of("uint8_t f(uint8_t x) { return x; }"), VECTOR(OMK_U8, 1, 2, 4),
           omk_combine(OMK_SUM, ROWS(bytes, half + 4, 1, half + 4)));
    assert_holds(view, 15, 22, 30, 40);
    assert_holds(slice(bytes, 0, half - 1, half + 1, 1), 30, 40);
    assert_holds(slice(bytes, 0, -1, OMK_END, 1), 15);
}
