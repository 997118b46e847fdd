/* The Euler solver of examples/euler against exact solutions. Usage: test_euler DEVICE-SPEC */
#include "sod.h"
#include "solver.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define assert_below(value, limit)                                    \
    do {                                                              \
        if (!((value) < (limit)))                                     \
            fail_msg("%s is %g, not below %g", #value, value, limit); \
    } while (0)

enum { DENSITY, X, Y, PRESSURE, MAX_CELLS = 128 * 128 };

static omk_device *device;

/* Cells in rows, with x fastest. */
struct flow {
    int extent[2];
    double cell_width;
    double cells[MAX_CELLS][EULER_FIELDS];
};

static int cell_count(const struct flow *flow) { return flow->extent[0] * flow->extent[1]; }

static double centre(const struct flow *flow, int cell, int axis)
{
    const int index = axis == 0 ? cell % flow->extent[0] : cell / flow->extent[0];
    return (index + 0.5) * flow->cell_width;
}

static int64_t advance(struct flow *flow, double duration)
{
    omk_queue *queue = omk_default_queue(device);
    const size_t size = cell_count(flow) * sizeof *flow->cells;
    struct euler *solver = euler_new(device, flow->extent[0], flow->extent[1], flow->cell_width);
    assert_non_null(solver);
    omk_write(queue, euler_state(solver), flow->cells, size);
    const int64_t steps = euler_advance(solver, duration);
    omk_read(queue, euler_state(solver), flow->cells, size);
    euler_free(solver);
    return steps;
}

static void exact_solution_has_the_published_middle_states(void **state)
{
    (void)state;
    const struct gas expanded = sod_solution(0.5), shocked = sod_solution(1.5);
    assert_below(fabs(shocked.pressure - 0.30313), 1e-5);
    assert_below(fabs(shocked.velocity - 0.92745), 1e-5);
    assert_below(fabs(shocked.density - 0.26557), 1e-5);
    assert_below(fabs(expanded.density - 0.42632), 1e-5);
}

/* The grid is periodic, so it holds the unit tube and its mirror image, which runs the other way. The whole
 * may drift along the axis; `x` is measured in the frame that drifts with it. */
static void set_tubes(double cell[EULER_FIELDS], int axis, double x, double time, double drift)
{
    const double from_seam = remainder(x, 2);
    const struct gas gas = sod_solution((fabs(from_seam) - 0.5) / time);
    cell[DENSITY] = gas.density;
    cell[X + axis] = drift + (from_seam < 0 ? -gas.velocity : gas.velocity);
    cell[Y - axis] = 0.25;
    cell[PRESSURE] = gas.pressure;
}

/* The largest of the fields' mean errors at t = 0.2. */
static double shock_tube_error(int axis, int cells_per_tube, double drift)
{
    const double time = 0.2;
    struct flow flow = {.extent = {3, 3}, .cell_width = 1.0 / cells_per_tube};
    flow.extent[axis] = 2 * cells_per_tube;
    for (int i = 0; i < cell_count(&flow); i++)
        set_tubes(flow.cells[i], axis, centre(&flow, i, axis), 0, drift);
    assert_true(advance(&flow, time) > 0);

    double errors[EULER_FIELDS] = {0}, exact[EULER_FIELDS];
    for (int i = 0; i < cell_count(&flow); i++) {
        set_tubes(exact, axis, centre(&flow, i, axis) - drift * time, time, drift);
        for (int k = 0; k < EULER_FIELDS; k++)
            errors[k] += fabs(flow.cells[i][k] - exact[k]) / cell_count(&flow);
        assert_true(flow.cells[i][DENSITY] > 0.124 && flow.cells[i][DENSITY] < 1.001);
    }
    return fmax(fmax(errors[DENSITY], errors[PRESSURE]), fmax(errors[X], errors[Y]));
}

static void sod_tube_converges_to_the_exact_solution_along_both_axes(void **state)
{
    (void)state;
    for (int axis = 0; axis < 2; axis++) {
        const double coarse = shock_tube_error(axis, 100, 0), fine = shock_tube_error(axis, 400, 0);
        assert_below(fine, 3e-3);
        assert_below(fine, coarse / 3);
    }
}

static void sod_tube_is_right_in_a_supersonic_stream(void **state)
{
    (void)state;
    assert_below(shock_tube_error(0, 400, 3), 5e-3);
    assert_below(shock_tube_error(1, 400, -3), 5e-3);
}

/* A density wave at uniform pressure moves with the gas, here at velocity (1, -1). */
static double wave_density(const struct flow *flow, int cell, double time)
{
    return 1 + sin(2 * M_PI * (centre(flow, cell, 0) - centre(flow, cell, 1) - 2 * time)) / 5;
}

static double smooth_wave_error(int size)
{
    const double time = 0.125;
    struct flow flow = {.extent = {size, size}, .cell_width = 1.0 / size};
    for (int i = 0; i < cell_count(&flow); i++) {
        double *cell = flow.cells[i];
        cell[DENSITY] = wave_density(&flow, i, 0);
        cell[X] = cell[PRESSURE] = 1;
        cell[Y] = -1;
    }
    assert_true(advance(&flow, time) > 0);

    double error = 0;
    for (int i = 0; i < cell_count(&flow); i++)
        error += fabs(flow.cells[i][DENSITY] - wave_density(&flow, i, time));
    return error / cell_count(&flow);
}

static void smooth_wave_converges_at_second_order(void **state)
{
    (void)state;
    const double order = log2(smooth_wave_error(64) / smooth_wave_error(128));
    assert_below(fabs(order - 2), 0.3);
}

static void mean_conserved(const struct flow *flow, double mean[EULER_FIELDS])
{
    for (int i = 0; i < cell_count(flow); i++) {
        const double *w = flow->cells[i], mass = w[DENSITY] / cell_count(flow);
        mean[0] += mass;
        mean[1] += mass * w[X];
        mean[2] += mass * w[Y];
        mean[3] += mass * (w[PRESSURE] / w[DENSITY] / (EULER_GAMMA - 1) + (w[X] * w[X] + w[Y] * w[Y]) / 2);
    }
}

static void rough_flow_conserves_mass_momentum_and_energy(void **state)
{
    (void)state;
    struct flow flow = {.extent = {53, 37}, .cell_width = 0.02};
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < cell_count(&flow); i++)
        for (int k = 0; k < EULER_FIELDS; k++)
            flow.cells[i][k] = erand48(seed) + (k == X || k == Y ? -0.4 : 0.5);

    double before[EULER_FIELDS] = {0}, after[EULER_FIELDS] = {0};
    mean_conserved(&flow, before);
    assert_true(advance(&flow, 1) > 100);
    mean_conserved(&flow, after);
    for (int k = 0; k < EULER_FIELDS; k++)
        assert_below(fabs(after[k] - before[k]), 1e-12);
}

