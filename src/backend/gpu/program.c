/* Loading and launching kernels. */
#include <stdlib.h>
#include <string.h>

#include "backend/gpu/gpu.h"
#include "base/error.h"

/* The prelude of HIP promises the compiler no larger block. Registers are handed out by the block, so a
 * kernel that needs many keeps more threads resident in smaller ones. */
enum { LARGE_BLOCK = 256, SMALL_BLOCK = 128, MANY_REGISTERS = 40 };

/* Within both vendors' limits. A kernel with more points has 64-bit indices, and strides over the grid. */
static const int64_t max_grid_threads = INT32_MAX;

struct program {
    void *module, *function;
    unsigned block_threads;
    bool is_foreign;
    struct foreign_code foreign; /* without its bytes and entry */
};

static omk_status load_module(struct gpu *gpu, const void *code, struct program *program)
{
    const struct driver *driver = gpu->context.driver;
    int result;
    call_with_relief(result, gpu, module_load, &program->module, code);
    if (program->is_foreign && driver_check(driver, result, "load the module") != OMK_OK)
        return failure(error_draft_status(), "%s; the device is %s, with a driver for CUDA %d.%d",
                       error_draft(), gpu->target.name, driver->version / 1000, driver->version % 1000 / 10);
    if (driver->vendor == VENDOR_CUDA && result == GPU_CUDA_PTX_TOO_NEW)
        return failure(
            OMK_UNAVAILABLE,
            "NVRTC does not know %s, and its PTX is newer than the driver (CUDA %d.%d) can read; update "
            "the driver, or install an NVRTC that knows this GPU",
            gpu->target.name, driver->version / 1000, driver->version % 1000 / 10);
    return driver_check(driver, result, "load the kernel");
}

static omk_status prepare_function(const struct gpu *gpu, const char *entry, struct program *program)
{
    const struct context *context = &gpu->context;
    int limit = 0, registers = 0;
    int result = context_call(context, module_function, &program->function, program->module, entry);
    if (result == GPU_SUCCESS)
        result =
            context_call(context, function_attribute, &limit, GPU_FUNCTION_MAX_THREADS, program->function);
    if (result == GPU_SUCCESS)
        result =
            context_call(context, function_attribute, &registers, GPU_FUNCTION_REGISTERS, program->function);
    if (result == GPU_SUCCESS && context->driver->vendor == VENDOR_CUDA &&
        gpu->cache_preference != GPU_CUDA_PREFER_NONE)
        result = context_call(context, cuda_function_cache, program->function, gpu->cache_preference);
    if (result != GPU_SUCCESS)
        return driver_check(context->driver, result, "prepare the kernel");

    if (program->is_foreign) {
        const unsigned *block = program->foreign.block, threads = block[0] * block[1] * block[2];
        return threads <= (unsigned)limit
                   ? OMK_OK
                   : failure(OMK_INVALID, "option block needs at most %d threads for this entry, got %u",
                             limit, threads);
    }
    const int width = gpu->target.tile_width;
    if (limit < width)
        return failure(OMK_UNAVAILABLE,
                       "the kernel can have %d threads in a block, and needs %d; set max-registers", limit,
                       width);
    program->block_threads =
        (unsigned)smaller(limit - limit % width, registers > MANY_REGISTERS ? SMALL_BLOCK : LARGE_BLOCK);
    return OMK_OK;
}

/* The driver finds an image's size by itself: PTX ends in a NUL, and the others are ELF files. */
static omk_status load(struct gpu *gpu, const void *code, const char *entry, struct program model,
                       void **loaded)
{
    struct program *program = malloc(sizeof *program);
    if (!program)
        return out_of_memory();
    *program = model;
    omk_status status = load_module(gpu, code, program);
    if (status == OMK_OK && (status = prepare_function(gpu, entry, program)) != OMK_OK)
        context_clean_up(&gpu->context, module_unload, program->module);
    if (status == OMK_OK)
        *loaded = program;
    else
        free(program);
    return status;
}

