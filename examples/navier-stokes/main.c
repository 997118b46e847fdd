/* Solves the Taylor-Green vortex at a Reynolds number of 1600 and a Mach number of 0.08. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "field.h"
#include "ranks.h"
#include "support.h"

enum { WRONG_USAGE = 2, MAX_SIZE = 4096, REPORTS = 200 };
static const double heat_ratio = 1.4, mean_pressure = 111.607;

static const char usage[] = "usage: navier-stokes [OPTION]...\n"
                            "  --device SPEC  where to run, such as cuda or cpu,precision=single (auto)\n"
                            "  --order P      the degree of the polynomials (3)\n"
                            "  --size N       elements along each side (8)\n"
                            "  --time T       when to stop (5)\n"
                            "  --step DT      the longest time step (a stable one)\n"
                            "  --energy FILE  the kinetic energy, as CSV (taylor-green.csv)\n"
                            "  --field FILE   the last state, for ParaView (taylor-green.vtr)\n"
                            "  --graph TEXT   options for the graphs, such as fuse=off\n"
                            "  --plan         only describe how a step would run\n"
                            "  --measure N    only time N right-hand sides and N/4 steps\n";

struct settings {
    struct problem problem;
    const char *device, *energy, *field;
    double time, step;
    int measure;
    bool plan;
};

/* All ranks find the same mistake, and one reports it. */
#define REFUSE(...) (ranks.own == 0 ? warnx(__VA_ARGS__) : (void)0, stop(WRONG_USAGE))

static _Noreturn void stop(int status)
{
    release_kept();
    ranks_stop();
    exit(status);
}

static double number(const char *option, double low, double high, bool whole)
{
    char *end;
    const double value = strtod(optarg, &end);
    if (end == optarg || *end || !(value >= low && value <= high) || (whole && value != floor(value)))
        REFUSE("%s needs a %snumber from %g to %g, got '%s'", option, whole ? "whole " : "", low, high,
               optarg);
    return value;
}

static struct settings read_settings(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", 1, NULL, 'd'}, {"order", 1, NULL, 'o'},   {"size", 1, NULL, 'n'},  {"time", 1, NULL, 't'},
        {"step", 1, NULL, 's'},   {"energy", 1, NULL, 'e'},  {"field", 1, NULL, 'f'}, {"graph", 1, NULL, 'g'},
        {"plan", 0, NULL, 'p'},   {"measure", 1, NULL, 'm'}, {"help", 0, NULL, 'h'},  {0}};
    struct settings s = {.problem = {3, 8, heat_ratio, .viscosity = 1.0 / 1600, .prandtl = 0.71},
                         .device = "auto",
                         .energy = "taylor-green.csv",
                         .field = "taylor-green.vtr",
                         .time = 5};
    opterr = ranks.own == 0;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'd': s.device = optarg; break;
        case 'o': s.problem.order = (int)number("--order", 1, MAX_ORDER, true); break;
        case 'n': s.problem.size = (int)number("--size", 1, MAX_SIZE, true); break;
        case 't': s.time = number("--time", 1e-9, 1000, false); break;
        case 's': s.step = number("--step", 1e-9, 1, false); break;
        case 'e': s.energy = optarg; break;
        case 'f': s.field = optarg; break;
        case 'g': s.problem.graph_options = optarg; break;
        case 'p': s.plan = true; break;
        case 'm': s.measure = (int)number("--measure", 4, 1e6, true); break;
        /* clang-format on */
        default:
            if (ranks.own == 0)
                fputs(usage, option == 'h' ? stdout : stderr);
            stop(option == 'h' ? EXIT_SUCCESS : WRONG_USAGE);
        }
    }
    if (optind < argc)
        REFUSE("unexpected argument '%s'", argv[optind]);
    if (s.problem.size < ranks.grid[2])
        REFUSE("%d ranks need a --size of at least %d, got %d", ranks.count, ranks.grid[2], s.problem.size);
    return s;
}

static void taylor_green(const double x[3], double u[FIELDS])
{
    const double pressure = mean_pressure + (cos(2 * x[0]) + cos(2 * x[1])) * (cos(2 * x[2]) + 2) / 16;
    const double vx = sin(x[0]) * cos(x[1]) * cos(x[2]), vy = -cos(x[0]) * sin(x[1]) * cos(x[2]);
    u[0] = pressure / mean_pressure;
    u[1] = u[0] * vx;
    u[2] = u[0] * vy;
    u[3] = 0;
    u[4] = pressure / (heat_ratio - 1) + u[0] * (vx * vx + vy * vy) / 2;
}

