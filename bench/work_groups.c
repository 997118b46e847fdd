/* work-groups [DEVICE [OPENCL-DEVICE]] [--quick]
 *
 * Times the kernels of examples/kernels/tiled.c against the same algorithms in OpenCL C, launched through
 * OpenCL itself. Each side uses the tile that is fastest for it. */
#include "failure.h"
#include "opencl_direct.h"
#include "sources.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { A, B, C, MATRICES, TILES = 3, SMALLEST_TILE = 8, STYLES = 2 * TILES };

struct contest {
    bool is_product;
    int size;
    double *values[MATRICES];

    omk_queue *queue;
    omk_array *arrays[MATRICES];
    omk_kernel *kernels[TILES];
    int ours; /* which of the kernels */

    const struct direct *direct;
    void *buffers[MATRICES], *rivals[STYLES]; /* each tile, and then each with its inner loop unrolled */
    int theirs;
};

static int tile_of(int style) { return SMALLEST_TILE << style % TILES; }
static size_t count_of(const struct contest *contest) { return (size_t)contest->size * contest->size; }
static const char *name_of(const struct contest *contest)
{
    return contest->is_product ? "product" : "transpose";
}

static bool run_ours(void *state, int64_t repeats)
{
    const struct contest *contest = state;
    omk_kernel *kernel = contest->kernels[contest->ours];
    omk_array *const *arrays = contest->arrays;
    const omk_arg range = omk_range(OMK_SHAPE(contest->size, contest->size));
    for (int64_t i = 0; i < repeats; i++)
        if (contest->is_product)
            omk_launch(contest->queue, kernel,
                       OMK_ARGS(range, contest->size, arrays[A], arrays[B], arrays[C]));
        else
            omk_launch(contest->queue, kernel, OMK_ARGS(range, arrays[A], arrays[C]));
    return omk_finish(contest->queue) == OMK_OK;
}

static bool run_theirs(void *state, int64_t repeats)
{
    const struct contest *contest = state;
    const size_t tile = (size_t)tile_of(contest->theirs), range = (contest->size + tile - 1) / tile * tile;
    const struct direct_argument size = {sizeof contest->size, &contest->size};
    struct direct_argument arguments[2 * MATRICES] = {size, size, size};
    for (int i = 0; i < MATRICES; i++)
        arguments[MATRICES + i] = (struct direct_argument){sizeof(void *), &contest->buffers[i]};
    const struct direct_launch launch = {
        contest->rivals[contest->theirs], arguments, COUNT(arguments), range, tile, .is_square = true};
    return direct_run(contest->direct, &launch, repeats);
}

/* Small integers, so that every order of summation gives the same product. */
static bool make_matrices(struct contest *contest)
{
    const size_t bytes = count_of(contest) * sizeof(double);
    unsigned short seed[3] = {1, 2, 3};
    for (int m = 0; m < MATRICES; m++) {
        if (!(contest->values[m] = malloc(bytes)))
            return FAIL("out of memory");
        for (size_t i = 0; i < count_of(contest); i++)
            contest->values[m][i] = (double)(nrand48(seed) % 1000);
        contest->arrays[m] = omk_array_new(omk_queue_device(contest->queue), OMK_F64,
                                           OMK_SHAPE(contest->size, contest->size), NULL);
        omk_write(contest->queue, contest->arrays[m], contest->values[m], bytes);
        if (!(contest->buffers[m] = direct_buffer(contest->direct, contest->values[m], bytes)))
            return false;
    }
    return true;
}

static bool make_kernels(struct contest *contest, int tiles, int styles)
{
    char *ours = source_with_headers("tiled.c", PASTE_QUOTED),
         *theirs = source_with_headers("opencl_tiled.c", PASTE_ALL);
    char options[96];
    bool made = ours && theirs;
    for (int tile = 0; made && tile < tiles; tile++) {
        snprintf(options, sizeof options, "define=TILE=%d", tile_of(tile));
        contest->kernels[tile] = omk_kernel_from_source(ours, name_of(contest), options);
    }
    for (int style = 0; made && style < styles; style++) {
        snprintf(options, sizeof options, "-cl-std=CL1.2 -w -DTILE=%d -DUNROLL=%d -DIS_PRODUCT=%d",
                 tile_of(style), style / TILES, contest->is_product);
        made = (contest->rivals[style] = direct_kernel(contest->direct, theirs, options)) != NULL;
    }
    free(ours);
    free(theirs);
    return made;
}

