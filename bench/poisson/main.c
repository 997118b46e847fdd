/* Times the operator of examples/poisson, alone or against libCEED's, which must give the same answer. */
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ceed.h"
#include "solver.h"
#include "support.h"
#include "timing.h"
#include "toolchain.h"
#include "xsmm.h"

enum { WRONG_USAGE = 2 };
static const struct effort effort = {.pairs = 11, .sample_seconds = 0.02};

static const char usage[] =
    "usage: poisson-operator [OPTION]... [BACKEND]...\n"
    "Compares with the fastest of those back ends of libCEED, such as avx/blocked or opt/serial+libxsmm.\n"
    "  --libceed FILE  its shared library\n"
    "  --libxsmm FILE  that of libxsmm 2, for back ends with +libxsmm\n"
    "  --device SPEC   where omnikern runs (cpu,threads=1)\n"
    "  --orders TEXT   a digit for each order (23456)\n"
    "  --nodes N       about how many unknowns (1e6)\n";

struct settings {
    const char *libceed, *device, *orders;
    double nodes;
    char **backends;
    int backend_count;
};

static struct settings read_settings(int argc, char **argv)
{
    static const struct option options[] = {{"libceed", 1, NULL, 'c'}, {"libxsmm", 1, NULL, 'x'},
                                            {"device", 1, NULL, 'd'},  {"orders", 1, NULL, 'o'},
                                            {"nodes", 1, NULL, 'n'},   {0}};
    struct settings s = {.libceed = "", .device = "cpu,threads=1", .orders = "23456", .nodes = 1e6};
    bool is_wrong = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'c': s.libceed = optarg; break;
        case 'x': xsmm_open(optarg); break;
        case 'd': s.device = optarg; break;
        case 'o': s.orders = optarg; break;
        case 'n': s.nodes = strtod(optarg, NULL); break;
        default: is_wrong = true;
        }
        /* clang-format on */
    }
    s.backends = argv + optind;
    s.backend_count = argc - optind;
    if (is_wrong || !*s.libceed != !s.backend_count || s.orders[strspn(s.orders, "12345678")] ||
        !(s.nodes >= 1 && s.nodes <= 1e9)) {
        fputs(usage, stderr);
        exit(WRONG_USAGE);
    }
    return s;
}

/* ---- The two sides ---- */

struct ours {
    omk_queue *queue;
    omk_graph *graph;
    double *in, *out; /* on the host */
};

static bool run_ours(void *state, int64_t repeats)
{
    const struct ours *ours = state;
    for (int64_t i = 0; i < repeats; i++)
        omk_graph_run(ours->queue, ours->graph);
    return omk_finish(ours->queue) == OMK_OK;
}

static bool run_theirs(void *state, int64_t repeats)
{
    for (int64_t i = 0; i < repeats; i++)
        ceed_operator_apply(state);
    return true;
}

static struct ours prepare_ours(const struct solver *solver)
{
    const struct space *space = &solver->space;
    struct ours ours = {space->queue, NULL, allocate(space->nodes, sizeof(double)),
                        allocate(space->nodes, sizeof(double))};
    omk_array *in = new_vector(space), *out = new_vector(space);
    for (int64_t i = 0; i < space->nodes; i++)
        ours.in[i] = sin((double)i * (double)i);
    omk_write(ours.queue, in, ours.in, space->nodes * sizeof(double));
    omk_graph_begin(ours.queue);
    record_operator(solver, in, out);
    ours.graph = keep(omk_graph_end(ours.queue, NULL));
    omk_graph_run(ours.queue, ours.graph);
    omk_read(ours.queue, out, ours.out, space->nodes * sizeof(double));
    return ours;
}

static void check_agreement(const char *backend, const double *ours, const double *theirs, int64_t count)
{
    double difference = 0, size = 0;
    for (int64_t i = 0; i < count; i++) {
        difference = hypot(difference, ours[i] - theirs[i]);
        size = hypot(size, theirs[i]);
    }
    if (!(difference < 1e-11 * size))
        errx(EXIT_FAILURE, "the result differs from that of %s by %g of its norm", backend,
             difference / size);
}

/* Each back end is checked and timed, and the fastest then takes turns with omnikern. */
static void compare(const struct settings *settings, const struct space *space, struct ours *ours)
{
    struct ceed_mesh mesh = ceed_mesh_new(space);
    double *out = allocate(space->nodes, sizeof *out), least = INFINITY;
    struct contender best = {0};
    for (int i = 0; i < settings->backend_count; i++) {
        const char *backend = settings->backends[i];
        struct contender theirs = {run_theirs, .state = ceed_operator_new(backend, &mesh, ours->in, out)};
        snprintf(theirs.note, sizeof theirs.note, "%s", backend);
        double seconds;
        memset(out, 0, space->nodes * sizeof *out);
        time_best(&theirs, effort, &seconds);
        check_agreement(backend, ours->out, out, space->nodes);
        printf("  %-24s %7.2f ms\n", backend, 1e3 * seconds);
        void *loser = seconds < least ? best.state : theirs.state;
        best = seconds < least ? theirs : best;
        least = fmin(seconds, least);
        if (loser)
            ceed_operator_free(loser);
    }

    struct duel duel;
    time_pairs(&(struct contender){run_ours, .state = ours}, &best, effort, &duel);
    printf("  omnikern %.2f ms, %s %.2f ms: %.2fx (quartiles %.2f and %.2f)%s\n", 1e3 * duel.our_seconds,
           best.note, 1e3 * duel.their_seconds, duel.speedup[1], duel.speedup[0], duel.speedup[2],
           duel.disturbed ? ", disturbed by other processes" : "");
    ceed_operator_free(best.state);
    ceed_mesh_free(&mesh);
    free(out);
}

static void time_alone(struct ours *ours)
{
    double seconds;
    time_best(&(struct contender){run_ours, .state = ours}, (struct effort){.sample_seconds = 0.2}, &seconds);
    printf("  omnikern %.2f ms\n", 1e3 * seconds);
}

static void measure(const struct settings *settings, int order)
{
    const int size = (int)fmax(round((cbrt(settings->nodes) - 1) / order), 1);
    struct solver solver = solver_new(keep(omk_open(settings->device)), order, size);
    struct ours ours = prepare_ours(&solver);
    printf("order %d, %d^3 elements, %.0f unknowns\n", order, size, (double)solver.space.nodes);
    if (settings->backend_count > 0)
        compare(settings, &solver.space, &ours);
    else
        time_alone(&ours);
    free(ours.in);
    free(ours.out);
    space_free(&solver.space);
    release_kept();
}

int main(int argc, char **argv)
{
    const struct settings settings = read_settings(argc, argv);
    omk_on_error(omk_exit_on_error, NULL);
    struct toolchain *toolchain = settings.backend_count > 0 ? toolchain_new(settings.device) : NULL;
    const struct baseline *diffuse =
        toolchain ? toolchain_load(toolchain, "ceed_diffuse.c", "", TUNING_WIDE) : NULL;
    if (settings.backend_count > 0 && !diffuse)
        return EXIT_FAILURE;
    if (diffuse)
        ceed_open(settings.libceed, diffuse->loop);
    for (const char *order = settings.orders; *order; order++)
        measure(&settings, *order - '0');
    toolchain_free(toolchain);
    return EXIT_SUCCESS;
}
