#include "runtime/probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/blas.h"
#include "base/error.h"

enum { REASON_SIZE = 1024 };

static const struct backend_resources backends[] = {
    {&serial_backend, RESOURCE_CPU1, RESOURCE_CPU_COMPILE, NO_RESOURCE, RESOURCE_BLAS},
    {&openmp_backend, RESOURCE_CPU_THREADS, RESOURCE_CPU_COMPILE, NO_RESOURCE, RESOURCE_BLAS},
    {&cuda_backend, RESOURCE_CUDA_RUN, RESOURCE_CUDA_COMPILE, RESOURCE_CUDA_DEV, RESOURCE_CUDA_BLAS},
    {&hip_backend, RESOURCE_HIP_RUN, RESOURCE_HIP_COMPILE, RESOURCE_HIP_DEV, RESOURCE_HIP_BLAS},
    {&opencl_backend, RESOURCE_OPENCL, NO_RESOURCE, NO_RESOURCE, NO_RESOURCE},
    {&mic_backend, RESOURCE_MIC, NO_RESOURCE, NO_RESOURCE, NO_RESOURCE},
    {&check_backend, RESOURCE_CPU1, RESOURCE_CPU_COMPILE, NO_RESOURCE, NO_RESOURCE},
    {NULL, NO_RESOURCE, NO_RESOURCE, NO_RESOURCE, NO_RESOURCE},
};

const struct backend_resources *resources_of(const omk_backend *backend)
{
    const struct backend_resources *row = backends;
    while (row->backend && row->backend != backend)
        row++;
    return row;
}

/* ---- The built-in probes. Each drafts what it found, too. ---- */

#define found(...) failure(OMK_OK, __VA_ARGS__)

static omk_status count_devices(const omk_backend *backend)
{
    const int count = backend->count();
    return count > 0 ? found("found %d device%s", count, count == 1 ? "" : "s") : OMK_UNAVAILABLE;
}

static omk_status try_threads(omk_device *device)
{
    if (device->info.threads > 1)
        return found("OpenMP has %d threads", device->info.threads);
    return failure(OMK_UNAVAILABLE, "OpenMP has one thread; check OMP_NUM_THREADS and the processors that "
                                    "the process may use");
}

/* hipRTC is only loaded. Its first compilation can keep OpenCL out of the process, which a question must not
 * do. */
static omk_status try_target(const omk_backend *backend, const struct target *target)
{
    const char *source = runs_on_host(target) ? "#include <math.h>\ndouble f(double x) { return sin(x); }\n"
                                              : "__global__ void f(double *x) { *x = sin(*x); }\n";
    struct text code = {0};
    const omk_status status = target->compiler && target->dialect == DIALECT_HIP
                                  ? OMK_OK
                                  : backend->compile(target, &(struct compilation){.source = source}, &code);
    text_free(&code);
    if (status != OMK_OK)
        return status;
    /* A compiler's description ends in its file's size and time. */
    const char *time = strrchr(target->compiler, ' ');
    const char *size = time ? memrchr(target->compiler, ' ', (size_t)(time - target->compiler)) : NULL;
    return found("found %.*s", size ? (int)(size - target->compiler) : REASON_SIZE, target->compiler);
}

static omk_status try_compiler(omk_device *device)
{
    return try_target(device->backend, &device->info.target);
}

static omk_status try_compiler_alone(const omk_backend *backend)
{
    /* Every NVRTC that can be used knows this architecture. */
    struct target target = {0};
    omk_status status = backend->target_open(backend == &cuda_backend ? "sm_80" : "", &target);
    if (status != OMK_OK)
        return status;
    status = try_target(backend, &target);
    backend->target_close(&target);
    return status;
}

static omk_status try_blas(omk_device *device)
{
    const struct blas_calls *calls = device->backend->blas;
    const char *named = getenv(calls->variable);
    void *blas = NULL;
    if (calls->open(device->default_queue->state, &device->info,
                    (struct blas_request){named && *named ? named : NULL, true}, &blas) != OMK_OK)
        return failure(OMK_UNAVAILABLE, "no %s: %s; %s, or name its library in %s", calls->name,
                       error_draft(), calls->remedy, calls->variable);
    calls->close(blas);
    return found("found %s", calls->name);
}

/* Each tries the back end, or one of its devices. */
static const struct probe {
    const omk_backend *backend;
    omk_status (*try_backend)(const omk_backend *backend);
    omk_status (*try_device)(omk_device *device);
} probes[BUILT_IN_RESOURCES] = {
    [RESOURCE_CPU1] = {&serial_backend, count_devices, NULL},
    [RESOURCE_CPU_THREADS] = {&openmp_backend, NULL, try_threads},
    [RESOURCE_CPU_COMPILE] = {&serial_backend, NULL, try_compiler},
    [RESOURCE_BLAS] = {&serial_backend, NULL, try_blas},
    [RESOURCE_CUDA_RUN] = {&cuda_backend, count_devices, NULL},
    [RESOURCE_CUDA_COMPILE] = {&cuda_backend, try_compiler_alone, NULL},
    [RESOURCE_CUDA_DEV] = {&cuda_backend, NULL, try_compiler},
    [RESOURCE_CUDA_BLAS] = {&cuda_backend, NULL, try_blas},
    [RESOURCE_HIP_RUN] = {&hip_backend, count_devices, NULL},
    [RESOURCE_HIP_COMPILE] = {&hip_backend, try_compiler_alone, NULL},
    [RESOURCE_HIP_DEV] = {&hip_backend, NULL, try_compiler},
    [RESOURCE_HIP_BLAS] = {&hip_backend, NULL, try_blas},
    [RESOURCE_OPENCL] = {&opencl_backend, count_devices, NULL},
    [RESOURCE_MIC] = {&mic_backend, count_devices, NULL},
};

