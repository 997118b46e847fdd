/* The solver of examples/poisson against exact solutions. Usage: test_poisson DEVICE-SPEC ORDER */
#include "solver.h"
#include "support.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static omk_device *device;
static int order;

static void stop(struct solver *solver)
{
    space_free(&solver->space);
    release_kept();
}

static double error_for(int size)
{
    struct solver solver = solver_new(device, order, size);
    solve(&solver, 1e-12);
    const double error = solution_error(&solver);
    stop(&solver);
    return error;
}

/* Neither mesh fills its last tile of elements. */
static void error_shrinks_at_one_more_than_the_order(void **state)
{
    (void)state;
    const double coarse = error_for(6), fine = error_for(9), rate = log(coarse / fine) / log(9.0 / 6);
    print_message("errors %.3e and %.3e, rate %.2f\n", coarse, fine, rate);
    if (!(fabs(rate - (order + 1)) < 0.1))
        fail_msg("the rate is %g, not about %d", rate, order + 1);
}

/* Coordinates are functions of the space. Over the cube, the products of their gradients are 1 or 0. */
static void coordinates_have_the_energy_of_unit_slopes(void **state)
{
    (void)state;
    struct solver solver = solver_new(device, order, 3);
    const struct space *space = &solver.space;
    omk_array *out = new_vector(space);
    omk_graph_begin(space->queue);
    record_operator(&solver, space->position[0], out);
    omk_graph_run(space->queue, keep(omk_graph_end(space->queue, NULL)));
    for (int axis = 0; axis < 3; axis++) {
        double product;
        omk_read(space->queue, keep(omk_dot(space->queue, space->position[axis], out, OMK_ALL_AXES)),
                 &product, sizeof product);
        if (!(fabs(product - (axis == 0)) < 1e-11))
            fail_msg("the product with coordinate %d is %.15g", axis, product);
    }
    stop(&solver);
}

int main(int argc, char **argv)
{
    order = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (order < 1 || order > MAX_ORDER) {
        fputs("usage: test_poisson DEVICE-SPEC ORDER\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(error_shrinks_at_one_more_than_the_order),
        cmocka_unit_test(coordinates_have_the_energy_of_unit_slopes),
    };
    omk_on_error(omk_exit_on_error, NULL);
    device = omk_open(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    omk_release(device);
    return failures;
}
