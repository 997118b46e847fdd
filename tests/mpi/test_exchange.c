/* What exchanges deliver, directly and in graphs. */
#include "world.h"

static omk_array *zeroed_vector(int64_t count) { return zeros(OMK_SHAPE(count), NULL); }

/* Holds 1000 * rank + 0, 1, 2, ... in C order. */
static omk_array *marked(int axes, const int64_t *shape, const char *options)
{
    omk_array *array = zeros(axes, shape, options);
    double *values = zeroed(omk_array_count(array), sizeof *values);
    for (int i = 0; i < omk_array_count(array); i++)
        values[i] = 1000 * rank + i;
    write_values(array, values);
    return array;
}

static omk_kernel *adding_one(void)
{
    return kernel_of("void f(double x, OMK_OUT double *y) { *y = x + 1; }");
}

static void exchange_after_a_slow_kernel(const char *options)
{
    omk_kernel *slow = kernel_of("double f(double x, int steps) {\n"
                                 "    double y = 0;\n"
                                 "    for (int i = 0; i < steps; i++) y = (y + x) / 2;\n"
                                 "    return y;\n"
                                 "}");
    omk_array *sent = zeroed_vector(4), *received = zeroed_vector(4);
    omk_exchange *exchange = keep(ring_of(sent, received, options));
    LAUNCH(slow, rank + 1.0, 1000000, sent);
    run_exchange(exchange);
    assert_each(received, i, left + 1);
}

TEST(an_exchange_waits_for_a_slow_kernel_and_gives_mpi_no_device_pointer)
{
    const int before = device_requests;
    exchange_after_a_slow_kernel(NULL);
    assert_int_equal(device_requests, before);
}

TEST(device_pointers_are_given_on_request)
{
    omk_array *values = zeroed_vector(4);
    if (is_device("opencl")) {
        assert_not_made(ring_of(values, values, "buffers=device"), OMK_UNAVAILABLE, "opencl has none");
        return;
    }
    const bool is_offload = !is_device("openmp");
    if (is_offload)
        assert_not_made(ring_of(values, values, "buffers=device"), OMK_DRIVER, "MPI_Recv_init failed");
    const int before = device_requests;
    mpi_takes_device_pointers = true;
    exchange_after_a_slow_kernel("buffers=device");
    mpi_takes_device_pointers = false;
    assert_int_equal(device_requests - before, is_offload ? 2 : 0);
}

TEST(tags_tell_the_sides_of_a_ring_apart_where_a_rank_comes_twice)
{
    enum { LEFTWARD = -7, RIGHTWARD = 1 << 30 };
    omk_array *u = marked(OMK_SHAPE(6), NULL);
    run_exchange(keep(
        omk_exchange_new(device, WORLD,
                         NEIGHBOURS({left, slice(u, 0, 1, 2, 1), slice(u, 0, 0, 1, 1), LEFTWARD, RIGHTWARD},
                                    {right, slice(u, 0, 4, 5, 1), slice(u, 0, 5, 6, 1), RIGHTWARD, LEFTWARD}),
                         NULL)));
    const double own = 1000 * rank;
    assert_holds(u, 1000 * left + 4, own + 1, own + 2, own + 3, own + 4, 1000 * right + 1);
}

TEST(many_messages_with_one_tag_pair_off_in_order)
{
    enum { EACH = 25 };
    const int count = EACH * ranks;
    omk_array *sent = marked(OMK_SHAPE(count), NULL), *received = zeroed_vector(count);
    omk_neighbour *neighbours = zeroed(count, sizeof *neighbours);
    for (int i = 0; i < count; i++)
        neighbours[i] = (omk_neighbour){.rank = i % ranks,
                                        .send = slice(sent, 0, i, i + 1, 1),
                                        .receive = slice(received, 0, i, i + 1, 1)};
    run_exchange(keep(omk_exchange_new(device, WORLD, (size_t)count, neighbours, NULL)));
    assert_each(received, i, 1000 * (i % ranks) + i - i % ranks + rank);
}

TEST(indexed_views_of_a_tiled_array_are_gathered_and_scattered)
{
    omk_array *u = marked(OMK_SHAPE(40, 3), TILED), *v = zeros(OMK_SHAPE(4, 3), TILED);
    omk_array *faces = keep(omk_indexed(u, 3, 1, (int64_t[]){39, 2, 39}));
    omk_array *ghosts = keep(omk_indexed(v, 3, 1, (int64_t[]){3, 0, 1}));
    run_exchange(keep(ring_of(faces, ghosts, NULL)));
    const double base = 1000 * left;
    assert_holds(v, base + 6, base + 7, base + 8, base + 117, base + 118, base + 119, 0, 0, 0, base + 117,
                 base + 118, base + 119);
}

TEST(every_type_travels_and_the_ends_may_differ_in_shape)
{
    for (int type = 0; type < TYPE_COUNT; type++) {
        omk_array *received = array_of((omk_type)type, OMK_SHAPE(2, 2), NULL, NULL);
        run_exchange(keep(ring_of(VECTOR((omk_type)type, 1, 0, rank % 2, 1), received, NULL)));
        assert_holds(received, 1, 0, left % 2, 1);
    }
}

