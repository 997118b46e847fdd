/* Sequences, as the vendors' own graphs. A phase is a step that waits and those that follow it, up to the
 * next. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/gpu.h"
#include "base/error.h"
#include "base/log.h"

/* HIP gives each change new device memory for the arguments, and frees it only with the executable. So that
 * is replaced after this many changes, and some more for each step. */
enum { HIP_CHANGES = 4096, HIP_CHANGES_PER_STEP = 16 };

struct step {
    void *program;
    struct dispatch dispatch;
    void **buffers;
    int64_t *words;
    bool waits;
};

/* A change names a node of the graph, which must therefore last as long as the executable. */
struct native {
    void *graph, *executable;
    void **nodes; /* one for each step */
    size_t changes;
};

struct sequence {
    struct gpu *gpu;
    struct native native;
    size_t count;
    struct step steps[];
};

static bool is_hip(const struct gpu *gpu) { return gpu->context.driver->vendor == VENDOR_HIP; }

/* ---- The driver's graph ---- */

struct node_parameters {
    union {
        struct cuda_kernel_node cuda;
        struct hip_kernel_node hip;
    } node;
    struct kernel_call call;
};

static void describe_node(const struct gpu *gpu, const struct step *step, struct node_parameters *parameters)
{
    struct kernel_call *call = &parameters->call;
    kernel_call_prepare(call, step->program, &step->dispatch, step->words);
    if (is_hip(gpu))
        parameters->node.hip =
            (struct hip_kernel_node){.function = call->function,
                                     .grid = {call->grid[0], call->grid[1], call->grid[2]},
                                     .block = {call->block[0], call->block[1], call->block[2]},
                                     .shared_bytes = call->shared_bytes,
                                     .arguments = call->arguments};
    else
        parameters->node.cuda =
            (struct cuda_kernel_node){.function = call->function,
                                      .grid = {call->grid[0], call->grid[1], call->grid[2]},
                                      .block = {call->block[0], call->block[1], call->block[2]},
                                      .shared_bytes = call->shared_bytes,
                                      .arguments = call->arguments};
}

/* HIP runs branches on streams of its own, with events between them, so it gets a chain. */
static size_t end_of_phase(const struct sequence *sequence, size_t first)
{
    size_t end = first + 1;
    while (end < sequence->count && !sequence->steps[end].waits && !is_hip(sequence->gpu))
        end++;
    return end;
}

/* Steps `first` to `end` come after `previous` to `first`, through an empty node where that saves edges. */
static int add_phase(const struct sequence *sequence, struct native *native, size_t previous, size_t first,
                     size_t end)
{
    const struct context *context = &sequence->gpu->context;
    size_t count = first - previous;
    void *join = NULL, **earlier = count > 0 ? &native->nodes[previous] : NULL;
    int result = GPU_SUCCESS;
    if (count * (end - first) > end - previous) {
        result = context_call(context, cuda_add_join, &join, native->graph, earlier, count);
        earlier = &join;
        count = 1;
    }
    for (size_t i = first; i < end && result == GPU_SUCCESS; i++) {
        struct node_parameters parameters;
        describe_node(sequence->gpu, &sequence->steps[i], &parameters);
        result = context_call(context, add_kernel, &native->nodes[i], native->graph, earlier, count,
                              &parameters.node);
    }
    return result;
}

/* Only CUDA promises to keep an executable until its runs are done. */
static void native_free(struct gpu *gpu, const struct native *native)
{
    if (native->executable && is_hip(gpu))
        gpu_drain(gpu);
    if (native->executable)
        context_clean_up(&gpu->context, executable_destroy, native->executable);
    if (native->graph)
        context_clean_up(&gpu->context, graph_destroy, native->graph);
    free(native->nodes);
}

