/* The texts of the kernels and the baselines, embedded so that an installed copy needs no source tree. */
#ifndef BENCH_SOURCES_H
#define BENCH_SOURCES_H

struct bench_source {
    const char *name; /* as an #include line gives it */
    const char *text;
};

/* Written by CMakeLists.txt. The last name is NULL. */
extern const struct bench_source bench_sources[];

enum paste {
    PASTE_QUOTED, /* #include "name" only: omnikern supplies its own <omnikern/kernel.h> */
    PASTE_ALL,
    PASTE_FOR_DEVICE /* all, and <math.h> is left out: a device's compiler has its functions, and no such file
                      */
};

/* A file's text with the embedded headers that it includes pasted in, to be freed. It names no folder, so one
 * entry of omnikern's cache serves every run. */
char *source_with_headers(const char *name, enum paste which);

#endif
