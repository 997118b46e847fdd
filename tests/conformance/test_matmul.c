/* Matrix products, through the device's BLAS and through the generated kernel. The values are small integers,
 * so every order of summation gives the same bits. */
#include <math.h>
#include <string.h>

#include <omnikern/extend.h>

#include "support.h"

static const char *const ways[] = {"blas=auto", "blas=none"};
#define EACH_WAY for (int way = 0; way < COUNT_OF(ways) && (use_way(way), true); way++)

static void use_way(int way)
{
    if (way > 0)
        use_device_with(ways[way]);
}

static omk_array *small_integers(omk_type type, int rank, const int64_t *shape, const char *options)
{
    omk_array *array = array_of(type, rank, shape, options, NULL);
    double *values = zeroed(omk_array_count(array), sizeof *values);
    for (int64_t i = 0; i < omk_array_count(array); i++)
        values[i] = (double)(random_below(17) - 8);
    write_values(array, values);
    return array;
}

static omk_array *matrix(int64_t rows, int64_t columns)
{
    return small_integers(OMK_F64, OMK_SHAPE(rows, columns), NULL);
}

static omk_array *transposed(omk_array *array) { return keep(omk_permute(array, OMK_AXES(1, 0))); }

static void spoil(omk_array *array)
{
    double *values = zeroed(omk_array_count(array), sizeof *values);
    for (int64_t i = 0; i < omk_array_count(array); i++)
        values[i] = NAN;
    write_values(array, values);
}

/* Which of an input's matrices serves the output's matrix of that number. */
static int64_t matrix_for(omk_array *input, omk_array *out, int batch_rank, int64_t number)
{
    int64_t found = 0, stride = 1;
    for (int axis = batch_rank - 1, own = omk_array_rank(input) - 3; own >= 0; axis--, own--) {
        const int64_t extent = omk_array_shape(input)[own];
        found += extent > 1 ? number % extent * stride : 0;
        stride *= extent;
        number /= omk_array_shape(out)[axis];
    }
    return found;
}

static double *expected_product(double alpha, omk_array *a, omk_array *b, double beta, omk_array *out)
{
    const int a_rank = omk_array_rank(a), b_rank = omk_array_rank(b);
    const int batch_rank = omk_array_rank(out) - (a_rank > 1) - (b_rank > 1);
    const int64_t m = a_rank > 1 ? omk_array_shape(a)[a_rank - 2] : 1, depth = omk_array_shape(a)[a_rank - 1];
    const int64_t n = b_rank > 1 ? omk_array_shape(b)[b_rank - 1] : 1;
    const double *left = values_of(a), *right = values_of(b);
    double *result = values_of(out);
    for (int64_t at = 0; at < omk_array_count(out); at++) {
        const int64_t row = matrix_for(a, out, batch_rank, at / (m * n)) * m + at / n % m;
        const int64_t first = matrix_for(b, out, batch_rank, at / (m * n)) * depth * n + at % n;
        double sum = 0;
        for (int64_t k = 0; k < depth && alpha != 0; k++)
            sum += left[row * depth + k] * right[first + k * n];
        result[at] = alpha * sum + (beta != 0 ? beta * result[at] : 0);
    }
    return result;
}

#define assert_multiplies(...) assert_multiplies_at(HERE, __VA_ARGS__)
static void assert_multiplies_at(const char *file, int line, double alpha, omk_array *a, omk_array *b,
                                 double beta, omk_array *out)
{
    const double *expected = expected_product(alpha, a, b, beta, out);
    assert_ok_at(file, line, omk_matmul(queue, alpha, a, b, beta, out));
    assert_close_at(file, line, out, expected, 0);
}

TEST(matmul_gives_a_known_product)
{
    omk_array *a = array_of(OMK_F64, OMK_SHAPE(2, 3), NULL, VALUES(1, 2, 3, 4, 5, 6));
    omk_array *b = array_of(OMK_F64, OMK_SHAPE(3, 2), NULL, VALUES(7, 8, 9, 10, 11, 12));
    omk_array *out = keep(omk_matmul_new(queue, a, b));
    assert_holds(out, 58, 64, 139, 154);
    assert_ok(omk_matmul(queue, 2, a, b, -0.5, out));
    assert_holds(out, 87, 96, 208.5, 231);
}

