/* Times QFunctions on one thread against the same header built as libCEED builds it. Both work on the same
 * inputs in libCEED's layout. Outputs that differ are a failure, and a missed target is not. */
#include <math.h>
#include <omnikern.h>
#include <stdio.h>
#include <stdlib.h>

#include "failure.h"
#include "gas_state.h"
#include "random.h"
#include "timing.h"
#include "toolchain.h"

/* libCEED's blocks are 8 elements, here with 4 and with 5 quadrature points along each axis. */
static const int64_t block_sizes[] = {512, 1000};

static const struct Gas_ air = {.cv = 2.5,
                                .cp = 3.5,
                                .viscosity = 0.01,
                                .bulk_ratio = -2.0 / 3,
                                .conductivity = 0.05,
                                .gravity = {0, 0, -0.1},
                                .dt = 0.01,
                                .time_weight = 1,
                                .viscous_weight = 36,
                                .tau_weights = {1, 1, 1},
                                .variables = VARIABLES_PRIMITIVE,
                                .stabilisation = STABILISE_SUPG};

static const struct subject {
    const char *header, *function;
    const struct Gas_ *context; /* or NULL, and then the header is libCEED's */
    int inputs, outputs;
    int64_t sizes[MAX_OPERANDS];
    double must;
} subjects[] = {
    {"stabilised.h", "stabilised", &air, 4, 3, {5, 15, 5, 10, 5, 15, 14}, 4},
    {"ceed/jit-source/gallery/ceed-massapply.h", "MassApply", NULL, 2, 1, {1, 1, 1}, 0.95},
    {"ceed/jit-source/gallery/ceed-poisson3dapply.h", "Poisson3DApply", NULL, 2, 1, {3, 6, 3}, 0.95},
    {"ceed/jit-source/gallery/ceed-poisson3dbuild.h", "Poisson3DBuild", NULL, 2, 1, {9, 1, 6}, 0.95},
};

/* About how many bytes all fields have together: for the second cache, the last, and memory. */
static const int64_t footprints[] = {256 << 10, 8 << 20, 256 << 20};

struct match {
    const struct subject *subject;
    omk_queue *queue;
    omk_kernel *kernel;
    loop_function *loop;
    int64_t blocks;
    struct call call;
    omk_array *views[MAX_OPERANDS];
};

static int field_count(const struct match *match) { return match->subject->inputs + match->subject->outputs; }

static bool run_ours(void *state, int64_t repeats)
{
    const struct match *match = state;
    omk_arg args[1 + MAX_OPERANDS] = {
        omk_bytes(match->subject->context, match->subject->context ? sizeof air : 0)};
    for (int i = 0; i < field_count(match); i++)
        args[1 + i] = omk_arg_array(match->views[i]);
    while (repeats-- > 0)
        omk_launch(match->queue, match->kernel, 1 + (size_t)field_count(match), args);
    return omk_finish(match->queue) == OMK_OK;
}

static bool run_theirs(void *state, int64_t repeats)
{
    const struct match *match = state;
    while (repeats-- > 0)
        match->loop(&match->call, 0, match->blocks);
    return true;
}

/* A Jacobian of 9 gets a heavy diagonal, so that its determinant is far from 0. */
static void make_field(struct match *match, int field)
{
    const int64_t size = match->subject->sizes[field];
    omk_array *array = omk_array_new(omk_queue_device(match->queue), OMK_F64,
                                     OMK_SHAPE(match->blocks, size, match->call.size), NULL);
    double *values = match->call.array[field] = omk_array_data(array);
    for (int64_t i = 0; i < omk_array_count(array); i++)
        values[i] = 1 + random_uniform((uint64_t)(MAX_OPERANDS * i + field)) +
                    (size == 9 && i / match->call.size % size % 4 == 0 ? 4 : 0);
    match->call.number[field] = (double)size;
    match->views[field] = omk_permute(array, OMK_AXES(0, 2, 1));
    omk_release(array);
}