/* Sound has speed 1 in this gas, so signals along the two axes add up to 3 + 1 and 5 + 1. */
static struct flow uniform_stream(void)
{
    struct flow flow = {.extent = {37, 21}, .cell_width = 0.125};
    for (int i = 0; i < cell_count(&flow); i++)
        memcpy(flow.cells[i], (double[]){EULER_GAMMA, 3, -5, 1}, sizeof flow.cells[i]);
    return flow;
}

static void step_is_as_long_as_the_courant_number_allows(void **state)
{
    (void)state;
    const double step = 0.8 * 0.125 / 10;
    struct flow flow = uniform_stream();
    assert_int_equal(advance(&flow, 30.5 * step), 31);
}

/* In one hot cell sound has speed 46, which makes the first step ten times shorter. It soon cools. */
static void step_follows_a_single_hot_cell_as_it_cools(void **state)
{
    (void)state;
    const double first_step = 0.8 * 0.125 / 100;
    struct flow hot = uniform_stream(), flow;
    hot.cells[cell_count(&hot) - 1][PRESSURE] = 46 * 46;
    flow = hot;
    assert_int_equal(advance(&flow, 0.99 * first_step), 1);
    flow = hot;
    assert_int_equal(advance(&flow, 1.01 * first_step), 2);
    flow = hot;
    assert_in_range(advance(&flow, 200 * first_step), 21, 150);
}

static void negative_pressure_is_reported(void **state)
{
    (void)state;
    struct flow flow = {{2, 2}, 0.5, {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, -1}, {1, 0, 0, 1}}};
    assert_int_equal(advance(&flow, 1), -1);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fputs("usage: test_euler DEVICE-SPEC [TEST-NAME-PATTERN]\n", stderr);
        return 2;
    }
    if (argc == 3)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_solution_has_the_published_middle_states),
        cmocka_unit_test(sod_tube_converges_to_the_exact_solution_along_both_axes),
        cmocka_unit_test(sod_tube_is_right_in_a_supersonic_stream),
        cmocka_unit_test(smooth_wave_converges_at_second_order),
        cmocka_unit_test(rough_flow_conserves_mass_momentum_and_energy),
        cmocka_unit_test(step_is_as_long_as_the_courant_number_allows),
        cmocka_unit_test(step_follows_a_single_hot_cell_as_it_cools),
        cmocka_unit_test(negative_pressure_is_reported),
    };
    omk_on_error(omk_exit_on_error, NULL);
    device = omk_open(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    omk_release(device);
    return failures;
}