TEST(matmul_covers_the_edges_of_its_blocks)
{
    static const int64_t sizes[][3] = {{1, 1, 1},  {13, 37, 5}, {1, 9, 130},
                                       {75, 1, 3}, {74, 5, 1},  {7, 260, 131}};
    EACH_WAY
    for (omk_type type = OMK_F32; type <= OMK_F64; type++)
        for (int i = 0; i < COUNT_OF(sizes); i++) {
            const int64_t m = sizes[i][0], n = sizes[i][1], k = sizes[i][2];
            assert_multiplies(-2, small_integers(type, OMK_SHAPE(m, k), NULL),
                              small_integers(type, OMK_SHAPE(k, n), NULL), 0.5,
                              small_integers(type, OMK_SHAPE(m, n), NULL));
        }
}

/* TF32 would keep 11 bits of each factor, and these need 13 and 11. */
TEST(matmul_keeps_all_the_bits_of_float32)
{
    enum { SIZE = 64, AREA = SIZE * SIZE };
    double *left = zeroed(AREA, sizeof *left), *right = zeroed(AREA, sizeof *right);
    for (int i = 0; i < SIZE; i++) {
        left[i * SIZE + i] = 4097;
        right[i * SIZE + i] = 2047;
    }
    omk_array *a = array_of(OMK_F32, OMK_SHAPE(SIZE, SIZE), NULL, left);
    omk_array *b = array_of(OMK_F32, OMK_SHAPE(SIZE, SIZE), NULL, right);
    assert_each(keep(omk_matmul_new(queue, a, b)), i, i / SIZE == i % SIZE ? 4097 * 2047 : 0);
}

/* A block of a larger array, which is row-major or column-major. */
static omk_array *block_of(omk_array *parent, int64_t rows, int64_t columns, bool is_transposed)
{
    omk_array *whole = is_transposed ? transposed(parent) : parent;
    return slice(slice(whole, 0, 1, 1 + rows, 1), 1, 2, 2 + columns, 1);
}

TEST(matmul_takes_transposes_and_blocks_and_writes_nothing_beside_them)
{
    EACH_WAY
    for (int forms = 0; forms < 8; forms++) {
        omk_array *parent = zeros(OMK_SHAPE(12, 13), NULL), *out = block_of(parent, 5, 9, forms & 4);
        omk_array *a = block_of(matrix(11, 12), 5, 7, forms & 1),
                  *b = block_of(matrix(13, 12), 7, 9, forms & 2);
        const double *expected = expected_product(1, a, b, 0, out), *all;
        assert_ok(omk_matmul(queue, 1, a, b, 0, out));
        double inside = 0, total = 0;
        all = values_of(parent);
        for (int64_t row = 0; row < 5; row++)
            for (int64_t column = 0; column < 9; column++) {
                const double found =
                    all[forms & 4 ? (column + 2) * 13 + row + 1 : (row + 1) * 13 + column + 2];
                assert_true(found == expected[row * 9 + column]);
                inside += fabs(found);
            }
        for (int i = 0; i < 12 * 13; i++)
            total += fabs(all[i]);
        assert_true(inside > 0 && total == inside);
    }
}

TEST(matmul_stages_what_no_blas_could_take)
{
    omk_array *tiled = small_integers(OMK_F64, OMK_SHAPE(40, 3), TILED);
    omk_array *reversed = slice(matrix(3, 3), 0, -1, OMK_END, -1);
    assert_multiplies(1, tiled, reversed, 2, small_integers(OMK_F64, OMK_SHAPE(40, 3), TILED));

    omk_array *indexed = keep(omk_indexed(matrix(6, 3), 4, 1, (const int64_t[]){5, 0, 5, 2}));
    assert_multiplies(1, indexed, slice(matrix(3, 6), 1, 0, OMK_END, 2), 0, matrix(4, 3));
}

/* 1 + 2^-30 is 1 as a float32. */
TEST(matmul_of_mixed_types_works_in_float64)
{
    omk_array *narrow = array_of(OMK_F32, OMK_SHAPE(1, 2), NULL, VALUES(1, -1));
    omk_array *wide = array_of(OMK_F64, OMK_SHAPE(2, 1), NULL, VALUES(1 + 0x1p-30, 1));
    omk_array *made = keep(omk_matmul_new(queue, narrow, wide));
    assert_int_equal(omk_array_type(made), OMK_F64);
    assert_holds(made, 0x1p-30);
    omk_array *out = array_of(OMK_F32, OMK_SHAPE(1, 1), NULL, NULL);
    assert_ok(omk_matmul(queue, 1, narrow, wide, 0, out));
    assert_holds(out, 0x1p-30);
}