omk_status gpu_load(void *device, const void *code, size_t size, void **loaded)
{
    (void)size;
    return load(device, code, ENTRY_NAME, (struct program){0}, loaded);
}

omk_status gpu_load_foreign(void *device, const struct foreign_code *code, void **loaded)
{
    struct program model = {.is_foreign = true, .foreign = *code};
    model.foreign.bytes = model.foreign.entry = NULL;
    return load(device, code->bytes, code->entry, model, loaded);
}

void gpu_unload(void *device, void *program)
{
    struct gpu *gpu = device;
    gpu_drain(gpu);
    context_clean_up(&gpu->context, module_unload, ((struct program *)program)->module);
    free(program);
}

static void prepare_foreign_call(struct kernel_call *call, const struct foreign_code *code,
                                 const int64_t *words)
{
    for (int axis = 0; axis < GRID_RANK; axis++) {
        call->grid[axis] = (unsigned)words[axis];
        call->block[axis] = code->block[axis];
    }
    call->shared_bytes = code->shared_bytes;
    for (int i = 0; i < code->parameter_count; i++)
        call->arguments[i] = (void *)&words[code->places[i]];
}

void kernel_call_prepare(struct kernel_call *call, const void *loaded, const struct dispatch *dispatch,
                         const void *last)
{
    const struct program *program = loaded;
    call->function = program->function;
    if (program->is_foreign) {
        prepare_foreign_call(call, &program->foreign, last);
        return;
    }
    for (int i = 0; i < dispatch->buffer_count; i++)
        call->arguments[i] = (void *)&dispatch->buffers[i];
    call->arguments[dispatch->buffer_count] = (void *)last;

    const int64_t threads =
        smaller(dispatch->items, max_grid_threads) * (dispatch->group ? dispatch->group : dispatch->lanes);
    call->block[0] = dispatch->group ? (unsigned)dispatch->group : program->block_threads;
    call->grid[0] = (unsigned)divide_up(smaller(threads, max_grid_threads), call->block[0]);
    call->block[1] = call->block[2] = call->grid[1] = call->grid[2] = 1;
    call->shared_bytes = 0;
}

/* A kernel's stack is allocated at its first launch. */
static omk_status submit(struct gpu_queue *queue, const struct program *program,
                         const struct dispatch *dispatch, const void *last)
{
    struct kernel_call call;
    int result;
    kernel_call_prepare(&call, program, dispatch, last);
    call_with_relief(result, queue->gpu, launch, call.function, call.grid[0], call.grid[1], call.grid[2],
                     call.block[0], call.block[1], call.block[2], call.shared_bytes, queue->stream,
                     call.arguments, NULL);
    queue->submitted++;
    return result == GPU_SUCCESS ? OMK_OK
                                 : driver_check(queue->gpu->context.driver, result, "launch the kernel");
}

/* The words pass through pinned memory, so that the host need not wait for the copy. */
static omk_status submit_with_words_in_memory(struct gpu_queue *queue, const struct program *program,
                                              const struct dispatch *dispatch)
{
    const size_t size = dispatch->word_count * sizeof *dispatch->words;
    struct allocation staged = {.size = size, .memory = OMK_PINNED},
                      words = {.size = size, .memory = OMK_DEVICE};
    omk_status status = gpu_allocate(queue->gpu, &staged, false);
    if (status != OMK_OK)
        return status;
    memcpy(staged.address, dispatch->words, size);
    status = gpu_allocate(queue->gpu, &words, false);
    if (status == OMK_OK) {
        status = gpu_copy(queue, (struct place){.allocation = &words}, (struct place){.allocation = &staged},
                          size);
        if (status == OMK_OK)
            status = submit(queue, program, dispatch, &words.handle);
        gpu_free(queue->gpu, &words);
    }
    gpu_free(queue->gpu, &staged);
    return status;
}

omk_status gpu_launch(void *state, void *program, const struct dispatch *dispatch)
{
    struct gpu_queue *queue = state;
    return words_go_by_value(&queue->gpu->target, dispatch)
               ? submit(queue, program, dispatch, dispatch->words)
               : submit_with_words_in_memory(queue, program, dispatch);
}
