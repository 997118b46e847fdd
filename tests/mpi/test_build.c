/* Collective builds. Each rank has an empty cache of its own. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

static atomic_int compiled, received, forks;
static const char *usual_cache;

static void count_origin(omk_log_level level, const char *message, void *user)
{
    (void)level;
    (void)user;
    compiled += strstr(message, "compiled ") == message;
    received += strstr(message, "received ") == message;
}

static void use_empty_cache(void)
{
    const char *usual = getenv("OMNIKERN_CACHE_DIR");
    usual_cache = formatted("%s", usual ? usual : "");
    setenv("OMNIKERN_CACHE_DIR", temporary_folder(), true);
    omk_on_log(OMK_LOG_INFO, count_origin, NULL);
    compiled = received = 0;
}

static void begin_build(void) { assert_ok(omk_mpi_build_begin(device, WORLD)); }

static void end_build(void)
{
    assert_ok(omk_mpi_build_end(device));
    setenv("OMNIKERN_CACHE_DIR", usual_cache, true);
}

/* Each call has a new kernel, so its code is not loaded yet. */
static void launch_constant(int value)
{
    omk_array *result = zeros(OMK_SHAPE(2), NULL);
    LAUNCH(kernel_of(formatted("double f(void) { return %d; }", value)), result);
    assert_holds(result, value, value);
}

static void count_fork(void) { forks++; }

TEST(build_compiles_once_fills_every_cache_and_never_forks)
{
    pthread_atfork(count_fork, NULL, NULL);
    use_empty_cache();
    begin_build();
    launch_constant(1);
    assert_ok(omk_mpi_build_end(device));
    launch_constant(1);
    begin_build();
    launch_constant(1);
    end_build();
    assert_int_equal(sum_over_ranks(compiled), 1);
    assert_int_equal(sum_over_ranks(received), last);
    assert_int_equal(forks, 0);
}

TEST(build_gives_every_rank_the_same_syntax_error)
{
    use_empty_cache();
    begin_build();
    omk_kernel *broken = kernel_of("double f(void) { return 1 +* misspelt; }");
    assert_fails(TRY_LAUNCH(broken, zeros(OMK_SHAPE(2), NULL)), OMK_COMPILE, "misspelt");
    char first[4096] = "";
    snprintf(first, sizeof first, "%s", omk_last_error());
    end_build();
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, WORLD);
    assert_string_equal(omk_last_error(), first);
}

/* Even ranks need 1 and then 2; odd ranks need 2 first, and then 1 and 3; the fourth needs nothing. */
TEST(ranks_may_need_other_code_in_another_order_or_none)
{
    use_empty_cache();
    begin_build();
    if (rank != 3) {
        launch_constant(1 + rank % 2);
        launch_constant(2 - rank % 2);
    }
    if (rank == 1)
        launch_constant(3);
    end_build();
    assert_int_equal(sum_over_ranks(compiled), ranks > 1 ? 3 : 2);
}

TEST(a_rank_that_has_the_code_cached_goes_on_to_the_end)
{
    use_empty_cache();
    if (rank == 0)
        launch_constant(1);
    begin_build();
    launch_constant(1);
    end_build();
    assert_int_equal(sum_over_ranks(compiled), ranks > 1 ? 2 : 1);
}

TEST(a_graph_that_communicates_is_compiled_once_for_all)
{
    omk_array *sent = VECTOR(OMK_F64, 0, 0), *ghosts = VECTOR(OMK_F64, 0, 0);
    omk_exchange *exchange = keep(ring_of(sent, ghosts, NULL));
    use_empty_cache();
    begin_build();
    assert_ok(omk_graph_begin(queue));
    LAUNCH(kernel_of("double f(double x) { return x + 1; }"), (double)rank, sent);
    run_exchange(exchange);
    assert_ok(omk_mpi_reduce(queue, WORLD, OMK_MAX, sent));
    LAUNCH(kernel_of("void f(double x, double *y) { *y += 10 * x; }"), sent, ghosts);
    omk_graph *graph = end_graph();
    end_build();
    const int needed = compiled + received;
    assert_true(needed >= 2);
    assert_int_equal(sum_over_ranks(compiled), needed);

    assert_ok(omk_graph_run(queue, graph));
    assert_int_equal(compiled + received, needed);
    assert_each(ghosts, i, left + 1 + 10 * ranks);
}

TEST(ranks_cannot_wait_for_each_other_during_a_build)
{
    omk_array *values = VECTOR(OMK_F64, 1);
    omk_exchange *exchange = keep(ring_of(values, values, NULL));
    assert_fails(omk_mpi_build_end(device), OMK_INVALID, "no collective build");
    assert_fails(omk_mpi_build_begin(rank == last ? NULL : device, WORLD), OMK_INVALID,
                 formatted("on rank %d", last));
    begin_build();
    assert_fails(omk_mpi_build_begin(device, WORLD), OMK_INVALID, "already");
    if (rank == last) {
        assert_fails(omk_exchange_start(queue, exchange), OMK_INVALID, "during a collective build");
        assert_fails(omk_mpi_reduce(queue, WORLD, OMK_SUM, values), OMK_INVALID, "during a collective build");
        assert_not_made(ring_of(values, values, NULL), OMK_INVALID, "during a collective build");
    }
    assert_ok(omk_mpi_build_end(device));
    run_exchange(exchange);
}
