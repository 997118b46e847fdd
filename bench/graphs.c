/* Each problem turns operand 0 into operand 1 by a list of nodes, which can be cut into shorter graphs. */
#include "graphs.h"

#include "failure.h"
#include "sources.h"

#include <math.h>
#include <stdlib.h>

enum { IN, OUT, TEMPORARIES = 4, SHORT_GRAPH = 100 };
enum { LINE = 4, NODES = LINE * LINE * LINE, FACE_POINTS = 6 * LINE * LINE, VARIABLES = 5 };
enum { WIDTH = 4, STEP_NODES = 5 };

enum manner { REPLAYED, UNFUSED, LAUNCHED, PLANNED_WHOLE, PLANNED_SHORT };

struct work {
    const struct recipe *recipe;
    enum manner manner;
    int nodes;
    omk_queue *queue;
    omk_array *arrays[MAX_OPERANDS], *temporaries[TEMPORARIES];
    omk_array *reversed[TEMPORARIES + 2]; /* views of the temporaries, then of the two operands */
    omk_kernel *kernels[2];
    omk_operator *matrix;
    omk_graph *graph;
    double time_step;
};

struct recipe {
    const char *functions[2];
    int nodes;                          /* 0 for as many as there are points */
    void (*furnish)(struct work *work); /* optional: makes what only this problem needs */
    /* Node `node` of a graph that has those from `first` to `end`. */
    omk_status (*issue)(struct work *work, int node, int first, int end);
    bool reverses;
};

static int count_nodes(const struct workload *workload)
{
    const int nodes = workload->problem->recipe->nodes;
    return nodes > 0 ? nodes : (int)workload->points;
}

/* ---- Chains, and slices of one array ---- */

static double share_of(int node) { return 0.5 + 0.1 * (node % 5); }

/* A node that reads its input backwards needs other points' results, and so cannot merge. */
static omk_status issue_link(struct work *work, int node, int first, int end)
{
    const int operand = first == 0 ? IN : OUT, before = (node + TEMPORARIES - 1) % TEMPORARIES;
    omk_array *in = work->recipe->reverses ? work->reversed[node == first ? TEMPORARIES + operand : before]
                    : node == first        ? work->arrays[operand]
                                           : work->temporaries[before];
    omk_array *out = node == end - 1 ? work->arrays[OUT] : work->temporaries[node % TEMPORARIES];
    return omk_launch(work->queue, work->kernels[0], OMK_ARGS(in, share_of(node), out));
}

/* An even number of reversals leaves the order as it was. */
static void solve_chain(const struct workload *workload, void *output)
{
    const int nodes = count_nodes(workload);
    for (int64_t i = 0; i < workload->points; i++) {
        double x = ((const double *)workload->dense.array[IN])[i];
        for (int node = 0; node < nodes; node++)
            x = share_of(node) * x + 0.25;
        ((double *)output)[i] = x;
    }
}

static omk_status issue_slice(struct work *work, int node, int first, int end)
{
    (void)first, (void)end;
    omk_array *in = omk_select(work->arrays[IN], 0, node), *out = omk_select(work->arrays[OUT], 0, node);
    const omk_status status = omk_launch(work->queue, work->kernels[0], OMK_ARGS(in, share_of(node), out));
    omk_release(in);
    omk_release(out);
    return status;
}

static void solve_slices(const struct workload *workload, void *output)
{
    const double *x = workload->dense.array[IN];
    for (int64_t i = 0; i < workload->points * WIDTH; i++)
        ((double *)output)[i] = share_of((int)(i / WIDTH)) * x[i] + 0.25;
}

/* ---- A solver's step, repeated ---- */

