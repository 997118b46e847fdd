#include <math.h>
#include <string.h>

#include "world.h"

static omk_array *reduced(omk_reduction reduction, omk_array *array)
{
    assert_ok(omk_mpi_reduce(queue, WORLD, reduction, array));
    return array;
}

TEST(each_reduction_works_on_each_type)
{
    const double factorial = round(tgamma(ranks + 1));
    for (omk_type type = OMK_I8; type <= OMK_F64; type++) {
        assert_holds(reduced(OMK_SUM, VECTOR(type, rank + 1, 2)), ranks * (ranks + 1) / 2.0, 2 * ranks);
        assert_holds(reduced(OMK_PRODUCT, VECTOR(type, rank + 1, rank)), factorial, 0);
        assert_holds(reduced(OMK_MIN, VECTOR(type, rank + 1, 9 - rank)), 1, 9 - last);
        assert_holds(reduced(OMK_MAX, VECTOR(type, rank + 1, 9 - rank)), ranks, 9);
        assert_holds(reduced(OMK_ANY, VECTOR(type, 0, 5 * (rank == last), 2)), 0, 1, 1);
        assert_holds(reduced(OMK_ALL, VECTOR(type, 0, 5 * (rank != last), 2)), 0, 0, 1);
    }
    for (omk_reduction reduction = OMK_SUM; reduction <= OMK_ALL; reduction++) {
        const bool is_any = reduction == OMK_SUM || reduction == OMK_MAX || reduction == OMK_ANY;
        assert_holds(reduced(reduction, VECTOR(OMK_BOOL, 0, rank == last, 1)), 0, is_any || ranks == 1, 1);
    }
}

TEST(integers_wrap_and_keep_their_sign)
{
    assert_holds(reduced(OMK_SUM, VECTOR(OMK_U8, 200)), 200 * ranks % 256);
    assert_holds(reduced(OMK_MIN, VECTOR(OMK_I64, rank == last ? -3 : 1)), -3);
    assert_holds(reduced(OMK_MAX, VECTOR(OMK_U32, rank == last ? 4e9 : 1)), 4e9);
}

TEST(a_nan_on_any_rank_propagates)
{
    for (omk_type type = OMK_F32; type <= OMK_F64; type++)
        for (omk_reduction reduction = OMK_SUM; reduction <= OMK_MAX; reduction++) {
            double *values = zeroed(ranks + 1, sizeof *values);
            values[rank] = NAN;
            assert_each(reduced(reduction, array_of(type, OMK_SHAPE(ranks + 1), NULL, values)), i,
                        i < ranks ? NAN : 0);
        }
}

TEST(all_ranks_get_the_same_bits)
{
    enum { COUNT = 5000 };
    double *expected = zeroed(COUNT, sizeof *expected), *own = NULL;
    for (int other = 0; other < ranks; other++) {
        double *values = random_values(COUNT, -1, 1);
        for (int i = 0; i < COUNT; i++)
            expected[i] += values[i] /= 3;
        own = other == rank ? values : own;
    }
    omk_array *sums = reduced(OMK_SUM, array_of(OMK_F64, OMK_SHAPE(COUNT), NULL, own));
    assert_close(sums, expected, 1e-15);
    void *first = bytes_of(sums);
    MPI_Bcast(first, COUNT, MPI_DOUBLE, 0, WORLD);
    assert_memory_equal(bytes_of(sums), first, COUNT * sizeof(double));
}

TEST(views_and_empty_arrays_are_reduced_in_place)
{
    omk_array *values = VECTOR(OMK_F64, rank, -1, 2, -2, 3);
    reduced(OMK_SUM, slice(values, 0, 0, OMK_END, 2));
    reduced(OMK_SUM, keep(omk_select(values, 0, 1)));
    reduced(OMK_SUM, slice(values, 0, 0, 0, 1));
    assert_holds(values, ranks * last / 2.0, -ranks, 2 * ranks, -2, 3 * ranks);
}

TEST(a_graph_reduces_at_each_run)
{
    omk_array *x = VECTOR(OMK_F64, rank);
    omk_kernel *add = kernel_of("void f(double *x, double step) { *x += step; }");
    assert_ok(omk_graph_begin(queue));
    LAUNCH(add, x, (double)rank);
    reduced(OMK_MAX, x);
    LAUNCH(add, x, 1.0);
    omk_graph *graph = end_graph();
    assert_holds(x, rank);
    for (int run = 1; run <= 3; run++) {
        assert_ok(omk_graph_run(queue, graph));
        assert_holds(x, last + run * ranks);
    }
}