static bool output_agrees(struct match *match, int field)
{
    const int64_t count = omk_array_count(match->views[field]);
    double *output = match->call.array[field], *expected = malloc((size_t)count * sizeof *expected);
    if (!expected)
        return FAIL("out of memory");
    run_theirs(match, 1);
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        largest = fmax(largest, fabs(output[i]));
        expected[i] = output[i];
        output[i] = NAN;
    }
    bool agrees = run_ours(match, 1);
    for (int64_t i = 0; i < count; i++)
        agrees &= fabs(output[i] - expected[i]) <= 1e-12 * largest;
    free(expected);
    return agrees || FAIL("%s: field %d differs from the direct call's", match->subject->function, field);
}

static bool play(struct match match, int64_t block_points, int64_t footprint)
{
    int64_t block_bytes = 0;
    for (int i = 0; i < field_count(&match); i++)
        block_bytes += match.subject->sizes[i] * block_points * (int64_t)sizeof(double);
    match.blocks = (int64_t)ceil((double)footprint / (double)block_bytes);
    match.call = (struct call){.bytes = match.subject->context, .size = block_points};
    for (int i = 0; i < field_count(&match); i++)
        make_field(&match, i);

    bool succeeded = true;
    for (int i = match.subject->inputs; succeeded && i < field_count(&match); i++)
        succeeded = output_agrees(&match, i);
    struct duel duel;
    succeeded = succeeded && time_pairs(&(struct contender){.run = run_ours, .state = &match},
                                        &(struct contender){.run = run_theirs, .state = &match},
                                        (struct effort){.pairs = 9, .sample_seconds = 0.005}, &duel);
    const double points = (double)(match.blocks * block_points);
    if (succeeded)
        printf("%-15s %6d %9.0f %8.2f %8.2f %8.2f  (%.2f to %.2f) %6.2f%s\n", match.subject->function,
               (int)block_points, points, 1e9 * duel.our_seconds / points, 1e9 * duel.their_seconds / points,
               duel.speedup[1], duel.speedup[0], duel.speedup[2], match.subject->must,
               duel.disturbed ? "  disturbed" : "");
    for (int i = 0; i < field_count(&match); i++)
        omk_release(match.views[i]);
    return succeeded;
}

static bool time_subject(const struct subject *subject, omk_queue *queue, struct toolchain *toolchain,
                         const char *libceed)
{
    char path[4096], preamble[200];
    snprintf(path, sizeof path, "%s/%s", subject->context ? OWN_QFUNCTIONS : libceed, subject->header);
    snprintf(preamble, sizeof preamble,
             "#include <%s>\n#define FUNCTION %s\n#define INPUTS %d\n#define OUTPUTS %d\n", subject->header,
             subject->function, subject->inputs, subject->outputs);
    const struct baseline *baseline = toolchain_load(toolchain, "libceed_blocks.c", preamble, TUNING_PLAIN);
    if (!baseline)
        return false;
    omk_kernel *kernel = omk_kernel_from_qfunction(path, subject->function, subject->inputs, subject->sizes,
                                                   subject->outputs, subject->sizes + subject->inputs, NULL);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < COUNT(block_sizes) * COUNT(footprints); i++)
        succeeded = play((struct match){subject, queue, kernel, .loop = baseline->loop},
                         block_sizes[i / COUNT(footprints)], footprints[i % COUNT(footprints)]);
    omk_release(kernel);
    return succeeded;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        fprintf(stderr, "usage: %s LIBCEED_INCLUDE_FOLDER [serial,cc=COMPILER]\n", argv[0]);
        return 2;
    }
    /* The baselines get libCEED's own macros, which force inlining and vouch for the loop over points. */
    char folders[8192];
    snprintf(folders, sizeof folders, "%s:%s", argv[1], OWN_QFUNCTIONS);
    setenv("CPATH", folders, 1);

    omk_on_error(omk_exit_on_error, NULL);
    const char *spec = argc > 2 ? argv[2] : "serial";
    omk_device *device = omk_open(spec);
    struct toolchain *toolchain = toolchain_new(spec);
    printf("%-15s %6s %9s %8s %8s %8s  %-14s %6s\n", "QFunction", "block", "points", "our ns", "their ns",
           "speedup", "quartiles", "target");
    bool succeeded = toolchain != NULL;
    for (size_t i = 0; succeeded && i < COUNT(subjects); i++)
        succeeded = time_subject(&subjects[i], omk_default_queue(device), toolchain, argv[1]);
    toolchain_free(toolchain);
    omk_release(device);
    return succeeded ? 0 : 1;
}
