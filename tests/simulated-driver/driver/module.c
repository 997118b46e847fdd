/* Modules, and launches of their kernels. A function's handle is its module's plus its place there. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "core.h"

enum { ARGUMENT_LIMIT = 4096, ARGUMENT_ALIGNMENT = 16, SHARED_LIMIT = 48 << 10 };

struct function {
    struct kernel kernel;
    bool is_pointer[MAX_PARAMETERS];
    int cache_preference;
    void (*run)(const unsigned shape[6], void **arguments, bool backwards);
    struct cooperation cooperation; /* zero if the module has no barrier and no shared memory */
};

struct module {
    struct object object;
    void *library;
    int function_count;
    struct function functions[MAX_KERNELS];
};

struct launch {
    struct work work;
    uintptr_t function;
    unsigned shape[6];
    _Alignas(ARGUMENT_ALIGNMENT) char values[];
};

static void bind_symbol(void *library, const char *prefix, const char *name, void *slot)
{
    char symbol[160];
    snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    void *address = dlsym(library, symbol);
    if (!address)
        give_up("%s", dlerror());
    memcpy(slot, &address, sizeof address);
}

static void bind_cooperation(void *library, const char *name, struct cooperation *cooperation)
{
    char **bounds;
    bind_symbol(library, "simulated_", "shared_bounds", &bounds);
    void (**barrier)(int) = dlsym(library, "simulated_barrier");
    if (barrier)
        *barrier = block_barrier;
    else if (!bounds[0])
        return;
    bind_symbol(library, "simulated_thread_", name, &cooperation->run_thread);
    cooperation->shared = bounds[0];
    cooperation->shared_size = (uintptr_t)bounds[1] - (uintptr_t)bounds[0];
}

/* The host's compiler must agree with the real one on the parameters, and tells which are pointers. */
static void bind_function(void *library, const struct kernel *kernel, struct function *function)
{
    void (*describe)(int *sizes, bool *is_pointer);
    int sizes[MAX_PARAMETERS];
    function->kernel = *kernel;
    bind_symbol(library, "simulated_run_", kernel->name, &function->run);
    bind_symbol(library, "simulated_describe_", kernel->name, &describe);
    bind_cooperation(library, kernel->name, &function->cooperation);
    describe(sizes, function->is_pointer);
    if (memcmp(sizes, kernel->sizes, kernel->parameter_count * sizeof *sizes) != 0)
        give_up("the parameters of %s have other sizes on the host", kernel->name);
}

enum outcome module_load(uintptr_t *handle, const void *code)
{
    int device;
    enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS)
        return outcome;
    struct image image = image_at(code);
    struct text source = {0};
    if (!folder_recall(image.code, image.size, ".source", &source))
        return mistake(BAD_IMAGE, "no compiler that used %s emitted this image", settings.folder);
    outcome = face.read_image(&image);
    trace("%s for %s", image.is_elf ? "binary" : "text", image.target);
    if (outcome == SUCCESS) {
        unlock();
        void *library = image_load_on_host(&image, text_string(&source));
        lock();
        struct module *module = object_add(MODULE, device, sizeof *module);
        module->library = library;
        module->function_count = image.kernel_count;
        for (int i = 0; i < image.kernel_count; i++)
            bind_function(library, &image.kernels[i], &module->functions[i]);
        *handle = module->object.handle;
    }
    text_free(&source);
    return outcome;
}

static enum outcome module_find(uintptr_t handle, struct module **module)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS && outcome != ILLEGAL_ADDRESS)
        return outcome;
    *module = object_find(MODULE, handle);
    if (*module && (*module)->object.device == device)
        return SUCCESS;
    mistake(BAD_HANDLE, "no such module on device %d", device);
    return BAD_HANDLE;
}

