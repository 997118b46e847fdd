/* Runs kernels that have barriers or shared memory. Each thread of a block is a fiber, which runs until it
 * meets a barrier and then hands over to its neighbour. The end of the kernel counts as a barrier too. */
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "core.h"

/* A GPU gives a thread 512 KiB at most. The guard is a whole page on every host. */
enum { BLOCK_LIMIT = 1024, STACK_SIZE = 640 << 10, GUARD_SIZE = 64 << 10, KERNEL_END = 0 };

#ifdef __x86_64__
/* swapcontext makes a system call. This keeps the registers that a call must keep, on the fiber's stack. */
typedef void **fiber;
void fiber_switch(fiber *from, fiber *to);
__asm__(".pushsection .text\n"
        "fiber_switch:\n"
        "    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov (%rsi), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
        "    ret\n"
        ".popsection");

static void fiber_prepare(fiber *self, char *stack, size_t size, void (*entry)(void))
{
    const struct {
        void *registers[6];
        void (*entry)(void);
        void *caller;
    } frame = {.entry = entry};
    *self = memcpy(stack + size - sizeof frame, &frame, sizeof frame);
}
#else
typedef ucontext_t fiber;
static void fiber_switch(fiber *from, fiber *to) { swapcontext(from, to); }

static void fiber_prepare(fiber *self, char *stack, size_t size, void (*entry)(void))
{
    getcontext(self);
    self->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(self, entry, 0);
}
#endif

static fiber threads[BLOCK_LIMIT], launcher;
static struct run {
    const struct cooperation *kernel;
    const unsigned *shape;
    void **arguments;
    unsigned block, thread;
    bool is_descending;
    unsigned arrived; /* how many threads wait at `barrier` */
    int barrier;
    bool has_diverged;
} run;

void block_barrier(int barrier)
{
    fiber *self = &threads[run.thread];
    if (run.arrived++ == 0)
        run.barrier = barrier;
    run.has_diverged = barrier != run.barrier;
    const bool is_last = run.arrived == run.shape[3];
    if (run.has_diverged || (is_last && barrier == KERNEL_END))
        fiber_switch(self, &launcher);
    else if (is_last) {
        /* It is the first in the opposite order, so it just goes on. */
        run.arrived = 0;
        run.is_descending = !run.is_descending;
    } else {
        run.thread = run.is_descending ? run.thread - 1 : run.thread + 1;
        fiber_switch(self, &threads[run.thread]);
    }
}

static void thread_main(void)
{
    for (;;) {
        run.kernel->run_thread(run.shape, run.arguments, run.block, run.thread);
        block_barrier(KERNEL_END);
    }
}

/* Stacks are kept for later launches. */
static void prepare_thread(unsigned thread)
{
    static char *stacks[BLOCK_LIMIT];
    if (!stacks[thread]) {
        char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (stack == MAP_FAILED || mprotect(stack, GUARD_SIZE, PROT_NONE) != 0)
            give_up("no memory for the stack of a thread");
        stacks[thread] = stack;
    }
    /* Tops at one offset in their pages would all compete for the same lines of the cache. */
    const size_t stagger = (size_t)(thread % 16) * 256;
    fiber_prepare(&threads[thread], stacks[thread], STACK_SIZE - stagger, thread_main);
}

bool blocks_run(const struct cooperation *kernel, const unsigned shape[6], void **arguments, bool backwards)
{
    run = (struct run){.kernel = kernel, .shape = shape, .arguments = arguments};
    for (unsigned thread = 0; thread < shape[3]; thread++)
        prepare_thread(thread);
    for (unsigned turn = 0; turn < shape[0] && !run.has_diverged; turn++) {
        if (kernel->shared_size > 0)
            memset(kernel->shared, POISON, kernel->shared_size);
        run.block = backwards ? shape[0] - 1 - turn : turn;
        run.is_descending = backwards != (turn % 2 == 1);
        run.thread = run.is_descending ? shape[3] - 1 : 0;
        run.arrived = 0;
        fiber_switch(&launcher, &threads[run.thread]);
    }
    if (run.has_diverged)
        mistake(SUCCESS,
                "only some threads of block %u reach a barrier: thread %u parts from the %u before it",
                run.block, run.thread, run.arrived - 1);
    return !run.has_diverged;
}
