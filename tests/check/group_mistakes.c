/* Mistakes in work-group kernels. Each source starts on line 1 of <source>. */
#include "support.h"

#define HEAD "void f(OMK_GROUP(2, 4), int n, OMK_WHOLE int *x, OMK_LOCAL int tile[2][4]) {\n"
#define FILL "OMK_EACH_ITEM(i, j) tile[i][j] = j;\n"

static omk_status run(const char *source)
{
    LAUNCH(keep(omk_kernel_from_source(source, "f", NULL)), omk_range(OMK_SHAPE(2, 7)), 7,
           array_of(OMK_I32, OMK_SHAPE(2, 7), NULL, NULL));
    return omk_finish(queue);
}

#define assert_found(source, ...) assert_fails(run(source), OMK_DRIVER, __VA_ARGS__)

TEST(an_item_beyond_the_range_that_leaves_an_array_is_reported_with_its_line)
{
    assert_found(HEAD "OMK_EACH_ITEM(i, j)\n x[i * n + omk_global_index(1)] = 1;\n}",
                 "f: in group (0, 1), at item (1, 3), it writes out of bounds", "x[14] of argument 2 (x)",
                 "(at <source>:3)");
    assert_found(HEAD "OMK_EACH_ITEM(i, j)\n\n omk_atomic_add(&x[-1], 1);\n}", "x[-1]", "(at <source>:4)");
    assert_found(HEAD "OMK_EACH_ITEM(i, j) tile[i][j + 1] = 0;\n}", "out of bounds",
                 "tile[2][0] of local memory, which has 8 elements (at <source>:2)");
}

TEST(a_race_on_local_memory_is_reported_with_both_lines)
{
    assert_found(HEAD FILL "OMK_EACH_ITEM(i, j) x[j] = tile[1 - i][j];\n}",
                 "at item (0, 0), it reads tile[1][0] of local memory: a race, since item (1, 0) writes it "
                 "(at <source>:2) and no barrier comes between that and this (at <source>:3)");
    assert_found(HEAD "OMK_EACH_ITEM(i, j) tile[0][j] = i;\n}", "at item (1, 0), it writes tile[0][0]",
                 "a race");
    assert_found(HEAD FILL "omk_barrier();\nOMK_EACH_ITEM(i, j) x[0] = tile[0][0];\n" FILL "}",
                 "at item (0, 0), it writes tile[0][0]", "reads it (at <source>:4)", "(at <source>:5)");
    assert_found(HEAD FILL "omk_barrier();\nn = tile[1][3];\n" FILL "}", "since the whole group reads it");
    assert_found(HEAD FILL "OMK_EACH_ITEM(i, j) omk_atomic_add(&tile[0][0], 1);\n}",
                 "at item (0, 1), it atomically updates tile[0][0]", "(at <source>:3)");
}

TEST(local_memory_starts_unwritten_in_each_group)
{
    assert_found(HEAD "if (omk_group_index(1) == 0) " FILL "OMK_EACH_ITEM(i, j) x[0] = tile[i][j];\n}",
                 "in group (0, 1), at item (0, 0), it reads tile[0][0] of local memory, which is unwritten");
}

TEST(a_divergent_barrier_in_a_helper_is_reported)
{
    assert_found("static void wait(OMK_GROUP(2, 4)) { omk_barrier(); }\n" HEAD
                 "OMK_EACH_ITEM(i, j) if (j == 2) wait(omk_group);\n}",
                 "at item (0, 2)", "OMK_EACH_ITEM (at <source>:3)", "divergent barrier (at <source>:1)");
    assert_found(
        "static void leave(OMK_GROUP(2, 4)) { OMK_EACH_ITEM(i, j) if (!omk_in_range(i, j)) return; }\n" HEAD
        "(*leave)(omk_group);\nomk_barrier();\n}",
        "in group (0, 1), at item (0, 3)", "divergent barrier (at <source>:4)");
}

TEST(a_write_by_the_whole_group_is_reported)
{
    assert_found(HEAD "omk_atomic_add(x, 1);\n}", "in group (0, 0), it atomically updates x[0]",
                 "outside OMK_EACH_ITEM", "(at <source>:2)");
}
