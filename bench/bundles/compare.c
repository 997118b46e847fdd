/* Times kernels from bundles, in pairs of samples whose order alternates. It prints the two median times and
 * the median of their ratios.
 *
 *     compare-bundles launch FILE FUNCTION POINTS [BUNDLE]   compiled at run time, over bundled
 *     compare-bundles open FILE FUNCTION BUNDLE BUNDLE       from opening to the first result: second over
 * first */
#include <omnikern.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gas.h"
#include "timing.h"

static const struct effort effort = {.pairs = 101, .sample_seconds = 0.002};
static const struct gas gas = {1.4, 0.72, 1e-3, 1, 0.4, 0.01, SUTHERLAND};

struct job {
    const char *file, *function, *bundle;
    int64_t points;
    omk_device *device;
    omk_kernel *kernel;
    int count;
    omk_arg args[OMK_MAX_ARGUMENTS];
    omk_array *arrays[OMK_MAX_ARGUMENTS];
};

/* The last component is an energy, so that the pressure is positive. */
static omk_array *new_array(const struct job *job, const omk_parameter *parameter)
{
    int64_t shape[OMK_MAX_RANK + 1] = {job->points};
    for (int axis = 0; axis < parameter->rank; axis++)
        shape[1 + axis] = parameter->shape[axis];
    omk_array *array =
        omk_array_new(job->device, parameter->type, 1 + parameter->rank, shape, "layout=tiled");
    if (parameter->rank > 0 && parameter->access & OMK_READ) {
        omk_array *last = omk_select(array, -1, shape[parameter->rank] - 1);
        omk_fill(omk_default_queue(job->device), array, omk_real(1));
        omk_fill(omk_default_queue(job->device), last, omk_real(9));
        omk_release(last);
    }
    return array;
}

static bool launch(void *state, int64_t repeats)
{
    const struct job *job = state;
    for (int64_t i = 0; i < repeats; i++)
        omk_launch(omk_default_queue(job->device), job->kernel, (size_t)job->count, job->args);
    return omk_device_finish(job->device) == OMK_OK;
}

static void make_arguments(struct job *job)
{
    job->count = omk_kernel_parameter_count(job->kernel);
    for (int i = 0; i < job->count; i++) {
        const omk_parameter *parameter = omk_kernel_parameter(job->kernel, job->device, i);
        const bool is_number = parameter->rank == 0 && parameter->access == OMK_READ;
        job->arrays[i] = is_number ? NULL : new_array(job, parameter);
        job->args[i] = parameter->role == OMK_STRUCT ? omk_bytes(&gas, sizeof gas)
                       : is_number                   ? omk_real(1.4)
                                                     : omk_arg_array(job->arrays[i]);
    }
}

static bool open_and_launch(void *state, int64_t repeats)
{
    struct job *job = state;
    bool succeeded = true;
    for (int64_t i = 0; i < repeats; i++) {
        omk_bundle *bundle = job->bundle ? omk_bundle_open(job->bundle, NULL) : NULL;
        omk_release(job->kernel);
        job->kernel = omk_kernel_from_file(job->file, job->function, NULL);
        if (job->count == 0)
            make_arguments(job);
        succeeded &= launch(job, 1);
        omk_release(bundle);
    }
    return succeeded;
}

int main(int argc, char **argv)
{
    if (argc < 5) {
        fputs("usage: compare-bundles launch FILE FUNCTION POINTS [BUNDLE] | open FILE FUNCTION BUNDLE "
              "BUNDLE\n",
              stderr);
        return 2;
    }
    omk_on_error(omk_exit_on_error, NULL);
    const bool opens = strcmp(argv[1], "open") == 0;
    struct job plain = {.file = argv[2],
                        .function = argv[3],
                        .bundle = opens ? argv[5] : NULL,
                        .points = opens ? 16 : strtoll(argv[4], NULL, 10),
                        .device = omk_open("serial")};
    open_and_launch(&plain, 1);
    if (!argv[5])
        return EXIT_SUCCESS;

    /* Both use the same arrays. With no compiler and no cache, the second kernel's code is the bundle's. */
    struct job bundled = plain;
    bundled.kernel = NULL;
    bundled.bundle = opens ? argv[4] : argv[5];
    omk_resource_remove("cpu-compile");
    setenv("OMNIKERN_CACHE_DIR", "/dev/null/cache", 1);
    open_and_launch(&bundled, 1);

    bool (*const run)(void *, int64_t) = opens ? open_and_launch : launch;
    struct duel duel;
    if (!time_pairs(&(struct contender){.run = run, .state = &bundled},
                    &(struct contender){.run = run, .state = &plain}, effort, &duel))
        return EXIT_FAILURE;
    printf("%.2f us over %.2f us: %.3f\n", 1e6 * duel.their_seconds, 1e6 * duel.our_seconds, duel.speedup[1]);
    return EXIT_SUCCESS;
}
