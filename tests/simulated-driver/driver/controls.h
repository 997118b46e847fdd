/* What a test can ask of the simulated driver, and make it do. The library exports one `struct controls`. */
#ifndef SIMULATED_CONTROLS_H
#define SIMULATED_CONTROLS_H

#include <stdbool.h>
#include <stddef.h>

#define CONTROLS_SYMBOL "simulated_controls"

enum kind { CONTEXT, MEMORY, STREAM, EVENT, MODULE, PROGRAM, BLAS_HANDLE, GRAPH, EXECUTABLE, KIND_COUNT };
enum { MAX_DEVICES = 8 };

struct census {
    int live[KIND_COUNT];
    size_t used[MAX_DEVICES]; /* bytes of each device's memory */
    int pending;              /* copies, fills and launches that have not run */
    int mistakes;             /* calls that were refused as wrong, and faults in work that ran */
    /* Of the latest launch. The preference is 0 to 3, as both vendors number it. */
    int device, cache_preference, registers;
    int nodes, edges; /* of the graph that was instantiated last */
};

struct controls {
    struct census (*census)(void);
    /* How often a function has been called. Names have no suffix such as _v2. */
    int (*calls)(const char *function);
    /* Makes the nth call from now fail, of one function or, with NULL, of any but the compiler's. An nth of 0
     * cancels that. */
    void (*fail_call)(const char *function, int nth);
    /* The function that has failed on demand since the last `fail_call`, or NULL. */
    const char *(*failed)(void);
    /* Sets each device's memory to this many bytes, and gives what it was. */
    size_t (*resize)(size_t memory);
};

#endif
