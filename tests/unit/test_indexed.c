/* Random nests of indexed and other views are compared with a model, which lists the block's elements that
 * each one stands for. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "array/map.h"
#include "launch/scatter.h"

enum { BLOCK = 1 << 14, MOST = 4096, CASES = 1000 };

static omk_device *device;
static omk_queue *queue;
static atomic_int searches, inversions;

static int64_t below(int64_t limit) { return lrand48() % limit; }

/* ---- The model ---- */

struct model {
    omk_array *view;
    int rank;
    int64_t shape[OMK_MAX_RANK];
    int32_t elements[MOST];
};

static int64_t product(const struct model *model, int first, int end)
{
    return shape_count(end - first, model->shape + first);
}

static int64_t count_of(const struct model *model) { return product(model, 0, model->rank); }

static void become(struct model *model, struct model *next)
{
    assert_non_null(next->view);
    omk_release(model->view);
    *model = *next;
}

/* The block holds its elements' numbers, so reading a plain array gives its model. */
static struct model carve_at_random(omk_array *block, int64_t start, int64_t columns)
{
    static const char *const layouts[] = {"layout=dense", "layout=tiled", "layout=planar"};
    struct model model = {.rank = 3, .shape = {1 + below(40), 1 + below(3), columns}};
    model.view = omk_carve(block, start, 3, model.shape, layouts[below(3)]);
    assert_int_equal(omk_read(queue, model.view, model.elements, (size_t)count_of(&model) * 4), OMK_OK);
    return model;
}

static void slice_at_random(struct model *model)
{
    const int axis = (int)below(model->rank);
    const int64_t extent = model->shape[axis], inner = product(model, axis + 1, model->rank);
    const int64_t start = below(extent), gap = below(2) ? 2 : 1, step = 2 * start < extent ? gap : -gap;
    struct model next = *model;
    next.shape[axis] = 1 + (step > 0 ? extent - 1 - start : start) / gap;
    next.view = omk_slice(model->view, axis, start, OMK_END, step);
    for (int64_t i = 0; i < count_of(&next); i++) {
        const int64_t index = start + i / inner % next.shape[axis] * step;
        next.elements[i] =
            model->elements[(i / inner / next.shape[axis] * extent + index) * inner + i % inner];
    }
    become(model, &next);
}

static void move_first_axis_last(struct model *model)
{
    const int64_t rows = model->shape[0], columns = product(model, 1, model->rank);
    struct model next = *model;
    int64_t axes[OMK_MAX_RANK];
    for (int axis = 0; axis < model->rank; axis++) {
        axes[axis] = (axis + 1) % model->rank;
        next.shape[axis] = model->shape[axes[axis]];
    }
    next.view = omk_permute(model->view, model->rank, axes);
    for (int64_t i = 0; i < rows * columns; i++)
        next.elements[i] = model->elements[i % rows * columns + i / rows];
    become(model, &next);
}

static void select_at_random(struct model *model)
{
    if (model->rank == 1)
        return;
    const int64_t extent = model->shape[model->rank - 1], index = below(extent);
    struct model next = *model;
    next.rank--;
    next.view = omk_select(model->view, -1, index);
    for (int64_t i = 0; i < count_of(&next); i++)
        next.elements[i] = model->elements[i * extent + index];
    become(model, &next);
}

/* Tiles may forbid it. */
static void split_first_axis(struct model *model)
{
    if (model->shape[0] % 2 != 0)
        return;
    struct model next = *model;
    memcpy(next.shape + 1, model->shape, (size_t)next.rank++ * sizeof *next.shape);
    next.shape[0] /= 2;
    next.shape[1] = 2;
    next.view = omk_reshape(model->view, next.rank, next.shape);
    if (next.view || model->view->layout.tiling.axis != 0)
        become(model, &next);
}

