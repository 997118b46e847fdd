/* Work-group kernels as ordinary C, called group by group with no omnikern. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <omnikern.h>
#include <omnikern/kernel.h>

/* Moves each group's positive numbers to its front, and counts them. */
static void compact(OMK_GROUP(4), const double *x, double *kept, int *counts)
{
    OMK_PER_ITEM(int) place;
    OMK_EACH_ITEM (i)
        omk_own(place) = omk_in_range(i) && x[omk_global_index(0)] > 0;
    const int count = omk_group_exclusive_scan(place);
    OMK_EACH_ITEM (i) {
        if (omk_in_range(i) && x[omk_global_index(0)] > 0)
            kept[omk_group_index(0) * omk_group_extent(0) + omk_own(place)] = x[omk_global_index(0)];
        if (i == 0)
            counts[omk_group_index(0)] = count;
    }
}

static void flip(OMK_GROUP(2, 2), const int in[3][3], int out[3][3], OMK_LOCAL int tile[2][2])
{
    OMK_EACH_ITEM (i, j)
        tile[i][j] = omk_in_range(i, j) ? in[omk_global_index(0)][omk_global_index(1)] : 0;
    omk_barrier();
    OMK_EACH_ITEM (i, j)
        if (omk_in_range(j, i))
            out[2 * omk_group_index(1) + i][2 * omk_group_index(0) + j] = tile[j][i];
}

static void a_scan_compacts_whole_and_partial_groups(void **state)
{
    (void)state;
    const double x[6] = {-1, 2, -3, 4, -5, 6};
    double kept[6] = {0};
    int counts[2];
    for (int group = 0; group < 2; group++)
        compact(OMK_GROUP_AT(.index = {group}, .range = {6}), x, kept, counts);
    assert_memory_equal(kept, ((double[]){2, 4, 0, 0, 6, 0}), sizeof kept);
    assert_memory_equal(counts, ((int[]){2, 1}), sizeof counts);
}

static void the_caller_gives_local_memory(void **state)
{
    (void)state;
    const int in[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    int out[3][3], tile[2][2];
    for (int group = 0; group < 4; group++)
        flip(OMK_GROUP_AT(.index = {group / 2, group % 2}, .range = {3, 3}), in, out, tile);
    assert_memory_equal(out, ((int[]){1, 4, 7, 2, 5, 8, 3, 6, 9}), sizeof out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_scan_compacts_whole_and_partial_groups),
                                       cmocka_unit_test(the_caller_gives_local_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
