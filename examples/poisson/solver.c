#include "solver.h"

#include <math.h>

#include "support.h"

enum { ITERATIONS_BETWEEN_CHECKS = 10 };

static omk_kernel *expression(const char *parameters, const char *text)
{
    return keep(omk_kernel_from_expression(parameters, text, NULL));
}

static omk_array *new_scalar(omk_queue *queue)
{
    return keep(omk_array_new(omk_queue_device(queue), OMK_F64, 0, NULL, NULL));
}

static double read_scalar(omk_queue *queue, omk_array *scalar)
{
    double value;
    omk_read(queue, scalar, &value, sizeof value);
    return value;
}

void record_operator(const struct solver *s, omk_array *in, omk_array *out)
{
    const struct space *space = &s->space;
    omk_fill(space->queue, out, omk_real(0));
    omk_array *flux = gradient(space, evaluate(space, in));
    omk_launch(space->queue, s->diffuse, OMK_ARGS(flux, s->metric, flux));
    evaluate_transposed(space, gradient_transposed(space, flux), out);
}

/* The scalars are arrays of rank 0, so they stay on the device. Those of an exact solution are 0. */
static void record_iteration(const struct solver *s)
{
    omk_queue *queue = s->space.queue;
    omk_array *u = s->solution, *r = s->residual, *p = s->direction, *ap = new_vector(&s->space);
    omk_array *curvature = new_scalar(queue), *norm = new_scalar(queue), *step = new_scalar(queue);
    omk_kernel *ratio = expression("a, b", "where(b > 0, a / b, 0)");
    omk_kernel *add = expression("x, a, y", "x + a * y"), *subtract = expression("x, a, y", "x - a * y");

    record_operator(s, p, ap);
    zero_boundary(&s->space, ap);
    omk_dot_into(queue, p, ap, OMK_ALL_AXES, curvature);
    omk_launch(queue, ratio, OMK_ARGS(s->norm, curvature, step));
    omk_launch(queue, add, OMK_ARGS(u, step, p, u));
    omk_launch(queue, subtract, OMK_ARGS(r, step, ap, r));
    omk_dot_into(queue, r, r, OMK_ALL_AXES, norm);
    omk_launch(queue, ratio, OMK_ARGS(norm, s->norm, step));
    omk_launch(queue, add, OMK_ARGS(r, step, p, p));
    omk_copy(queue, s->norm, norm);
}

/* Works out the geometry at each point, and the first residual. */
static void record_start(const struct solver *s)
{
    const struct space *space = &s->space;
    omk_queue *queue = space->queue;
    omk_kernel *prepare = keep(omk_kernel_from_qfunction(
        PHYSICS_FILE, "prepare", OMK_SHAPE(1, 1, 1, 3, 3, 3, 1), OMK_SHAPE(6, 1, 1, 1), NULL));
    omk_array *x[3], *dx[3], *load = new_field(space, 1, "layout=tiled,temporary");
    for (int axis = 0; axis < 3; axis++) {
        x[axis] = evaluate(space, space->position[axis]);
        dx[axis] = gradient(space, x[axis]);
    }
    omk_launch(queue, prepare,
               OMK_ARGS(x[0], x[1], x[2], dx[0], dx[1], dx[2], space->weights, s->metric, s->volume, s->exact,
                        load));
    evaluate_transposed(space, load, s->residual);
    zero_boundary(space, s->residual);
    omk_copy(queue, s->direction, s->residual);
    omk_dot_into(queue, s->residual, s->residual, OMK_ALL_AXES, s->norm);
}

static void end_and_run(omk_queue *queue)
{
    omk_graph *graph = omk_graph_end(queue, NULL);
    omk_graph_run(queue, graph);
    omk_release(graph);
}

struct solver solver_new(omk_device *device, int order, int size)
{
    const struct space space = space_new(device, order, size);
    omk_queue *queue = space.queue;
    struct solver s = {.space = space,
                       .diffuse = keep(omk_kernel_from_qfunction(PHYSICS_FILE, "diffuse", OMK_SHAPE(3, 6),
                                                                 OMK_SHAPE(3), NULL)),
                       .metric = new_field(&space, 6, "layout=tiled"),
                       .volume = new_field(&space, 1, "layout=tiled"),
                       .exact = new_field(&space, 1, "layout=tiled"),
                       .solution = new_vector(&space),
                       .residual = new_vector(&space),
                       .direction = new_vector(&space),
                       .norm = new_scalar(queue)};

    omk_graph_begin(queue);
    record_start(&s);
    end_and_run(queue);

    omk_graph_begin(queue);
    record_iteration(&s);
    s.iteration = keep(omk_graph_end(queue, NULL));
    return s;
}

/* Reading the norm waits for the device, so it is done seldom. */
int solve(const struct solver *s, double tolerance)
{
    omk_queue *queue = s->space.queue;
    const double goal = tolerance * tolerance * read_scalar(queue, s->norm);
    int iterations = 0;
    for (; read_scalar(queue, s->norm) > goal; iterations += ITERATIONS_BETWEEN_CHECKS)
        for (int i = 0; i < ITERATIONS_BETWEEN_CHECKS; i++)
            omk_graph_run(queue, s->iteration);
    return iterations;
}

double solution_error(const struct solver *s)
{
    omk_queue *queue = s->space.queue;
    omk_array *sum = new_scalar(queue);
    omk_graph_begin(queue);
    omk_launch(queue, expression("u, exact, volume", "(u - exact)**2 * volume"),
               OMK_ARGS(evaluate(&s->space, s->solution), s->exact, s->volume, omk_combine(OMK_SUM, sum)));
    end_and_run(queue);
    return sqrt(read_scalar(queue, sum));
}