static struct model index_across(const struct model *parents, size_t parent_count, int axes)
{
    const int64_t inner = product(parents, axes, parents->rank);
    struct model next = {.rank = 1 + parents->rank - axes, .shape = {1 + below(smaller(MOST / inner, 12))}};
    memcpy(next.shape + 1, parents->shape + axes, (size_t)(next.rank - 1) * sizeof *next.shape);
    int64_t indices[12 * (1 + OMK_MAX_RANK)], *out = indices;
    for (int64_t entry = 0; entry < next.shape[0]; entry++) {
        const struct model *parent = parent_count > 1 ? &parents[ *out++ = below(2)] : parents;
        int64_t row = 0;
        for (int axis = 0; axis < axes; axis++)
            row = row * parent->shape[axis] + (*out++ = below(parent->shape[axis]));
        memcpy(next.elements + entry * inner, parent->elements + row * inner, (size_t)inner * 4);
    }
    next.view = parent_count > 1 ? omk_indexed_across(2, (omk_array *[]){parents[0].view, parents[1].view},
                                                      next.shape[0], axes, indices)
                                 : omk_indexed(parents->view, next.shape[0], axes, indices);
    return next;
}

static void index_at_random(struct model *model)
{
    struct model next = index_across(model, 1, below(8) == 0 ? 0 : 1 + (int)below(smaller(model->rank, 2)));
    become(model, &next);
}

/* The carvings lie apart, or overlap in any way. */
static struct model view_at_random(omk_array *block, bool must_index)
{
    static void (*const steps[])(struct model *) = {slice_at_random, move_first_axis_last, select_at_random,
                                                    split_first_axis, index_at_random};
    const int64_t columns = 1 + below(5);
    struct model model = carve_at_random(block, below(2) * below(200), columns);
    if (below(3) == 0) {
        const struct model parents[] = {model, carve_at_random(block, below(2) ? 2000 : below(9), columns)};
        struct model next = index_across(parents, 2, 2);
        omk_release(parents[1].view);
        become(&model, &next);
    }
    for (int64_t left = below(6); left > 0; left--)
        steps[below(COUNT_OF(steps))](&model);
    if (must_index && !model.view->map)
        index_at_random(&model);
    return model;
}

/* By the rule in array.h. */
static int64_t locate(const omk_array *view, int64_t number)
{
    int64_t offset = view->layout.offset, entry = view->entries.offset;
    for (int axis = view->layout.rank - 1; axis >= 0; number /= view->layout.shape[axis--]) {
        const int64_t index = number % view->layout.shape[axis];
        offset += layout_axis_offset(&view->layout, axis, index);
        entry += index * view->entries.strides[axis];
    }
    assert_true(offset >= 0);
    return offset + (view->map ? ((const int32_t *)omk_array_data(view->map->table))[entry] : 0);
}

static omk_array *numbered_block(void)
{
    omk_array *block = omk_array_new(device, OMK_I32, OMK_SHAPE(BLOCK), NULL);
    int32_t *data = omk_array_data(block);
    for (int32_t i = 0; i < BLOCK; i++)
        data[i] = i;
    return block;
}

/* ---- Tests ---- */

static void nested_views_have_the_models_elements_and_overlaps(void **state)
{
    (void)state;
    omk_array *block = numbered_block();
    int outcomes[2][2] = {{0}};
    srand48(1);
    for (int i = 0; i < CASES; i++) {
        const struct model a = view_at_random(block, true), b = view_at_random(block, false);
        bool used[BLOCK] = {false}, repeats = false, shared = false;
        assert_true(shapes_are_equal(a.rank, a.shape, a.view->layout.rank, a.view->layout.shape));
        for (int64_t k = 0; k < count_of(&a); k++) {
            assert_int_equal(locate(a.view, k), a.elements[k]);
            repeats |= used[a.elements[k]];
            used[a.elements[k]] = true;
        }
        for (int64_t k = 0; k < count_of(&b); k++)
            shared |= used[b.elements[k]];
        assert_int_equal(array_overlaps_itself(a.view), repeats);
        assert_int_equal(arrays_overlap(a.view, b.view), shared);
        assert_int_equal(arrays_overlap(b.view, a.view), shared);
        if (arrays_coincide(a.view, b.view))
            assert_memory_equal(a.elements, b.elements, (size_t)count_of(&a) * 4);
        outcomes[repeats][shared]++;
        omk_release(a.view);
        omk_release(b.view);
    }
    for (int i = 0; i < 4; i++)
        assert_true(outcomes[i / 2][i % 2] > CASES / 20);
    omk_release(block);
}

