/* Large blocks that a CPU device keeps when they are freed. */
#include "support.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20 };

static omk_array *new_mebibytes(omk_device *on, int64_t count, const char *options)
{
    return omk_array_new(on, OMK_U8, OMK_SHAPE(count * MEBIBYTE), options);
}

/* Gives the address of an array that it has filled with ones and released. */
static char *use_and_release(omk_device *on, int64_t mebibytes)
{
    omk_array *array = new_mebibytes(on, mebibytes, "init=none");
    assert_non_null(array);
    char *data = memset(omk_array_data(array), 1, (size_t)mebibytes * MEBIBYTE);
    omk_release(array);
    return data;
}

static bool is_mapped(char *data)
{
    unsigned char resident;
    return mincore(data - (uintptr_t)data % (uintptr_t)getpagesize(), 1, &resident) == 0;
}

TEST(a_loop_of_large_results_keeps_one_block)
{
    use_device_with("pool-size=64M");
    omk_kernel *kernel = kernel_of("double f(double a) { return a + 1; }");
    omk_array *a = zeros(OMK_SHAPE(MEBIBYTE), NULL);
    char *first = NULL;
    for (int round = 0; round < 3; round++) {
        omk_array *result = omk_apply(queue, kernel, OMK_ARGS(a));
        first = first ? first : omk_array_data(result);
        assert_ptr_equal(omk_array_data(result), first);
        omk_release(result);
        assert_true(is_mapped(first));
    }
}

TEST(a_kept_block_is_zero_when_it_is_asked_to_be)
{
    use_device_with("pool-size=64M");
    const char *old = use_and_release(device, 8);
    const char *data = omk_array_data(keep(new_mebibytes(device, 8, NULL)));
    assert_ptr_equal(data, old);
    assert_null(memchr(data, 1, (size_t)8 * MEBIBYTE));
}

TEST(a_block_that_was_offered_to_the_system_holds_what_is_written_next)
{
    use_device_with("pool-size=64M");
    const char *old = use_and_release(device, 8);
    keep(new_mebibytes(device, 16, NULL));
    omk_array *array = keep(new_mebibytes(device, 8, "init=none"));
    assert_ptr_equal(omk_array_data(array), old);
    memset(omk_array_data(array), 2, (size_t)8 * MEBIBYTE);
    assert_null(memchr(bytes_of(array), 0, (size_t)8 * MEBIBYTE));
}

TEST(a_pool_drops_its_oldest_blocks_at_its_limit_and_all_when_the_device_closes)
{
    omk_device *own = omk_open("serial,pool-size=24M");
    char *oldest = use_and_release(own, 8), *middle = use_and_release(own, 4);
    assert_true(is_mapped(oldest));
    char *newest = use_and_release(own, 12);
    assert_false(is_mapped(oldest));
    assert_false(is_mapped(use_and_release(own, 32)));
    assert_true(is_mapped(middle) && is_mapped(newest));
    omk_release(own);
    assert_false(is_mapped(middle) || is_mapped(newest));

    use_device_with("pool-size=0");
    assert_false(is_mapped(use_and_release(device, 4)));
}

static rlim_t address_space_in_use(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128] = "";
    if (!file)
        fail_at(HERE, "cannot read this process's size");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return (rlim_t)strtoull(line, NULL, 10) * (rlim_t)getpagesize();
}

TEST(an_allocation_that_fails_takes_back_what_any_device_keeps)
{
    omk_device *other = keep(omk_open("serial,pool-size=256M"));
    omk_release(new_mebibytes(other, 200, NULL));
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_AS, &old), 0);
    const struct rlimit tight = {address_space_in_use() + (rlim_t)50 * MEBIBYTE, old.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &tight), 0);
    omk_array *array = new_mebibytes(device, 100, NULL);
    assert_int_equal(setrlimit(RLIMIT_AS, &old), 0);
    keep(array);
}

static void *churn(void *mark)
{
    bool *is_intact = mark;
    for (int round = 0; round < 200; round++) {
        omk_array *array = new_mebibytes(device, 4 + 2 * (round % 3), "init=none");
        void *volatile *data = omk_array_data(array);
        *data = mark;
        sched_yield();
        *is_intact &= *data == mark;
        omk_release(array);
    }
    return NULL;
}

TEST(threads_that_share_a_pool_never_share_a_block)
{
    use_device_with("pool-size=20M");
    pthread_t threads[4];
    bool is_intact[] = {true, true, true, true};
    for (int i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &is_intact[i]), 0);
    for (int i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_true(is_intact[0] && is_intact[1] && is_intact[2] && is_intact[3]);
}
