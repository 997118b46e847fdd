/* Measures what the Navier-Stokes example's exchanges cost between two ranks, and prints the scaling model of
 * docs/mpi.md. Only the first table is measured. */
#include <math.h>
#include <omnikern/mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* At order 3, each right-hand side has two exchanges, each of one face of the rank's cube along each axis. */
enum { EXCHANGES = 2, AXES = 3, FACE_POINTS = 16, FIELDS = 5, STAGES = 4 };
enum { SMALL_SIDE = 2, LARGE_SIDE = 16, WEAK_SIDE = 16, STRONG_SIDE = 128 };

/* Assumed, in seconds and bytes a second. */
static const struct {
    double latency, node_bandwidth;
    int ranks_per_node, ranks_per_group;
    double taper; /* divides the bandwidth of a job that spans groups of switches */
} network = {2e-6, 25e9, 64, 1024, 2};

static double bytes_of(double side) { return AXES * side * side * FACE_POINTS * FIELDS * sizeof(double); }

/* ---- Measuring ---- */

/* The median of several samples, each as long as the slower rank takes. */
static double time_graph(omk_queue *queue, omk_graph *graph, int repeats)
{
    enum { SAMPLES = 9 };
    double sorted[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double seconds = -MPI_Wtime();
        for (int i = 0; i < repeats; i++)
            omk_graph_run(queue, graph);
        omk_finish(queue);
        seconds += MPI_Wtime();
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        int at = sample;
        for (; at > 0 && sorted[at - 1] > seconds; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = seconds;
    }
    omk_release(graph);
    return sorted[SAMPLES / 2] / repeats;
}

/* The elements at the low end of an axis of the cube. */
static omk_array *cube_face(omk_array *faces, int64_t side, int axis)
{
    const int64_t strides[AXES] = {1, side, side * side};
    int64_t elements[LARGE_SIDE * LARGE_SIDE];
    for (int64_t i = 0; i < side * side; i++)
        elements[i] = i / side * strides[axis == 2 ? 1 : 2] + i % side * strides[axis == 0 ? 1 : 0];
    return omk_indexed(faces, side * side, 1, elements);
}

/* The seconds of one exchange. */
struct cost {
    double packing, messages;
};

static struct cost measure(omk_device *device, int other, int64_t side)
{
    omk_queue *queue = omk_default_queue(device);
    omk_array *faces =
        omk_array_new(device, OMK_F64, OMK_SHAPE(side * side * side, FACE_POINTS, FIELDS), "layout=tiled");
    omk_neighbour neighbours[AXES];
    omk_array *buffers[AXES][2];
    for (int axis = 0; axis < AXES; axis++) {
        omk_array *ghosts =
            omk_array_new(device, OMK_F64, OMK_SHAPE(side * side, FACE_POINTS, FIELDS), "layout=tiled");
        neighbours[axis] =
            (omk_neighbour){.rank = other, .send = cube_face(faces, side, axis), .receive = ghosts};
        for (int i = 0; i < 2; i++)
            buffers[axis][i] = omk_array_like(ghosts, "layout=dense");
    }
    omk_exchange *exchange = omk_exchange_new(device, MPI_COMM_WORLD, AXES, neighbours, NULL);
    const int repeats = (int)(3200 / side / side) + 20;

    omk_graph_begin(queue);
    for (int axis = 0; axis < AXES; axis++)
        omk_pack(queue, buffers[axis][0], neighbours[axis].send);
    for (int axis = 0; axis < AXES; axis++)
        omk_unpack(queue, neighbours[axis].receive, buffers[axis][1]);
    const double packing = time_graph(queue, omk_graph_end(queue, NULL), repeats);

    omk_graph_begin(queue);
    omk_exchange_start(queue, exchange);
    omk_exchange_finish(queue, exchange);
    const double whole = time_graph(queue, omk_graph_end(queue, NULL), repeats);

    for (int axis = 0; axis < AXES; axis++) {
        omk_release(neighbours[axis].send);
        omk_release(neighbours[axis].receive);
        omk_release(buffers[axis][0]);
        omk_release(buffers[axis][1]);
    }
    omk_release(exchange);
    omk_release(faces);
    return (struct cost){packing, fmax(whole - packing, 0)};
}

/* ---- The model ---- */

struct model {
    double element_seconds;
    struct cost small, large;
};

/* On the line, in bytes, through the two measurements. */
static double exchange_seconds(const struct model *model, double bytes)
{
    const double small = model->small.packing + model->small.messages;
    const double large = model->large.packing + model->large.messages;
    return small +
           (large - small) * (bytes - bytes_of(SMALL_SIDE)) / (bytes_of(LARGE_SIDE) - bytes_of(SMALL_SIDE));
}

/* One right-hand side. Nothing overlaps, and past one node every message crosses the network. */
static double rate_seconds(const struct model *model, int ranks, double side)
{
    const double compute = model->element_seconds * side * side * side, bytes = bytes_of(side);
    if (ranks == 1)
        return compute;
    const double bandwidth = network.node_bandwidth / network.ranks_per_node /
                             (ranks > network.ranks_per_group ? network.taper : 1);
    const double wire = ranks > network.ranks_per_node ? AXES * network.latency + bytes / bandwidth : 0;
    /* An omk_mpi_reduce in each time step is three trees. */
    const double reduction = 3 * ceil(log2(ranks)) * network.latency / STAGES;
    return compute + EXCHANGES * (exchange_seconds(model, bytes) + wire) + reduction;
}

static void print_cost(int side, struct cost cost)
{
    printf("| %d^3 | %.0f | %.1f | %.1f |\n", side, bytes_of(side), 1e6 * cost.packing, 1e6 * cost.messages);
}

static void print_model(const struct model *model)
{
    puts("| Elements a rank | Bytes sent | Pack and unpack, us | Messages, us |\n| --- | --- | --- | --- |");
    print_cost(SMALL_SIDE, model->small);
    print_cost(LARGE_SIDE, model->large);
    printf(
        "\n| Ranks | Model: %d^3 elements a rank, ms | Efficiency | Model: %d^3 in all, ms | Efficiency |\n"
        "| --- | --- | --- | --- | --- |\n",
        WEAK_SIDE, STRONG_SIDE);
    static const int rank_counts[] = {1, 8, 64, 512, 1000, 4096, 10000};
    for (size_t i = 0; i < sizeof rank_counts / sizeof *rank_counts; i++) {
        const int ranks = rank_counts[i];
        const double weak = rate_seconds(model, ranks, WEAK_SIDE);
        const double strong = rate_seconds(model, ranks, STRONG_SIDE / cbrt(ranks));
        printf("| %d | %.1f | %.0f%% | %.1f | %.0f%% |\n", ranks, 1e3 * weak,
               100 * rate_seconds(model, 1, WEAK_SIDE) / weak, 1e3 * strong,
               100 * rate_seconds(model, 1, STRONG_SIDE) / ranks / strong);
    }
}

int main(int count, char **arguments)
{
    int provided, rank, ranks;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    char *end = NULL;
    struct model model = {.element_seconds = count == 3 ? 1e-6 * strtod(arguments[2], &end) : 0};
    if (ranks != 2 || !end || *end || !isfinite(model.element_seconds) || model.element_seconds <= 0) {
        if (rank == 0)
            fputs("usage: mpirun -n 2 scaling DEVICE MICROSECONDS\n"
                  "MICROSECONDS is what one rank takes for one element's right-hand side.\n",
                  stderr);
        MPI_Finalize();
        return 2;
    }
    omk_on_error(omk_exit_on_error, NULL);
    omk_device *device = omk_mpi_open(MPI_COMM_WORLD, arguments[1]);
    model.small = measure(device, 1 - rank, SMALL_SIDE);
    model.large = measure(device, 1 - rank, LARGE_SIDE);
    if (rank == 0)
        print_model(&model);
    omk_release(device);
    MPI_Finalize();
    return 0;
}
