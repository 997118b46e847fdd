/* Solves CEED's benchmark problem 3, and compares the result with the exact solution. */
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "solver.h"
#include "support.h"

enum { WRONG_USAGE = 2, MAX_SIZE = 1024 };
static const double tolerance = 1e-12;

static const char usage[] = "usage: poisson [OPTION]...\n"
                            "  --device SPEC  where to run, such as cuda or cpu,threads=1 (auto)\n"
                            "  --order P      the degree of the polynomials (3)\n"
                            "  --size N       elements along each side (8)\n"
                            "  --plan         only describe how an iteration would run\n";

static int count_up_to(int most, const char *option)
{
    char *end;
    const long value = strtol(optarg, &end, 10);
    if (*end || value < 1 || value > most)
        errx(WRONG_USAGE, "%s needs a whole number from 1 to %d, got '%s'", option, most, optarg);
    return (int)value;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void solve_and_report(const struct solver *solver)
{
    const double start = now();
    const int iterations = solve(solver, tolerance);
    const double seconds = now() - start, nodes = (double)solver->space.nodes;
    printf("%.0f nodes, %d iterations, error %.3e\n", nodes, iterations, solution_error(solver));
    printf("%.3g s, %.3g million nodes a second in each iteration\n", seconds,
           1e-6 * nodes * iterations / seconds);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"device", 1, NULL, 'd'}, {"order", 1, NULL, 'o'},
                                            {"size", 1, NULL, 'n'},   {"plan", 0, NULL, 'p'},
                                            {"help", 0, NULL, 'h'},   {0}};
    const char *spec = "auto";
    int order = 3, size = 8;
    bool only_plans = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'd': spec = optarg; break;
        case 'o': order = count_up_to(MAX_ORDER, "--order"); break;
        case 'n': size = count_up_to(MAX_SIZE, "--size"); break;
        case 'p': only_plans = true; break;
        /* clang-format on */
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? EXIT_SUCCESS : WRONG_USAGE;
        }
    }
    if (optind < argc)
        errx(WRONG_USAGE, "takes only options, got '%s'", argv[optind]);

    omk_on_error(omk_exit_on_error, NULL);
    struct solver solver = solver_new(keep(omk_open(spec)), order, size);
    if (only_plans)
        fputs(keep(omk_graph_describe(solver.iteration, NULL)), stdout);
    else
        solve_and_report(&solver);
    space_free(&solver.space);
    release_kept();
    return EXIT_SUCCESS;
}