static void a_scatter_into_any_view_adds_each_value_once(void **state)
{
    (void)state;
    static int32_t expected[BLOCK];
    srand48(2);
    for (int i = 0; i < 60; i++) {
        omk_array *block = numbered_block();
        const struct model target = view_at_random(block, true);
        omk_array *values = omk_array_new(device, OMK_I32, target.rank, target.shape, NULL);
        int32_t *data = omk_array_data(values);
        memcpy(expected, omk_array_data(block), sizeof expected);
        for (int64_t k = 0; k < count_of(&target); k++)
            expected[target.elements[k]] += data[k] = (int32_t)below(100000);
        assert_int_equal(scatter_fold(queue, FOLD_SUM, target.view, values), OMK_OK);
        assert_memory_equal(omk_array_data(block), expected, sizeof expected);
        omk_release(values);
        omk_release(target.view);
        omk_release(block);
    }
}

static omk_array *index_wrap(void *data, omk_type type, const int64_t strides[2], int64_t count,
                             const int64_t *rows)
{
    const omk_buffer buffer = {.data = data, .memory = OMK_HOST, .ownership = OMK_BORROW, .strides = strides};
    omk_array *parent = omk_array_wrap(device, &buffer, type, OMK_SHAPE(8, 3), NULL);
    omk_array *view = omk_indexed(parent, count, 1, rows);
    omk_release(parent);
    return view;
}

static void views_of_separate_wraps_overlap_just_when_they_share_a_byte(void **state)
{
    (void)state;
    static const omk_type types[] = {OMK_U8, OMK_I16, OMK_F32, OMK_F64};
    static uint64_t memory[256];
    srand48(3);
    for (int i = 0; i < CASES; i++) {
        unsigned char uses[2][sizeof memory] = {{0}};
        omk_array *views[2];
        for (int v = 0; v < 2; v++) {
            const omk_type type = types[below(4)];
            const int64_t size = type_table[type].size, first = 1024 + size * below(16);
            const int64_t strides[] = {below(21) - 10, below(11) - 5},
                          rows[] = {below(8), below(8), below(8)};
            for (int64_t k = 0; k < 9 * size; k++)
                uses[v][first + (rows[k / size / 3] * strides[0] + k / size % 3 * strides[1]) * size +
                        k % size]++;
            views[v] = index_wrap((char *)memory + first, type, strides, 3, rows);
        }
        bool shared = false, repeats = false;
        for (size_t byte = 0; byte < sizeof memory; byte++) {
            shared |= uses[0][byte] && uses[1][byte];
            repeats |= uses[0][byte] > 1;
        }
        assert_int_equal(arrays_overlap(views[0], views[1]), shared);
        assert_int_equal(array_overlaps_itself(views[0]), repeats);
        omk_release(views[0]);
        omk_release(views[1]);
    }
}

/* Nothing follows these pointers. A mark for each element of the span would take terabytes. */
static void a_sparse_map_has_wide_offsets_and_exact_overlap(void **state)
{
    (void)state;
    static uint8_t byte;
    const int64_t strides[] = {INT64_C(1) << 42, 1};
    omk_array *a = index_wrap(&byte, OMK_U8, strides, 3, (int64_t[]){7, 0, 3});
    omk_array *b = index_wrap(&byte, OMK_U8, strides, 3, (int64_t[]){1, 6, 1});
    omk_array *c = index_wrap(&byte, OMK_U8, strides, 3, (int64_t[]){2, 5, 3});
    assert_int_equal(a->map->table->type, OMK_I64);
    assert_int_equal(*(int64_t *)omk_array_data(a->map->table), 7 * strides[0]);
    assert_false(array_overlaps_itself(a));
    assert_true(array_overlaps_itself(b));
    assert_false(arrays_overlap(a, b));
    assert_true(arrays_overlap(a, c));
    omk_release(a);
    omk_release(b);
    omk_release(c);
}