TEST(matmul_reads_its_inputs_before_it_writes_over_them)
{
    EACH_WAY
    {
        omk_array *square = matrix(19, 19), *tall = matrix(30, 19);
        assert_multiplies(1, square, square, 1, square);
        assert_multiplies(1, slice(tall, 0, 0, 20, 1), matrix(19, 19), 0, slice(tall, 0, 10, 30, 1));
    }
}

TEST(matmul_reads_neither_out_for_a_beta_of_0_nor_its_inputs_for_an_alpha_of_0)
{
    EACH_WAY
    {
        omk_array *a = matrix(9, 4), *b = matrix(4, 20), *out = matrix(9, 20);
        spoil(out);
        assert_multiplies(3, a, b, 0, out);
        spoil(a);
        assert_multiplies(0, a, b, 2, out);
    }
}

TEST(matmul_of_empty_arrays_is_an_empty_sum)
{
    omk_array *out = matrix(9, 20);
    assert_multiplies(1, matrix(9, 0), matrix(0, 20), 2, out);
    spoil(out);
    assert_multiplies(1, matrix(9, 0), matrix(0, 20), 0, out);
    omk_array *none = keep(omk_matmul_new(queue, matrix(0, 3), matrix(3, 4)));
    assert_memory_equal(omk_array_shape(none), ((int64_t[]){0, 4}), 2 * sizeof(int64_t));
}

TEST(matmul_takes_vectors_as_numpy_does)
{
    EACH_WAY
    {
        omk_array *a = array_of(OMK_F64, OMK_SHAPE(2, 3), NULL, VALUES(1, 2, 3, 4, 5, 6));
        omk_array *x = VECTOR(OMK_F64, 1, 10, 100), *dot = keep(omk_matmul_new(queue, x, x));
        assert_holds(keep(omk_matmul_new(queue, a, x)), 321, 654);
        assert_holds(keep(omk_matmul_new(queue, keep(omk_select(a, 1, 0)), a)), 17, 22, 27);
        assert_int_equal(omk_array_rank(dot), 0);
        assert_holds(dot, 10101);
        assert_ok(omk_matmul(queue, 1, transposed(a), VECTOR(OMK_F64, 1, -1), 0, slice(x, 0, 0, 3, 1)));
        assert_holds(x, -3, -3, -3);
    }
}

TEST(matmul_broadcasts_leading_axes)
{
#define OF(...) small_integers(OMK_F64, OMK_SHAPE(__VA_ARGS__), NULL)
    EACH_WAY
    {
        assert_multiplies(1, OF(6, 3, 4), OF(6, 4, 5), 1, OF(6, 3, 5));
        assert_multiplies(1, OF(2, 3, 3, 4), OF(4, 5), 1, OF(2, 3, 3, 5));
        assert_multiplies(1, OF(3, 4), OF(7, 4, 5), 1, OF(7, 3, 5));
        assert_multiplies(1, OF(3, 4), OF(7, 4, 1), 1, OF(7, 3, 1));
        assert_multiplies(1, OF(2, 1, 3, 4), OF(6, 4, 5), 1, OF(2, 6, 3, 5));
        assert_multiplies(1, OF(4), OF(2, 6, 4, 5), 1, OF(2, 6, 5));
        assert_multiplies(1, OF(6, 3, 4), OF(4), 1, OF(6, 3));
        assert_multiplies(1, keep(omk_permute(OF(3, 6, 4), OMK_AXES(1, 0, 2))), OF(6, 4, 5), 1, OF(6, 3, 5));
        assert_multiplies(1, OF(61, 16, 17), OF(61, 17, 16), 0, OF(61, 16, 16));
    }
}

