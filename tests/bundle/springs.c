/* A small program with launches, a graph, an operator, an indexed view and a sum, whose results it checks
 * against plain C. It reads springs.c from the current folder. Usage: springs DEVICE [STIFFNESS [POINTS]] */
#include <omnikern.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/material.h"

enum { NODES = 2, MOST_POINTS = 1024 };
static const double step = 0.5, mixing[NODES][NODES] = {{1, 2}, {3, 0}};

static double states[MOST_POINTS][NODES][2];

/* All the numbers are small multiples of a quarter, so no order of the arithmetic changes them. */
static double expected_sum(const struct material *material, int points)
{
    double sum = 0;
    for (int point = 0; point < points; point++)
        for (int row = 0; row < NODES; row++)
            for (int node = 0; node < NODES; node++) {
                const double *x = states[points - 1 - point][node], turn = step * material->stiffness;
                sum += (point + 1) * mixing[row][node] * (x[0] + turn * x[1] + x[1] - turn * x[0]);
            }
    return sum;
}

static omk_status do_nothing(void *user)
{
    (void)user;
    return OMK_OK;
}

static void *kept[32];
static int kept_count;
static void *keep(void *handle) { return kept[kept_count++] = handle; }

static double computed_sum(omk_device *device, const struct material *material, int points)
{
    static int64_t backwards[MOST_POINTS];
    for (int point = 0; point < points; point++)
        backwards[point] = points - 1 - point;
    omk_queue *queue = omk_default_queue(device);
    omk_array *x = keep(omk_array_new(device, OMK_F64, OMK_SHAPE(points, NODES, 2), "layout=tiled"));
    omk_array *f = keep(omk_array_like(x, "temporary")), *turned = keep(omk_array_like(x, "temporary"));
    omk_array *mixed = keep(omk_array_like(x, NULL));
    omk_write(queue, x, states, (size_t)points * sizeof *states);

    omk_graph_begin(queue);
    omk_launch(queue, keep(omk_kernel_from_file("springs.c", "force", NULL)),
               OMK_ARGS(omk_bytes(material, sizeof *material), x, f));
    omk_launch(queue, keep(omk_kernel_from_file("springs.c", "push", NULL)), OMK_ARGS(f, step, x));
    omk_copy(queue, turned, keep(omk_indexed(x, points, 1, backwards)));
    omk_multiply(queue, keep(omk_operator_new(NODES, NODES, mixing[0], NULL)), 1, 1, turned, 0, mixed);
    omk_call(queue, do_nothing, NULL, OMK_ARGS(mixed));
    omk_discard(queue, x);
    omk_graph_run(queue, keep(omk_graph_end(queue, NULL)));

    omk_launch(queue, keep(omk_kernel_from_expression("x, i", "x * (i + 1)", NULL)),
               OMK_ARGS(mixed, omk_index(0), mixed));
    double sum = 0;
    omk_read(queue, keep(omk_reduce(queue, OMK_SUM, mixed, OMK_ALL_AXES)), &sum, sizeof sum);
    return sum;
}

int main(int argc, char **argv)
{
    omk_on_error(omk_exit_on_error, NULL);
    const struct material material = {.stiffness = argc > 2 ? strtod(argv[2], NULL) : 3};
    const int points = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 100;
    for (int point = 0; point < points; point++)
        for (int at = 0; at < NODES * 2; at++)
            states[point][at / 2][at % 2] = (point * 7 + at * 3) % 11;

    const double sum = computed_sum(keep(omk_open(argc > 1 ? argv[1] : NULL)), &material, points);
    while (kept_count > 0)
        omk_release(kept[--kept_count]);
    printf("%.2f, and plain C gives %.2f\n", sum, expected_sum(&material, points));
    return sum == expected_sum(&material, points) ? EXIT_SUCCESS : EXIT_FAILURE;
}