static void a_map_knows_its_runs(void **state)
{
    (void)state;
    enum { COUNT = 8001 };
    static int64_t rows[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        rows[i] = i / 8 * 11 + i % 8;
    omk_array *parent = omk_array_new(device, OMK_F32, OMK_SHAPE(2L * COUNT, 5), NULL);
    omk_array *flat = omk_reshape(parent, OMK_SHAPE(-1));
    omk_array *points = omk_indexed(parent, COUNT, 1, rows), *numbers = omk_indexed(flat, COUNT, 1, rows);
    assert_true(map_run_share(points->map, 5) == 0.875 && map_run_share(points->map, 1) == 0);
    assert_true(map_run_share(numbers->map, 1) == 0.875 && map_run_share(numbers->map, 5) == 0);
    omk_release(points);
    omk_release(numbers);
    omk_release(flat);
    omk_release(parent);
}

/* Members 0 and 1 lie in one block, and member 2 in another. */
static void the_members_of_a_bank_share_a_map_and_its_inverse(void **state)
{
    (void)state;
    omk_array *blocks[] = {numbered_block(), numbered_block()}, *members[3];
    for (int i = 0; i < 3; i++)
        members[i] = omk_carve(blocks[i / 2], 1000L * i, OMK_SHAPE(40, 2), "layout=tiled");
    omk_array *bank = omk_bank_new(3, members), *view = omk_indexed(bank, 3, 1, (int64_t[]){39, 2, 39});
    omk_array *values = omk_array_new(device, OMK_I32, OMK_SHAPE(3, 2), NULL);
    inversions = 0;
    for (int i = 0; i < 3; i++) {
        assert_ptr_equal(view->members[i]->map, view->members[0]->map);
        assert_int_equal(locate(view->members[i], 2), 1000 * i + 2);
        assert_int_equal(scatter_fold(queue, FOLD_SUM, view->members[i], values), OMK_OK);
        omk_release(members[i]);
    }
    assert_int_equal(inversions, 1);
    omk_array *const others[] = {values, view, bank, blocks[0], blocks[1]};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        omk_release(others[i]);
}

/* Compares columns of two views, which overlap only in the same column. Gives NULL if all is right. */
static void *compare_columns(void *views)
{
    bool right = true;
    for (int i = 0; i < 900; i++) {
        omk_array *a = omk_select(((omk_array **)views)[0], 1, i % 3);
        omk_array *b = omk_select(((omk_array **)views)[1], 1, i / 3 % 3);
        right &= arrays_overlap(a, b) == (i % 3 == i / 3 % 3);
        omk_release(a);
        omk_release(b);
    }
    return right ? NULL : views;
}

static void threads_share_the_answers_for_views_that_are_made_anew(void **state)
{
    (void)state;
    omk_array *parent = omk_array_new(device, OMK_F32, OMK_SHAPE(9, 3), NULL);
    omk_array *views[] = {omk_indexed(parent, 3, 1, (int64_t[]){8, 0, 4}),
                          omk_indexed(parent, 3, 1, (int64_t[]){1, 4, 7})};
    pthread_t threads[3];
    searches = 0;
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compare_columns, views), 0);
    for (int i = 0; i < 3; i++) {
        void *wrong;
        pthread_join(threads[i], &wrong);
        assert_null(wrong);
    }
    /* The columns lie at five distances, and each thread may be first to ask. */
    assert_in_range(searches, 5, 15);
    omk_release(views[0]);
    omk_release(views[1]);
    omk_release(parent);
}

static void count_message(omk_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    searches += strstr(message, "for overlap") != NULL;
    inversions += strstr(message, "inverting") != NULL;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_views_have_the_models_elements_and_overlaps),
        cmocka_unit_test(a_scatter_into_any_view_adds_each_value_once),
        cmocka_unit_test(views_of_separate_wraps_overlap_just_when_they_share_a_byte),
        cmocka_unit_test(a_sparse_map_has_wide_offsets_and_exact_overlap),
        cmocka_unit_test(a_map_knows_its_runs),
        cmocka_unit_test(the_members_of_a_bank_share_a_map_and_its_inverse),
        cmocka_unit_test(threads_share_the_answers_for_views_that_are_made_anew),
    };
    omk_on_log(OMK_LOG_DEBUG, count_message, NULL);
    device = omk_open("serial");
    queue = omk_default_queue(device);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    omk_release(device);
    return failures;
}