/* It looks at every element of a transpose, and at a spread of those of a product. */
static bool result_is_right(const struct contest *contest, const char *whose)
{
    const double *a = contest->values[A], *b = contest->values[B];
    const size_t n = (size_t)contest->size;
    for (size_t at = 0; at < n * n; at += contest->is_product ? 101 : 1) {
        double expected = contest->is_product ? 0 : a[at % n * n + at / n];
        for (size_t k = 0; contest->is_product && k < n; k++)
            expected += a[at / n * n + k] * b[k * n + at % n];
        if (contest->values[C][at] != expected)
            return FAIL("%s %s is wrong at element %zu", whose, name_of(contest), at);
    }
    return true;
}

static bool results_are_right(const struct contest *contest)
{
    const size_t bytes = count_of(contest) * sizeof(double);
    omk_read(contest->queue, contest->arrays[C], contest->values[C], bytes);
    return result_is_right(contest, "omnikern's") &&
           direct_read(contest->direct, contest->buffers[C], contest->values[C], bytes) &&
           result_is_right(contest, "OpenCL's");
}

static bool compete(struct contest *contest, bool quick)
{
    const struct effort effort = {quick ? 1 : 11, quick ? 1e-4 : 0.02};
    const struct contender ours = {run_ours, .state = contest}, theirs = {run_theirs, .state = contest};
    const int tiles = quick ? 1 : TILES, styles = contest->is_product && !quick ? STYLES : tiles;
    double seconds;
    struct duel duel;
    if (!make_matrices(contest) || !make_kernels(contest, tiles, styles) ||
        !time_variants(&ours, effort, &contest->ours, tiles, &seconds) ||
        !time_variants(&theirs, effort, &contest->theirs, styles, &seconds) ||
        !time_pairs(&ours, &theirs, effort, &duel) || !results_are_right(contest))
        return false;
    printf("%-9s %5d  %8.3f %4d  %8.3f %4d  %.2fx (%.2f to %.2f)%s\n", name_of(contest), contest->size,
           1e3 * duel.our_seconds, tile_of(contest->ours), 1e3 * duel.their_seconds, tile_of(contest->theirs),
           duel.speedup[1], duel.speedup[0], duel.speedup[2], duel.disturbed ? ", disturbed" : "");
    return true;
}

static void release(struct contest *contest)
{
    for (int m = 0; m < MATRICES; m++) {
        free(contest->values[m]);
        omk_release(contest->arrays[m]);
        direct_release_buffer(contest->buffers[m]);
    }
    for (int tile = 0; tile < TILES; tile++)
        omk_release(contest->kernels[tile]);
    for (int style = 0; style < STYLES; style++)
        direct_release_kernel(contest->rivals[style]);
}

int main(int count, char **words)
{
    static const struct {
        bool is_product;
        int size;
    } cases[] = {{false, 500}, {false, 4000}, {false, 4096}, {true, 500}, {true, 512}};
    enum { QUICK_SHRINK = 25 };
    const bool quick = strcmp(words[count - 1], "--quick") == 0;
    count -= quick;
    omk_on_error(omk_exit_on_error, NULL);
    omk_device *device = omk_open(count > 1 ? words[1] : "openmp"),
               *peer = omk_open(count > 2 ? words[2] : "opencl");
    struct direct direct = {0};
    bool succeeded = direct_open(peer, &direct);
    printf("omnikern on %s, and OpenCL on %s\n", omk_backend_name(omk_device_backend(device)),
           omk_device_name(peer));
    puts("kernel     size  ours, ms tile  theirs   tile  speed-up (quartiles)");
    for (size_t i = 0; succeeded && i < COUNT(cases); i++) {
        struct contest contest = {cases[i].is_product, cases[i].size / (quick ? QUICK_SHRINK : 1),
                                  .queue = omk_default_queue(device), .direct = &direct};
        succeeded = compete(&contest, quick);
        release(&contest);
    }
    direct_close(&direct);
    omk_release(peer);
    omk_release(device);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