static const double rotation[WIDTH][WIDTH] = {{0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {0.5, 0, 0, 0.5}};
static const double time_step = 0.125;

static void furnish_solver(struct work *work)
{
    work->matrix = omk_operator_new(WIDTH, WIDTH, rotation[0], "provider=sparse");
    work->arrays[OUT + 1] = omk_array_new(omk_queue_device(work->queue), OMK_F64, 0, NULL, NULL);
    work->time_step = time_step;
}

static omk_status issue_stage(struct work *work, int node, int first, int end)
{
    (void)first, (void)end;
    omk_array *state = work->arrays[node < STEP_NODES ? IN : OUT], *const *t = work->temporaries;
    switch (node % STEP_NODES) {
    case 0:
        return omk_launch(work->queue, work->kernels[0], OMK_ARGS(state, 0.5, t[0]));
    case 1:
        return omk_multiply(work->queue, work->matrix, 1, 1, t[0], 0, t[1]);
    case 2:
        return omk_launch(work->queue, work->kernels[0], OMK_ARGS(work->reversed[1], -0.5, t[2]));
    case 3:
        return omk_axpby(work->queue, work->arrays[OUT],
                         OMK_ARGS(1, state, omk_variable(&work->time_step), t[2]));
    default:
        return omk_reduce_into(work->queue, OMK_MAX, work->arrays[OUT], OMK_ALL_AXES, work->arrays[OUT + 1]);
    }
}

/* A row and its mirror image need only each other. */
static void solve_solver(const struct workload *workload, void *output)
{
    const double(*in)[WIDTH] = workload->dense.array[IN];
    for (int64_t row = 0; row < workload->points; row++) {
        double u[2][WIDTH], rates[2][WIDTH];
        for (int i = 0; i < 2 * WIDTH; i++)
            u[i / WIDTH][i % WIDTH] = in[i < WIDTH ? row : workload->points - 1 - row][i % WIDTH];
        for (int step = count_nodes(workload) / STEP_NODES; step > 0; step--) {
            for (int i = 0; i < 2 * WIDTH; i++) {
                double sum = 0;
                for (int k = 0; k < WIDTH; k++)
                    sum += rotation[i % WIDTH][k] * (0.5 * u[1 - i / WIDTH][k] + 0.25);
                rates[i / WIDTH][i % WIDTH] = -0.5 * sum + 0.25;
            }
            for (int i = 0; i < 2 * WIDTH; i++)
                u[i / WIDTH][i % WIDTH] += time_step * rates[i / WIDTH][i % WIDTH];
        }
        for (int i = 0; i < WIDTH; i++)
            ((double *)output)[row * WIDTH + i] = u[0][i];
    }
}

/* ---- Hexahedra of order 3: from the Gauss points inside to those on the faces ---- */

static double lagrange(int point, double x)
{
    const double inner = sqrt((3 - 2 * sqrt(1.2)) / 7), outer = sqrt((3 + 2 * sqrt(1.2)) / 7);
    const double points[LINE] = {-outer, -inner, inner, outer};
    double value = 1;
    for (int other = 0; other < LINE; other++)
        value *= other == point ? 1 : (x - points[other]) / (points[point] - points[other]);
    return value;
}

/* The matrix starts as zeros. */
static void fill_interpolation(double matrix[FACE_POINTS][NODES])
{
    static const int strides[] = {LINE * LINE, LINE, 1};
    for (int row = 0; row < FACE_POINTS; row++) {
        const int face = row / (LINE * LINE), axis = face / 2;
        const int start = row / LINE % LINE * strides[(axis + 1) % 3] + row % LINE * strides[(axis + 2) % 3];
        for (int point = 0; point < LINE; point++)
            matrix[row][start + point * strides[axis]] = lagrange(point, face % 2 ? 1 : -1);
    }
}

static void furnish_elements(struct work *work)
{
    double matrix[FACE_POINTS][NODES] = {{0}};
    fill_interpolation(matrix);
    work->matrix = omk_operator_new(FACE_POINTS, NODES, matrix[0], NULL);
    omk_release(work->temporaries[0]);
    work->temporaries[0] = omk_array_like(work->arrays[IN], "temporary");
}

static omk_status issue_on_elements(struct work *work, int node, int first, int end)
{
    (void)first, (void)end;
    omk_array *const *t = work->temporaries;
    return node == 0   ? omk_launch(work->queue, work->kernels[0], OMK_ARGS(work->arrays[IN], t[0]))
           : node == 1 ? omk_multiply(work->queue, work->matrix, 1, 1, t[0], 0, t[1])
                       : omk_launch(work->queue, work->kernels[1], OMK_ARGS(t[1], work->arrays[OUT]));
}

static void solve_face_point(const double weights[NODES], const double (*u)[VARIABLES],
                             double flux[VARIABLES])
{
    double density = 0, velocity[3] = {0}, pressure = 0, speed_squared = 0;
    for (int n = 0; n < NODES; n++) {
        if (weights[n] == 0)
            continue;
        density += weights[n] * u[n][0];
        pressure += weights[n] * 0.4 * u[n][4];
        for (int i = 0; i < 3; i++) {
            velocity[i] += weights[n] * u[n][1 + i] / u[n][0];
            pressure -= weights[n] * 0.2 * u[n][1 + i] * u[n][1 + i] / u[n][0];
        }
    }
    flux[0] = density * velocity[0];
    for (int i = 0; i < 3; i++) {
        flux[1 + i] = flux[0] * velocity[i] + (i == 0 ? pressure : 0);
        speed_squared += velocity[i] * velocity[i];
    }
    flux[4] = velocity[0] * (3.5 * pressure + 0.5 * density * speed_squared);
}

static void solve_elements(const struct workload *workload, void *output)
{
    double matrix[FACE_POINTS][NODES] = {{0}};
    const double(*u)[NODES][VARIABLES] = workload->dense.array[IN];
    double(*fluxes)[FACE_POINTS][VARIABLES] = output;
    fill_interpolation(matrix);
    for (int64_t element = 0; element < workload->points; element++)
        for (int row = 0; row < FACE_POINTS; row++)
            solve_face_point(matrix[row], u[element], fluxes[element][row]);
}

/* ---- The ways to run them ---- */

static omk_status issue(struct work *work, int first, int end)
{
    omk_status status = OMK_OK;
    for (int node = first; node < end && status == OMK_OK; node++)
        status = work->recipe->issue(work, node, first, end);
    return status;
}

/* A failure while it records fails its end. */
static omk_graph *record(struct work *work, int first, int end)
{
    if (omk_graph_begin(work->queue) != OMK_OK)
        return NULL;
    (void)issue(work, first, end);
    return omk_graph_end(work->queue, work->manner == UNFUSED ? "fuse=off" : NULL);
}

static int length_of(const struct work *work)
{
    return work->manner == PLANNED_SHORT ? SHORT_GRAPH : work->nodes;
}

static omk_status plan(struct work *work)
{
    omk_graph *graph = record(work, 0, length_of(work));
    omk_release(graph);
    return graph ? OMK_OK : omk_last_status();
}

/* Graphs of that length, one after another, must give the whole result. */
static omk_status plan_and_run_all(struct work *work)
{
    omk_status status = OMK_OK;
    for (int first = 0; first < work->nodes && status == OMK_OK; first += length_of(work)) {
        omk_graph *graph = record(work, first, first + length_of(work));
        status = omk_graph_run(work->queue, graph);
        omk_release(graph);
    }
    return status;
}

static bool run(void *state, int64_t repeats)
{
    struct work *work = state;
    omk_status status = OMK_OK;
    for (int64_t i = 0; i < repeats && status == OMK_OK; i++)
        status = work->graph                ? omk_graph_run(work->queue, work->graph)
                 : work->manner == LAUNCHED ? issue(work, 0, work->nodes)
                                            : plan(work);
    return (status == OMK_OK && omk_finish(work->queue) == OMK_OK) || FAIL_IN_LIBRARY();
}

static void release(void *state)
{
    struct work *work = state;
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        omk_release(work->arrays[i]);
    for (size_t i = 0; i < TEMPORARIES; i++)
        omk_release(work->temporaries[i]);
    for (size_t i = 0; i < TEMPORARIES + 2; i++)
        omk_release(work->reversed[i]);
    omk_release(work->kernels[0]);
    omk_release(work->kernels[1]);
    omk_release(work->matrix);
    omk_release(work->graph);
    free(work);
}

/* What cannot be made is NULL, which fails its first use with the cause. */
static bool furnish(struct work *work, const struct workload *workload, enum layout layout)
{
    char *source = source_with_headers("stages.c", PASTE_QUOTED);
    if (!source)
        return false;
    for (size_t i = 0; i < COUNT(work->recipe->functions) && work->recipe->functions[i]; i++)
        work->kernels[i] = omk_kernel_from_source(source, work->recipe->functions[i], NULL);
    free(source);
    for (int i = IN; i <= OUT; i++) {
        work->arrays[i] = launcher_array(workload, i, work->queue, layout);
        work->reversed[TEMPORARIES + i] = omk_slice(work->arrays[i], 0, -1, OMK_END, -1);
    }
    for (int i = 0; i < TEMPORARIES; i++) {
        work->temporaries[i] = omk_array_like(work->arrays[OUT], "temporary");
        work->reversed[i] = omk_slice(work->temporaries[i], 0, -1, OMK_END, -1);
    }
    if (work->recipe->furnish)
        work->recipe->furnish(work);
    return true;
}

static bool prepare(const struct workload *workload, omk_device *device, enum layout layout,
                    enum manner manner, struct contender *contender)
{
    struct work *work = malloc(sizeof *work);
    if (!work)
        return FAIL("out of memory");
    *work = (struct work){workload->problem->recipe, manner, count_nodes(workload),
                          .queue = omk_default_queue(device)};
    *contender = (struct contender){.run = run, .release = release, .state = work};
    contender->parts = work->nodes / length_of(work);
    workload_clear_outputs(workload);
    if (!furnish(work, workload, layout))
        return false;
    if ((manner <= UNFUSED && !(work->graph = record(work, 0, work->nodes))) ||
        (manner >= PLANNED_WHOLE && plan_and_run_all(work) != OMK_OK))
        return FAIL_IN_LIBRARY();
    return (manner >= PLANNED_WHOLE || run(work, 1)) &&
           launcher_read_outputs(workload, work->queue, work->arrays) &&
           workload_agrees(workload, "omnikern");
}

bool graph_prepare(const struct workload *workload, omk_device *device, enum layout layout,
                   struct contender *contender)
{
    return prepare(workload, device, layout, workload->problem->recipe->nodes > 0 ? REPLAYED : PLANNED_WHOLE,
                   contender);
}

static bool prepare_unfused(const struct workload *workload, const struct setting *setting,
                            struct contender *contender)
{
    const enum layout layout = workload->problem == &element_problem ? LAYOUT_TILED : LAYOUT_DENSE;
    return prepare(workload, setting->device, layout, UNFUSED, contender);
}

static bool prepare_launches(const struct workload *workload, const struct setting *setting,
                             struct contender *contender)
{
    return prepare(workload, setting->device, LAYOUT_DENSE, LAUNCHED, contender);
}

static bool prepare_short_graphs(const struct workload *workload, const struct setting *setting,
                                 struct contender *contender)
{
    return prepare(workload, setting->device, LAYOUT_DENSE, PLANNED_SHORT, contender);
}

/* clang-format off */
const struct rival
    unfused_rival = {"off", "the same graph with fuse=off; a point of graph_elements is an element", MEASURE_SPEEDUP,
                     .prepare = prepare_unfused},
    launches_rival = {"calls", "the graph's 20 launches of 8 points, called one by one", MEASURE_SPEEDUP,
                      .prepare = prepare_launches},
    short_graphs_rival = {"100", "recording and planning the first 100 nodes alone; a point is a node; at most 3 pairs",
                          MEASURE_SPEEDUP, .prepare = prepare_short_graphs};

#define PROBLEM(title, solution, components, ...) \
    .name = (title), .type = OMK_F64, .solve = (solution), .recipe = &(const struct recipe){{"relax"}, __VA_ARGS__}, \
    .operands = {INPUT(components, 0, {1, 2}), OUTPUT(components, 0)}

#define PLANNING .quick_size = 2 * SHORT_GRAPH, .most_pairs = 3

const struct problem
    chain_problem = {PROBLEM("chain", solve_chain, 0, .nodes = 5, .issue = issue_link), .operations = 10},
    tiny_problems[2] = {{PROBLEM("merged", solve_chain, 0, .nodes = 20, .issue = issue_link)},
                        {PROBLEM("apart", solve_chain, 0, .nodes = 20, .issue = issue_link, .reverses = true)}},
    planning_problems[3] = {
        {PROBLEM("chain", solve_chain, 0, .issue = issue_link), PLANNING},
        {PROBLEM("slices", solve_slices, WIDTH, .issue = issue_slice), PLANNING},
        {PROBLEM("solver", solve_solver, WIDTH, .issue = issue_stage, .furnish = furnish_solver), PLANNING}},
    element_problem = {
        .name = "elements", .type = OMK_F64, .solve = solve_elements, .quick_size = 100,
        .operands = {INPUT(NODES, VARIABLES, {0.8, 1.2}), OUTPUT(FACE_POINTS, VARIABLES)},
        .recipe = &(const struct recipe){{"to_primitive", "flux_along_x"}, 3, furnish_elements, .issue = issue_on_elements}};
/* clang-format on */