TEST(sides_may_be_empty_and_ranks_may_have_no_neighbours)
{
    omk_array *sent = marked(OMK_SHAPE(2), NULL), *received = VECTOR(OMK_F64, -1, -1),
              *none = zeroed_vector(0);
    run_exchange(keep(omk_exchange_new(device, WORLD, 0, NULL, NULL)));
    run_exchange(keep(omk_exchange_new(
        device, WORLD,
        NEIGHBOURS({.rank = rank < last ? right : MPI_PROC_NULL, .send = sent, .receive = none},
                   {.rank = rank > 0 ? left : MPI_PROC_NULL, .receive = received}),
        NULL)));
    assert_each(received, i, rank > 0 ? INT64_C(1000) * left + i : -1);
}

/* The messages are too large for MPI to copy when they start. */
TEST(work_between_start_and_finish_may_overwrite_the_sent_and_sees_the_old_received)
{
    enum { COUNT = 40000 };
    omk_array *u = marked(OMK_SHAPE(COUNT), NULL), *ghosts = zeroed_vector(COUNT);
    omk_exchange *exchange = keep(ring_of(u, ghosts, NULL));
    assert_ok(omk_exchange_start(queue, exchange));
    MPI_Barrier(WORLD);
    LAUNCH(adding_one(), ghosts, u);
    assert_ok(omk_exchange_finish(queue, exchange));
    assert_each(u, i, 1);
    assert_each(ghosts, i, INT64_C(1000) * left + i);
}

TEST(exchanges_cross_neither_each_other_nor_the_users_messages)
{
    omk_array *a = VECTOR(OMK_F64, rank), *b = VECTOR(OMK_F64, rank + 0.5);
    omk_exchange *exchanges[] = {keep(ring_of(a, a, NULL)), keep(ring_of(b, b, NULL))};
    double own = -1;
    MPI_Request request;
    MPI_Irecv(&own, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    for (int i = 0; i < 2; i++)
        assert_ok(omk_exchange_start(queue, exchanges[(i + rank) % 2]));
    for (int i = 0; i < 2; i++)
        assert_ok(omk_exchange_finish(queue, exchanges[i]));
    MPI_Send(&(double){42}, 1, MPI_DOUBLE, rank, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert_true(own == 42);
    assert_holds(a, left);
    assert_holds(b, left + 0.5);
}

TEST(releasing_a_started_exchange_completes_its_messages)
{
    omk_array *sent = marked(OMK_SHAPE(40000), NULL), *received = zeroed_vector(40000);
    omk_exchange *exchange = ring_of(sent, received, NULL);
    assert_ok(omk_exchange_start(queue, exchange));
    if (rank == 0)
        assert_ok(omk_exchange_finish(queue, exchange));
    omk_release(exchange);
    assert_each(received, i, rank == 0 ? INT64_C(1000) * left + i : 0);
}

TEST(a_graph_of_just_a_pack_and_a_send_delivers)
{
    omk_array *every_other = slice(VECTOR(OMK_F64, 1, 0, 2, 0, 3), 0, 0, OMK_END, 2),
              *received = zeroed_vector(3);
    omk_exchange *exchange = keep(ring_of(every_other, received, NULL));
    assert_ok(omk_graph_begin(queue));
    assert_ok(omk_exchange_start(queue, exchange));
    assert_ok(omk_graph_run(queue, end_graph()));
    assert_ok(omk_exchange_finish(queue, exchange));
    assert_holds(received, 1, 2, 3);
}

TEST(a_graph_keeps_its_exchange_and_orders_several_rounds)
{
    enum { ROUNDS = 3, RUNS = 3, COUNT = 3000 };
    omk_array *u = marked(OMK_SHAPE(COUNT), NULL), *ghosts = zeroed_vector(COUNT),
              *interior = zeroed_vector(COUNT);
    omk_kernel *add_one = adding_one();
    omk_exchange *exchange = ring_of(u, ghosts, NULL);
    assert_ok(omk_graph_begin(queue));
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(omk_exchange_start(queue, exchange));
        LAUNCH(add_one, interior, interior);
        assert_ok(omk_exchange_finish(queue, exchange));
        LAUNCH(add_one, ghosts, u);
    }
    omk_release(exchange);
    omk_graph *graph = end_graph();
    assert_each(ghosts, i, 0);
    for (int run = 0; run < RUNS; run++)
        assert_ok(omk_graph_run(queue, graph));
    const int origin = (rank + ROUNDS * RUNS * last) % ranks;
    assert_each(u, i, i + (1000 * origin + ROUNDS * RUNS));
    assert_each(interior, i, ROUNDS * RUNS);
}

TEST(an_exchange_follows_its_banks_directly_and_in_a_graph)
{
    omk_array *sent[] = {VECTOR(OMK_F64, rank), VECTOR(OMK_F64, 10 + rank)};
    omk_array *received[] = {VECTOR(OMK_F64, -1), VECTOR(OMK_F64, -1)};
    omk_array *from = keep(omk_bank_new(2, sent)), *to = keep(omk_bank_new(2, received));
    omk_exchange *exchange = keep(ring_of(from, to, NULL));
    assert_ok(omk_graph_begin(queue));
    run_exchange(exchange);
    omk_graph *graph = end_graph();

    assert_ok(omk_bank_select(from, 1));
    run_exchange(exchange);
    assert_holds(received[0], 10 + left);
    assert_holds(received[1], -1);
    assert_ok(omk_bank_select(to, 1));
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(received[1], 10 + left);
    assert_ok(omk_bank_select(from, 0));
    assert_ok(omk_graph_run(queue, graph));
    assert_holds(received[0], 10 + left);
    assert_holds(received[1], left);
}
