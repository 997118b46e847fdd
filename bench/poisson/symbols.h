/* A peer's library. A failure ends the program. */
#ifndef BENCH_SYMBOLS_H
#define BENCH_SYMBOLS_H

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

static inline void *open_peer(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    return library;
}

static inline void *find_symbol(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        errx(EXIT_FAILURE, "%s", dlerror());
    return symbol;
}

#endif