TEST(matmul_results_follow_the_memory_kind_rule)
{
    static const char *const kinds[] = {"memory=device", "memory=unified", "memory=pinned"};
    omk_kernel *sum = keep(omk_kernel_from_expression("a, b", "a + b", NULL));
    for (int i = 0; i < 3 * 3; i++) {
        omk_array *a = small_integers(OMK_F64, OMK_SHAPE(3, 3), kinds[i / 3]);
        omk_array *b = small_integers(OMK_F64, OMK_SHAPE(3, 3), kinds[i % 3]);
        omk_array *made = keep(omk_matmul_new(queue, a, b));
        assert_int_equal(omk_array_memory(made),
                         omk_array_memory(keep(omk_apply(queue, sum, OMK_ARGS(a, b)))));
        assert_values(made, expected_product(1, a, b, 0, made));
    }
}

TEST(matmul_in_a_graph_follows_banks_that_come_to_overlap)
{
    EACH_WAY
    {
        omk_array *members[] = {matrix(9, 9), matrix(9, 9)}, *b = matrix(9, 9);
        omk_array *in = keep(omk_bank_new(2, members)), *out = keep(omk_bank_new(2, members));
        assert_ok(omk_bank_select(out, 1));
        const double *before = values_of(out);
        assert_ok(omk_graph_begin(queue));
        assert_ok(omk_matmul(queue, 1, in, b, 0, out));
        omk_graph *graph = keep(omk_graph_end(queue, NULL));
        assert_values(out, before);
        for (size_t member = 0; member < 2; member++) {
            assert_ok(omk_bank_select(in, member));
            const double *expected = expected_product(1, in, b, 0, out);
            assert_ok(omk_graph_run(queue, graph));
            assert_values(out, expected);
        }
    }
}

TEST(matmul_works_beside_mapped_elements)
{
    EACH_WAY
    {
        omk_array *parent = matrix(4, 6), *lent = slice(parent, 1, 3, 6, 1), *a = slice(parent, 1, 0, 3, 1);
        omk_array *b = matrix(3, 3), *out = matrix(4, 3);
        const double *expected = expected_product(1, a, b, 0, out);
        assert_non_null(omk_map(queue, lent, OMK_WRITE));
        assert_ok(omk_matmul(queue, 1, a, b, 0, out));
        assert_fails(omk_matmul(queue, 1, lent, b, 0, out), OMK_INVALID, "omk_matmul: a ", "mapped");
        assert_ok(omk_unmap(queue, lent));
        assert_values(out, expected);
    }
}

TEST(matmul_refuses_bad_input_and_changes_nothing)
{
    omk_array *a = matrix(2, 3), *b = matrix(3, 4), *out = matrix(2, 4);
    const double *before = values_of(out);
    assert_fails(omk_matmul(queue, 1, a, a, 0, out), OMK_INVALID, "omk_matmul", "3 columns",
                 "(2, 3) has 2 rows");
    assert_fails(omk_matmul(queue, 1, a, b, 0, a), OMK_INVALID, "out needs shape (2, 4)", "got (2, 3)");
    assert_not_made(omk_matmul_new(queue, OF(2, 2, 3), OF(5, 3, 4)), OMK_INVALID, "omk_matmul_new",
                    "(2, 2, 3)", "do not broadcast");
    assert_not_made(omk_matmul_new(queue, a, VECTOR(OMK_I32, 1, 2, 3)), OMK_INVALID, "b needs float32",
                    "int32");
    assert_not_made(omk_matmul_new(queue, zeros(0, NULL, NULL), b), OMK_INVALID, "a needs at least one axis");
    assert_fails(omk_matmul(queue, 1, a, b, 0, keep(omk_read_only(out))), OMK_INVALID, "out is read-only");
    assert_fails(omk_matmul(queue, 1, a, b, 0, keep(omk_indexed(out, 2, 1, (const int64_t[]){1, 1}))),
                 OMK_INVALID, "out is written", "share a place");
    omk_array *foreign = keep(omk_array_new(keep(omk_open("serial")), OMK_F64, OMK_SHAPE(3, 4), NULL));
    assert_fails(omk_matmul(queue, 1, a, foreign, 0, out), OMK_INVALID, "omk_matmul: b ", "device");
    assert_int_not_equal(omk_matmul(queue, 1, a, NULL, 0, out), OMK_OK);
    assert_null(omk_matmul_new(NULL, a, b));
    assert_values(out, before);
}

TEST(matmul_says_when_the_blas_that_was_named_is_missing)
{
    assert_not_made(omk_open(formatted("%s,blas=", device_spec)), OMK_INVALID, "option blas");
    use_device_with(formatted("blas=%s/libnothing.so", temporary_folder()));
    const bool is_check = strcmp(omk_backend_name(omk_device_backend(device)), "check") == 0;
    assert_not_made(omk_matmul_new(queue, matrix(2, 2), matrix(2, 2)), OMK_UNAVAILABLE, "omk_matmul_new",
                    is_check ? "has no BLAS" : "/libnothing.so: cannot load");
}