/* Gives the sequence a graph of its steps as they are now. On failure it keeps the one that it has. */
static omk_status rebuild(struct sequence *sequence)
{
    struct gpu *gpu = sequence->gpu;
    struct native native = {.nodes = calloc(sequence->count + 1, sizeof *native.nodes)};
    if (!native.nodes)
        return out_of_memory();
    int result = context_call(&gpu->context, graph_create, &native.graph, 0);
    for (size_t previous = 0, first = 0; first < sequence->count && result == GPU_SUCCESS;) {
        const size_t end = end_of_phase(sequence, first);
        result = add_phase(sequence, &native, previous, first, end);
        previous = first;
        first = end;
    }
    void *executable = NULL;
    if (result == GPU_SUCCESS)
        call_with_relief(result, gpu, instantiate, &executable, native.graph, 0);
    native_free(gpu, result == GPU_SUCCESS ? &sequence->native : &native);
    if (result == GPU_SUCCESS)
        sequence->native = (struct native){native.graph, executable, native.nodes, 0};
    return driver_check(gpu->context.driver, result, "make a native graph");
}

/* ---- Sequences ---- */

static omk_status copy_step(const struct gpu *gpu, const struct sequence_step *from, struct step *step)
{
    const struct dispatch *dispatch = from->dispatch;
    if (!words_go_by_value(&gpu->target, dispatch))
        return failure(OMK_UNAVAILABLE, "a launch has more values than fit among a kernel's arguments");
    *step = (struct step){from->program, *dispatch, calloc(dispatch->buffer_count + 1, sizeof *step->buffers),
                          calloc(dispatch->word_count + 1, sizeof *step->words), from->waits};
    if (!step->buffers || !step->words)
        return out_of_memory();
    for (int i = 0; i < dispatch->buffer_count; i++)
        step->buffers[i] = dispatch->buffers[i];
    step->dispatch.buffers = step->buffers;
    memcpy(step->words, dispatch->words, dispatch->word_count * sizeof *step->words);
    return OMK_OK;
}

/* Whatever keeps the driver from making a graph, plain launches may still work. */
omk_status gpu_sequence_new(void *device, size_t count, const struct sequence_step *steps, void **made)
{
    struct gpu *gpu = device;
    if (!gpu->context.driver->has_graphs)
        return failure(OMK_UNAVAILABLE, "the driver is too old for native graphs");
    struct sequence *sequence = calloc(1, sizeof *sequence + count * sizeof *sequence->steps);
    if (!sequence)
        return out_of_memory();
    sequence->gpu = gpu;
    sequence->count = count;
    omk_status status = OMK_OK;
    for (size_t i = 0; i < count && status == OMK_OK; i++)
        status = copy_step(gpu, &steps[i], &sequence->steps[i]);
    if (status == OMK_OK)
        status = rebuild(sequence);
    if (status == OMK_OK) {
        *made = sequence;
        return OMK_OK;
    }
    gpu_sequence_free(sequence);
    log_message(OMK_LOG_INFO, "launching %zu kernels one by one: %s", count, error_draft());
    return failure(OMK_UNAVAILABLE, "%s", error_draft());
}

omk_status gpu_sequence_change(void *state, size_t index, const struct sequence_step *step)
{
    struct sequence *sequence = state;
    struct step *own = &sequence->steps[index];
    struct node_parameters parameters;
    memcpy(own->words, step->dispatch->words, own->dispatch.word_count * sizeof *own->words);
    describe_node(sequence->gpu, own, &parameters);
    sequence->native.changes++;
    return context_do(&sequence->gpu->context, "change a native graph", executable_change,
                      sequence->native.executable, sequence->native.nodes[index], &parameters.node);
}

omk_status gpu_sequence_run(void *queue_state, void *state)
{
    struct gpu_queue *queue = queue_state;
    struct sequence *sequence = state;
    /* If this fails, the old executable is still right. */
    if (is_hip(queue->gpu) && sequence->native.changes > HIP_CHANGES + HIP_CHANGES_PER_STEP * sequence->count)
        (void)rebuild(sequence);
    int result;
    call_with_relief(result, queue->gpu, executable_launch, sequence->native.executable, queue->stream);
    queue->submitted++;
    return driver_check(queue->gpu->context.driver, result, "launch a native graph");
}

void gpu_sequence_free(void *state)
{
    struct sequence *sequence = state;
    native_free(sequence->gpu, &sequence->native);
    for (size_t i = 0; i < sequence->count; i++) {
        free(sequence->steps[i].buffers);
        free(sequence->steps[i].words);
    }
    free(sequence);
}
