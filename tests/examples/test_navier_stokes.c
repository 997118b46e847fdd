/* The solver of examples/navier-stokes against exact solutions. Usage: test_navier_stokes DEVICE-SPEC */
#include "solver.h"
#include "support.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define assert_below(value, limit)                                              \
    do {                                                                        \
        if (!((value) < (limit)))                                               \
            fail_msg("%s is %g, not below %g", #value, value, (double)(limit)); \
    } while (0)

enum { DENSITY, VELOCITY, TEMPERATURE = 4, ENERGY = 4 };
typedef void field_function(const double x[3], double u[FIELDS]);

static const double heat_ratio = 1.4, viscosity = 0.05, prandtl = 0.71;
static omk_device *device;

static struct solver *start(int order, int size, const char *graph_options, field_function *field)
{
    struct solver *solver =
        solver_new(device, &(struct problem){order, size, heat_ratio, viscosity, prandtl, graph_options});
    solver_set(solver, solver->state, field);
    return solver;
}

/* Frees the solver, and returns its state. */
static double *stop(struct solver *solver)
{
    double *state = solver_get(solver, solver->state);
    solver_free(solver);
    release_kept();
    return state;
}

static void advance(struct solver *solver, double duration, int steps)
{
    for (int step = 0; step < steps; step++)
        solver_step(solver, duration / steps);
}

/* The root mean square of the difference between two states. */
static double distance(const double *a, const double *b, int order, int size)
{
    const double count = FIELDS * pow((order + 1) * size, 3);
    double sum = 0;
    for (int64_t i = 0; i < (int64_t)count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrt(sum / count);
}

/* Frees the solver. */
static double error_from(field_function *exact, struct solver *solver)
{
    const struct problem problem = solver->problem;
    solver_set(solver, solver->work, exact);
    double *expected = solver_get(solver, solver->work), *state = stop(solver);
    const double error = distance(state, expected, problem.order, problem.size);
    free(expected);
    free(state);
    return error;
}

/* Density, velocity and temperature (pressure over density) as five oblique waves, with their gradients. No
 * velocity is ever zero, where the Rusanov flux has a kink. */
static void waves(const double x[3], double w[FIELDS], double gradient[FIELDS][3])
{
    static const double mean[FIELDS] = {1, 0.7, -0.6, 0.8, 1}, height[FIELDS] = {0.1, 0.2, 0.15, 0.25, 0.1};
    static const double direction[FIELDS][3] = {{1, 0, -1}, {1, 1, 1}, {-1, 1, 1}, {1, -1, 1}, {1, 1, -1}};
    for (int k = 0; k < FIELDS; k++) {
        const double phase = direction[k][0] * x[0] + direction[k][1] * x[1] + direction[k][2] * x[2] + k;
        w[k] = mean[k] + height[k] * sin(phase);
        for (int i = 0; i < 3; i++)
            gradient[k][i] = height[k] * direction[k][i] * cos(phase);
    }
}

static void conserved(const double w[FIELDS], double u[FIELDS])
{
    u[DENSITY] = w[DENSITY];
    u[ENERGY] = w[DENSITY] * w[TEMPERATURE] / (heat_ratio - 1);
    for (int i = VELOCITY; i < VELOCITY + 3; i++) {
        u[i] = w[DENSITY] * w[i];
        u[ENERGY] += u[i] * w[i] / 2;
    }
}

static void wavy_state(const double x[3], double u[FIELDS])
{
    double w[FIELDS], gradient[FIELDS][3];
    waves(x, w, gradient);
    conserved(w, u);
}

static void wavy_flux(const double x[3], int i, double f[FIELDS])
{
    double w[FIELDS], gradient[FIELDS][3];
    waves(x, w, gradient);
    conserved(w, f);
    for (int k = 0; k < FIELDS; k++)
        f[k] *= w[VELOCITY + i];
    const double divergence = gradient[VELOCITY][0] + gradient[VELOCITY + 1][1] + gradient[VELOCITY + 2][2];
    for (int j = 0; j < 3; j++) {
        const double stress = viscosity * (gradient[VELOCITY + i][j] + gradient[VELOCITY + j][i]) -
                              (i == j) * (w[DENSITY] * w[TEMPERATURE] + 2 * viscosity * divergence / 3);
        f[VELOCITY + j] -= stress;
        f[ENERGY] -= stress * w[VELOCITY + j];
    }
    f[ENERGY] -= viscosity * heat_ratio / ((heat_ratio - 1) * prandtl) * gradient[TEMPERATURE][i];
}

/* The source that makes the waves a steady solution: their flux's divergence, by central differences. */
static void wavy_source(const double x[3], double source[FIELDS])
{
    const double h = 1e-5;
    for (int k = 0; k < FIELDS; k++)
        source[k] = 0;
    for (int i = 0; i < 3; i++)
        for (int side = -1; side <= 1; side += 2) {
            double y[3] = {x[0], x[1], x[2]}, f[FIELDS];
            y[i] += side * h;
            wavy_flux(y, i, f);
            for (int k = 0; k < FIELDS; k++)
                source[k] += side * f[k] / (2 * h);
        }
}

/* The solution is steady, so Euler's method adds next to nothing to the error. */
static double manufactured_error(int order, int size)
{
    struct solver *s = start(order, size, NULL, wavy_state);
    omk_array *source = keep(omk_array_like(s->state, NULL));
    solver_set(s, source, wavy_source);
    for (int step = 0; step < 100; step++) {
        omk_graph_run(s->queue, s->rate);
        omk_axpby(s->queue, s->state, OMK_ARGS(1, s->state, 0.002, s->work, 0.002, source));
    }
    return error_from(wavy_state, s);
}

static void manufactured_solution_converges_at_one_more_than_the_order(void **state)
{
    (void)state;
    for (int order = 2; order <= 3; order++) {
        const double coarse = manufactured_error(order, 8), fine = manufactured_error(order, 12);
        const double observed = log(coarse / fine) / log(12.0 / 8);
        print_message("order %d: errors %.2e and %.2e, which fall as h^%.2f\n", order, coarse, fine,
                      observed);
        assert_below(fabs(observed - (order + 1)), 0.5);
    }
}

/* A faint shear wave drifts with the stream and decays. That is exact but for its heating, of height^2. */
static const double shear_height = 1e-6;

static void shear_at(double time, const double x[3], double u[FIELDS])
{
    const double phase = x[0] + x[1] + x[2] - (0.5 + 0.3 - 0.2) * time;
    const double wave = shear_height * exp(-3 * viscosity * time) * sin(phase);
    conserved((double[]){1, 0.5 + wave, 0.3 + wave, -0.2 - 2 * wave, 1}, u);
}

static void shear_at_start(const double x[3], double u[FIELDS]) { shear_at(0, x, u); }
static void shear_at_one(const double x[3], double u[FIELDS]) { shear_at(1, x, u); }

static void shear_wave_drifts_and_decays(void **state)
{
    (void)state;
    struct solver *solver = start(3, 5, NULL, shear_at_start);
    advance(solver, 1, 80);
    assert_below(error_from(shear_at_one, solver) / shear_height, 3e-3);
}

static void steps_converge_at_fourth_order(void **state)
{
    (void)state;
    double *results[3];
    for (int i = 0; i < 3; i++) {
        struct solver *solver = start(2, 3, NULL, wavy_state);
        advance(solver, 0.2, 32 << i);
        results[i] = stop(solver);
    }
    const double ratio = distance(results[0], results[1], 2, 3) / distance(results[1], results[2], 2, 3);
    print_message("the change falls as dt^%.2f\n", log2(ratio));
    assert_below(fabs(log2(ratio) - 4), 0.2);
    for (int i = 0; i < 3; i++)
        free(results[i]);
}

/* It jumps between elements, and within them. */
static void rough_state(const double x[3], double u[FIELDS])
{
    wavy_state((double[]){floor(3 * x[0]), x[1] * x[1], floor(x[2]) + x[0]}, u);
}

static void find_means(struct solver *solver, double means[FIELDS])
{
    static const double weight[] = {5.0 / 18, 8.0 / 18, 5.0 / 18};
    double *u = solver_get(solver, solver->state);
    for (int64_t i = 0, point = 0; point < 27 * solver->mesh.count; point++)
        for (int k = 0; k < FIELDS; k++)
            means[k] += weight[point % 3] * weight[point / 3 % 3] * weight[point / 9 % 3] * u[i++] /
                        (double)solver->mesh.count;
    free(u);
}

static void rough_flow_conserves_mass_momentum_and_energy(void **state)
{
    (void)state;
    for (int size = 1; size <= 3; size++) {
        struct solver *solver = start(2, size, NULL, rough_state);
        double before[FIELDS] = {0}, after[FIELDS] = {0};
        find_means(solver, before);
        advance(solver, 0.5, 25);
        find_means(solver, after);
        assert_below(0.01, error_from(rough_state, solver));
        for (int k = 0; k < FIELDS; k++)
            assert_below(fabs(after[k] - before[k]), 1e-13);
    }
}

static void planning_does_not_change_the_result(void **state)
{
    (void)state;
    double *results[2];
    for (int i = 0; i < 2; i++) {
        struct solver *solver = start(2, 7, i ? "fuse=off" : NULL, rough_state);
        advance(solver, 0.05, 5);
        results[i] = stop(solver);
    }
    assert_below(distance(results[0], results[1], 2, 7), 1e-15);
    free(results[0]);
    free(results[1]);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: test_navier_stokes DEVICE-SPEC\n", stderr);
        return 2;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(manufactured_solution_converges_at_one_more_than_the_order),
        cmocka_unit_test(shear_wave_drifts_and_decays),
        cmocka_unit_test(steps_converge_at_fourth_order),
        cmocka_unit_test(rough_flow_conserves_mass_momentum_and_energy),
        cmocka_unit_test(planning_does_not_change_the_result),
    };
    omk_on_error(omk_exit_on_error, NULL);
    device = omk_open(argv[1]);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    omk_release(device);
    return failures;
}