/* Sound sets the limit, and the points crowd together as the square of their number. */
static double stable_step(const struct solver *solver)
{
    const double fastest = sqrt(heat_ratio * mean_pressure) + 1, n = solver->element.n;
    return 0.55 * solver->mesh.width / (fastest * n * n);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double degrees_of_freedom(const struct solver *solver)
{
    return FIELDS * pow(solver->mesh.size * solver->element.n, 3);
}

/* Only the first rank has a file for the energy, and reports. */
static void solve(struct solver *solver, double time, double longest_step, FILE *csv)
{
    const long long steps = (long long)ceil(time / longest_step * (1 - 1e-12));
    const bool terminal = isatty(STDOUT_FILENO);
    const double start = seconds();
    for (long long step = 0, report = 0; report <= REPORTS; report++) {
        const long long earlier = step;
        for (; step < steps * report / REPORTS; step++)
            solver_step(solver, time / (double)steps);
        if (report > 0 && step == earlier)
            continue;
        const double now = time * (double)step / (double)steps, energy = solver_kinetic_energy(solver);
        if (!isfinite(energy)) {
            if (csv)
                warnx("the solution broke down by t = %g: try a shorter --step or a larger --size", now);
            stop(EXIT_FAILURE);
        }
        if (csv)
            fprintf(csv, "%.12g,%.17g\n", now, energy);
        if (csv && (terminal || report % 20 == 0))
            printf("%3lld%%  t = %.3f  step %lld  energy %.8f%c", 100 * report / REPORTS, now, step, energy,
                   terminal && report < REPORTS ? '\r' : '\n');
        fflush(NULL);
    }
    const double elapsed = seconds() - start;
    if (csv)
        printf("%.1f s, %.2f ns for each degree of freedom and stage\n", elapsed,
               1e9 * elapsed / ((double)steps * STAGES * degrees_of_freedom(solver)));
}

/* The files are opened first, so that a mistyped path does not cost the whole run. */
static void solve_and_write(struct solver *solver, const struct settings *settings)
{
    const int field = open(settings->field, O_WRONLY | O_CREAT, 0666);
    if (field < 0)
        err(EXIT_FAILURE, "cannot write %s", settings->field);
    FILE *csv = NULL;
    if (ranks.own == 0 && (!(csv = fopen(settings->energy, "w")) || fputs("time,energy\n", csv) < 0))
        err(EXIT_FAILURE, "cannot write %s", settings->energy);
    omk_device *device = omk_queue_device(solver->queue);
    if (csv)
        printf("Taylor-Green vortex, %d^3 elements of order %d, on %d x %s (%s)\n", solver->mesh.size,
               solver->problem.order, ranks.count, omk_backend_name(omk_device_backend(device)),
               omk_device_name(device));

    solve(solver, settings->time, settings->step > 0 ? settings->step : stable_step(solver), csv);
    if (csv && (ferror(csv) || fclose(csv) != 0))
        err(EXIT_FAILURE, "cannot write %s", settings->energy);
    if (!write_field(solver, field) || close(field) != 0)
        err(EXIT_FAILURE, "cannot write %s", settings->field);
    if (ranks.own == 0)
        printf("Wrote %s and %s\n", settings->energy, settings->field);
}

/* Seconds for each run of the graph, after one that is not timed. */
static double time_graph(omk_queue *queue, omk_graph *graph, int runs)
{
    omk_graph_run(queue, graph);
    omk_finish(queue);
    const double start = seconds();
    for (int run = 0; run < runs; run++)
        omk_graph_run(queue, graph);
    omk_finish(queue);
    return (seconds() - start) / runs;
}

static void measure(struct solver *solver, int runs)
{
    solver_step(solver, stable_step(solver));
    const double rate = time_graph(solver->queue, solver->rate, runs);
    const double step = time_graph(solver->queue, solver->step, runs / STAGES);
    if (ranks.own == 0)
        printf("right-hand side: %.4f ms, %.3f ns for each degree of freedom\nstep: %.4f ms\n", 1e3 * rate,
               1e9 * rate / degrees_of_freedom(solver), 1e3 * step);
}

int main(int argc, char **argv)
{
    ranks_start();
    const struct settings settings = read_settings(argc, argv);
    omk_on_error(omk_exit_on_error, NULL);
    struct solver *solver = solver_new(keep(ranks_open(settings.device)), &settings.problem);
    solver_set(solver, solver->state, taylor_green);

    if (settings.measure)
        measure(solver, settings.measure);
    else if (!settings.plan)
        solve_and_write(solver, &settings);
    else if (ranks.own == 0)
        fputs(keep(omk_graph_describe(solver->step, NULL)), stdout);
    solver_free(solver);
    stop(EXIT_SUCCESS);
}