/* It waits for nothing, so a launch that is still queued will fault. */
enum outcome module_unload(uintptr_t handle)
{
    struct module *module;
    const enum outcome outcome = module_find(handle, &module);
    if (outcome == SUCCESS) {
        dlclose(module->library);
        object_remove(MODULE, module);
    }
    return outcome;
}

enum outcome module_function(uintptr_t *function, uintptr_t handle, const char *name)
{
    struct module *module;
    const enum outcome outcome = module_find(handle, &module);
    if (outcome != SUCCESS)
        return outcome;
    for (int i = 0; i < module->function_count; i++)
        if (strcmp(module->functions[i].kernel.name, name) == 0) {
            *function = handle + i;
            return SUCCESS;
        }
    return mistake(NOT_FOUND, "the module has no kernel %s", name);
}

static enum outcome function_find(uintptr_t handle, struct function **function)
{
    struct module *module;
    const enum outcome outcome = module_find(handle - handle % MAX_KERNELS, &module);
    if (outcome == SUCCESS)
        *function = &module->functions[handle % MAX_KERNELS];
    return outcome;
}

enum outcome function_attribute(int *value, enum attribute attribute, uintptr_t handle)
{
    struct function *function;
    const enum outcome outcome = function_find(handle, &function);
    if (attribute == UNKNOWN_ATTRIBUTE)
        give_up("that attribute is not simulated");
    if (outcome == SUCCESS)
        *value = attribute == MAX_THREADS ? function->kernel.max_threads : function->kernel.registers;
    return outcome;
}

enum outcome function_prefer(uintptr_t handle, int preference)
{
    struct function *function;
    const enum outcome outcome = function_find(handle, &function);
    if (outcome != SUCCESS)
        return outcome;
    if (preference < 0 || preference > 3)
        return mistake(BAD_VALUE, "%d is not a cache preference", preference);
    function->cache_preference = preference;
    return SUCCESS;
}

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
static struct sigaction saved_actions[COUNT_OF(fatal_signals)];
static _Thread_local sigjmp_buf *volatile escape;

static void restore_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &saved_actions[i], NULL);
}

/* Another thread's fault is its own, and happens again once this returns. */
static void on_fault(int signal)
{
    if (escape)
        siglongjmp(*escape, signal);
    restore_handlers();
}

/* Launches take turns in running their threads backwards. */
static bool run_threads(const struct function *function, struct launch *launch)
{
    static bool backwards;
    backwards = !backwards;
    void *arguments[MAX_PARAMETERS];
    char *value = launch->values;
    for (int i = 0; i < function->kernel.parameter_count; i++) {
        arguments[i] = value;
        value += round_up(function->kernel.sizes[i], ARGUMENT_ALIGNMENT);
    }
    if (function->cooperation.run_thread)
        return blocks_run(&function->cooperation, launch->shape, arguments, backwards);
    function->run(launch->shape, arguments, backwards);
    return true;
}

/* False, after a mistake is counted, if the kernel did not finish. */
static bool run_guarded(const struct function *function, struct launch *launch)
{
    sigjmp_buf here;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = on_fault}, &saved_actions[i]);
    volatile bool has_finished = false;
    if (sigsetjmp(here, 1) == 0) {
        escape = &here;
        has_finished = run_threads(function, launch);
    } else
        mistake(SUCCESS, "a kernel left its memory, made a misaligned access, or trapped");
    escape = NULL;
    restore_handlers();
    return has_finished;
}

static bool run_launch(struct work *work)
{
    struct launch *launch = (struct launch *)work;
    const struct module *module = object_find(MODULE, launch->function - launch->function % MAX_KERNELS);
    if (!module)
        return mistake(SUCCESS, "a module was unloaded while its kernel was queued"), false;
    return run_guarded(&module->functions[launch->function % MAX_KERNELS], launch);
}