static bool probe_built_in(char *reason, size_t size, void *row)
{
    const struct probe *probe = row;
    omk_device *device = probe->try_device ? device_open_for_probe(probe->backend) : NULL;
    const omk_status status = probe->try_backend ? probe->try_backend(probe->backend)
                              : device           ? probe->try_device(device)
                                                 : OMK_UNAVAILABLE;
    snprintf(reason, size, "%s", error_draft());
    omk_release(device);
    return status == OMK_OK;
}

/* ---- Answers ---- */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct answer {
    char *reason; /* NULL until the probe has run */
    bool is_there;
} answers[MAX_RESOURCES];

/* Drafts the reason. False if there is no answer yet. */
static bool recall(int resource, omk_status *status)
{
    pthread_mutex_lock(&lock);
    const struct answer answer = answers[resource];
    if (answer.reason)
        *status = failure(answer.is_there ? OMK_OK : OMK_UNAVAILABLE, "%s", answer.reason);
    pthread_mutex_unlock(&lock);
    return answer.reason;
}

/* No lock is held while a probe runs, since it may ask about others. Of threads that race, the first one's
 * answer stands. */
static omk_status run_probe(int resource, omk_resource_probe *probe, void *user)
{
    static _Thread_local struct resource_set running;
    omk_status status = OMK_OK;
    if (recall(resource, &status))
        return status;
    if (running.has[resource])
        return failure(OMK_UNAVAILABLE, "its probe depends on its own answer");

    char reason[REASON_SIZE] = "";
    running.has[resource] = true;
    omk_enter();
    const bool is_there = probe(reason, sizeof reason - 1, user);
    (void)omk_leave(NULL, OMK_OK);
    running.has[resource] = false;

    const char *usual = is_there ? "its probe found it" : "its probe did not find it";
    pthread_mutex_lock(&lock);
    if (!answers[resource].reason)
        answers[resource] = (struct answer){strdup(*reason ? reason : usual), is_there};
    pthread_mutex_unlock(&lock);
    return recall(resource, &status) ? status : failure(is_there ? OMK_OK : OMK_UNAVAILABLE, "%s", usual);
}

void probes_forget(void)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MAX_RESOURCES; i++) {
        free(answers[i].reason);
        answers[i].reason = NULL;
    }
    pthread_mutex_unlock(&lock);
}

/* Takes all that it implies to be there. */
static omk_status check_alone(int resource, bool doubts)
{
    struct resource facts = resource_at(resource);
    if (resource < BUILT_IN_RESOURCES) {
        facts.probe = probe_built_in;
        facts.user = (void *)&probes[resource];
    }
    if (facts.declared_by && !(doubts && facts.probe))
        return found("declared by %s", facts.declared_by);
    if (!facts.probe)
        return failure(OMK_UNAVAILABLE, "it has no probe, and nobody has declared it");
    const omk_status status = run_probe(resource, facts.probe, facts.user);
    return status == OMK_OK ? status : resource_was_missing(resource);
}

static int count_implied(int resource)
{
    const struct resource facts = resource_at(resource);
    int count = 0;
    for (int i = 0; i < MAX_RESOURCES; i++)
        count += facts.implied.has[i];
    return count;
}

/* A resource implies more than any that it implies, so taking the one that implies least each time probes
 * from the bottom up. */
static int take_lowest(struct resource_set *set)
{
    int lowest = NO_RESOURCE, least = MAX_RESOURCES;
    for (int i = 0; i < MAX_RESOURCES; i++) {
        const int count = set->has[i] ? count_implied(i) : MAX_RESOURCES;
        if (count < least) {
            lowest = i;
            least = count;
        }
    }
    if (lowest != NO_RESOURCE)
        set->has[lowest] = false;
    return lowest;
}

omk_status resource_check(int resource, bool doubts)
{
    const omk_status status = resource_permit(resource);
    if (status != OMK_OK)
        return status;
    struct resource_set unchecked = resource_at(resource).implied;
    for (int implied; (implied = take_lowest(&unchecked)) != NO_RESOURCE;)
        if (check_alone(implied, doubts) != OMK_OK)
            return failure(OMK_UNAVAILABLE, "it needs %s: %s", resource_at(implied).name, error_draft());
    return check_alone(resource, doubts);
}