/* ---- Providers ---- */

struct witness {
    omk_status answer;
    int calls, releases;
    omk_product seen;
};

static omk_status witness_product(omk_queue *own, const omk_product *product, void *user)
{
    struct witness *witness = user;
    witness->calls += own == queue;
    witness->seen = *product;
    return witness->answer == OMK_IO ? omk_fail(OMK_IO, "no licence") : witness->answer;
}

static void witness_release(void *user) { ((struct witness *)user)->releases++; }

TEST(matmul_tries_providers_in_order_until_one_answers)
{
    struct witness *witnesses = zeroed(2, sizeof *witnesses), *first = witnesses, *second = witnesses + 1;
    use_device_with("blas=auto");
    first->answer = second->answer = OMK_UNAVAILABLE;
    assert_ok(omk_add_matmul_provider(device, witness_product, first, NULL));
    assert_ok(omk_add_matmul_provider(device, witness_product, second, NULL));
    omk_array *a = matrix(2, 3), *b = matrix(3, 4), *out = matrix(2, 4);
    assert_multiplies(1, a, b, 1, out);
    assert_true(first->calls == 1 && second->calls == 1);

    const double *before = values_of(out);
    first->answer = OMK_OK;
    assert_ok(omk_matmul(queue, 1, a, b, 1, out));
    first->answer = OMK_IO;
    assert_fails(omk_matmul(queue, 1, a, b, 1, out), OMK_IO, "omk_matmul: a provider failed: no licence");
    first->answer = OMK_DRIVER;
    assert_fails(omk_matmul(queue, 1, a, b, 1, out), OMK_DRIVER, "a provider failed with status");
    assert_true(first->calls == 4 && second->calls == 1);
    assert_values(out, before);
}

static void assert_describes(omk_matrices matrices, omk_array *array, int64_t batch, int64_t row,
                             int64_t column)
{
    omk_native_array native;
    assert_ok(omk_array_native(queue, array, OMK_READ, &native));
    assert_true(matrices.data == native.data && matrices.offset == native.offset);
    assert_true(matrices.batch_stride == batch && matrices.row_stride == row &&
                matrices.column_stride == column);
}

TEST(matmul_gives_a_provider_the_arrays_in_place_and_the_native_queue)
{
    struct witness *witness = zeroed(1, sizeof *witness);
    use_device_with("blas=auto");
    assert_ok(omk_add_matmul_provider(device, witness_product, witness, NULL));
    omk_array *a = block_of(matrix(11, 12), 5, 7, true), *b = OF(6, 7, 9), *out = OF(6, 5, 9);
    assert_ok(omk_matmul(queue, 2, a, b, 3, out));

    const omk_product *seen = &witness->seen;
    omk_native_queue native;
    assert_ok(omk_queue_native(queue, &native));
    assert_true(seen->native_queue == native.queue && seen->native_context == native.context);
    assert_true(seen->type == OMK_F64 && seen->alpha == 2 && seen->beta == 3);
    assert_true(seen->count == 6 && seen->rows == 5 && seen->columns == 9 && seen->depth == 7);
    assert_describes(seen->a, a, 0, 1, 12);
    assert_describes(seen->b, b, 63, 9, 1);
    assert_describes(seen->out, out, 45, 9, 1);

    assert_ok(omk_matmul(queue, 1, out, matrix(9, 2), 0, OF(6, 5, 2)));
    assert_true(witness->calls == 2 && seen->count == 1 && seen->rows == 30);
}

TEST(matmul_providers_are_released_with_their_device)
{
    struct witness witness = {0};
    omk_device *own = omk_open(device_spec);
    assert_fails(omk_add_matmul_provider(own, NULL, &witness, witness_release), OMK_INVALID,
                 "needs a function");
    assert_ok(omk_add_matmul_provider(own, witness_product, &witness, witness_release));
    assert_ok(omk_add_matmul_provider(own, witness_product, &witness, witness_release));
    assert_int_equal(witness.releases, 0);
    omk_release(own);
    assert_int_equal(witness.releases, 2);
}
