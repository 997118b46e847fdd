/* The parts of the two CPU back ends. */
#ifndef BACKEND_CPU_CPU_H
#define BACKEND_CPU_CPU_H

#include "backend/backend.h"

/* host.c: the processor. */
struct host {
    char name[128];
    char features[256]; /* all that -march=native may depend on */
    int vector_bytes;
    int processors;             /* that this process may run on */
    int64_t memory, last_cache; /* bytes */
};
void host_describe(struct host *host);

/* levels.c: what code may assume of a processor. */
struct cpu_level {
    const char *name; /* of the target */
    const char *flag; /* NULL for this very processor, as are the rest */
    const char *needs;
    int vector_bytes;
};
/* Such as "x86-64-v3"; "" is "native". NULL, with a draft, if there is none. */
const struct cpu_level *cpu_level_named(const char *architecture);
const char *cpu_level_needs(const struct cpu_level *level);
/* As a back end's `suits`. */
int cpu_level_rank(const char *needs, struct text *objection);

/* vector_math.c: the library of SIMD math functions. Start from {0}. */
enum vector_library { VECTOR_AUTO, VECTOR_LIBMVEC, VECTOR_SLEEF, VECTOR_NONE };
struct vector_math {
    struct text path;        /* empty if there is none */
    struct text definitions; /* for the prelude */
    struct text variants;    /* for LLVM */
};
omk_status vector_math_find(enum vector_library wanted, int vector_bytes, struct vector_math *math);
void vector_math_free(struct vector_math *math);

/* compiler.c: fills `target` but for its geometry; its state is then the compiler. */
omk_status compiler_open(const struct options *options, const struct host *host, struct target *target);
/* The same for processors of that level, which need not be this one's. */
omk_status compiler_open_for(const struct cpu_level *level, const struct options *options,
                             struct target *target);
int compiler_suits(const struct target *own, const char *name, const char *needs, struct text *objection);
void compiler_close(void *state);
omk_status compiler_run(const struct target *target, const struct compilation *compilation,
                        struct text *code);

/* remarks.c: turns a compiler's optimisation remarks into lines for a person. */
void remarks_summarise(const char *remarks, struct text *report);
/* For a program whose loops are all the user's. */
void remarks_list_loops(const char *remarks, struct text *report);

/* memory.c. A pool keeps up to `limit` bytes of freed large blocks; with a NULL pool nothing is kept. Closing
 * one empties and releases it. It is counted, so whoever may free a block later than that retains it. */
enum { POOL_SHARE = 8 }; /* the usual limit is this part of the memory */
struct memory_pool *memory_pool_open(int64_t limit);
void memory_pool_close(struct memory_pool *pool);
omk_status memory_allocate(struct memory_pool *pool, struct allocation *allocation, bool zero);
void memory_free(struct memory_pool *pool, const struct allocation *allocation);

/* module.c: a shared object from its bytes. */
struct module {
    void *library;
    void (*entry)(void);
};
omk_status module_load(const void *code, size_t size, struct module *module);
void module_unload(struct module *module);

/* team.c: runs a range of items on one thread or on all. */
/* What a function has been seen to cost. Start from {0}. Threads that race on it lose only samples. */
struct cost {
    _Atomic float item_nanoseconds;
    _Atomic float team_nanoseconds; /* what a team adds to the time of one thread's share */
    _Atomic unsigned runs;
};
void team_run(int threads, range_function *function, struct cost *cost, const struct dispatch *dispatch);
void team_call(int threads, void (*body)(void *context, int thread, int threads), void *context);
void team_barrier(void);
void team_copy(int threads, void *to, const void *from, size_t size);

#endif