static enum outcome check_shape(const struct function *function, const unsigned shape[6], unsigned shared)
{
    const struct kernel *kernel = &function->kernel;
    static const unsigned limits[6] = {INT32_MAX, 65535, 65535, 1024, 1024, 64};
    for (int i = 0; i < 6; i++)
        if (shape[i] == 0 || shape[i] > limits[i])
            return mistake(BAD_VALUE, "the %s has an extent of %u", i < 3 ? "grid" : "block", shape[i]);
    if (function->cooperation.run_thread && (shape[1] > 1 || shape[2] > 1 || shape[4] > 1 || shape[5] > 1))
        give_up("barriers and shared memory in launches of several dimensions are not simulated");
    if (!face.has_contexts && (uint64_t)shape[0] * shape[3] > UINT32_MAX)
        return mistake(BAD_VALUE, "HIP takes fewer than 2^32 threads along an axis");
    if (shape[3] * shape[4] * shape[5] > (unsigned)kernel->max_threads)
        return mistake(TOO_MANY_THREADS, "the kernel allows blocks of %d threads", kernel->max_threads);
    return shared > SHARED_LIMIT ? mistake(BAD_VALUE, "too much shared memory") : SUCCESS;
}

static bool can_reach(int device, const struct memory *memory)
{
    return memory->kind != ON_DEVICE || memory->object.device == device ||
           peer_is_enabled(device, memory->object.device);
}

static enum outcome check_arguments(const struct function *function, void **arguments, size_t *size)
{
    size_t passed = 0;
    for (int i = 0; i < function->kernel.parameter_count; i++) {
        void *pointer = NULL;
        if (function->is_pointer[i])
            memcpy(&pointer, arguments[i], sizeof pointer);
        if (pointer && !(memory_at(pointer) && can_reach(context_current(), memory_at(pointer))))
            return mistake(BAD_VALUE, "argument %d points to memory that the device cannot reach", i);
        passed += function->kernel.sizes[i];
        *size += round_up(function->kernel.sizes[i], ARGUMENT_ALIGNMENT);
    }
    return passed > ARGUMENT_LIMIT ? mistake(BAD_VALUE, "the arguments take %zu bytes", passed) : SUCCESS;
}

/* A kernel can touch only the allocations that its arguments point into. */
static void take_arguments(struct launch *launch, const struct kernel *kernel, void **arguments)
{
    char *value = launch->values;
    for (int i = 0; i < kernel->parameter_count; i++) {
        void *const *words = memcpy(value, arguments[i], kernel->sizes[i]);
        for (size_t word = 0; word < kernel->sizes[i] / sizeof(void *); word++) {
            const struct memory *memory = memory_at(words[word]);
            if (memory && can_reach(context_current(), memory))
                work_uses(&launch->work, memory);
        }
        value += round_up(kernel->sizes[i], ARGUMENT_ALIGNMENT);
    }
}

enum outcome launch_prepare(struct work **work, uintptr_t handle, const unsigned shape[6], unsigned shared,
                            void **arguments)
{
    struct function *function;
    size_t size = sizeof(struct launch);
    enum outcome outcome = function_find(handle, &function);
    if (outcome != SUCCESS || (outcome = check_shape(function, shape, shared)) != SUCCESS ||
        (outcome = check_arguments(function, arguments, &size)) != SUCCESS)
        return outcome;

    struct launch *launch = work_new(size, run_launch);
    launch->function = handle;
    memcpy(launch->shape, shape, sizeof launch->shape);
    take_arguments(launch, &function->kernel, arguments);
    census.device = context_current();
    census.cache_preference = function->cache_preference;
    census.registers = function->kernel.registers;
    trace("on device %d", settings.physical[census.device]);
    *work = &launch->work;
    return SUCCESS;
}

enum outcome launch(uintptr_t handle, const unsigned shape[6], unsigned shared, uintptr_t stream,
                    void **arguments)
{
    struct work *work = NULL;
    const enum outcome outcome = launch_prepare(&work, handle, shape, shared, arguments);
    return outcome == SUCCESS ? stream_submit(stream, work) : outcome;
}
