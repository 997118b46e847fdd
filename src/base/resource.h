/* The process's resources: their names, what implies what, and what has been declared or removed. Nothing
 * here runs a probe, so a back end may ask at any time. A resource is known by its index. Failures are
 * drafted. */
#ifndef BASE_RESOURCE_H
#define BASE_RESOURCE_H

#include "base/target.h"
#include "base/text.h"

enum {
    NO_RESOURCE = -1,
    RESOURCE_CPU1,
    RESOURCE_CPU_THREADS,
    RESOURCE_CPU_COMPILE,
    RESOURCE_BLAS,
    RESOURCE_CUDA_RUN,
    RESOURCE_CUDA_COMPILE,
    RESOURCE_CUDA_DEV,
    RESOURCE_CUDA_BLAS,
    RESOURCE_HIP_RUN,
    RESOURCE_HIP_COMPILE,
    RESOURCE_HIP_DEV,
    RESOURCE_HIP_BLAS,
    RESOURCE_OPENCL,
    RESOURCE_MIC,
    BUILT_IN_RESOURCES,
    MAX_RESOURCES = 256
};

/* ---- Obeying. These three take NO_RESOURCE too. ---- */

/* Call it before any use of the resource. It fails if that, or one that it implies, has been removed, and for
 * all while OMNIKERN_RESOURCES cannot be understood. */
omk_status resource_permit(int resource);
bool resource_is_declared(int resource);
/* For a use that found it missing: if it was declared, puts that before the draft. Gives OMK_UNAVAILABLE. */
omk_status resource_was_missing(int resource);

/* OpenCL's compiler is a part of its driver, so that has NO_RESOURCE. */
int compile_resource(const struct target *target);
/* It has a compiler, which may be used. It may leave a draft. */
bool target_can_compile(const struct target *target);

/* ---- The list ---- */

struct resource_set {
    bool has[MAX_RESOURCES];
};

/* A copy of what is known of one. */
struct resource {
    const char *name;        /* it lasts as long as the process */
    const char *declared_by; /* "the program" or the variable's name; NULL if it is not declared */
    bool is_defined;         /* and not only named in OMNIKERN_RESOURCES */
    omk_resource_probe *probe;
    void *user;
    struct resource_set implied; /* directly or not */
};
struct resource resource_at(int resource);
int resource_count(void);

/* NO_RESOURCE, with a draft that lists the known names, if there is none. */
int resource_find(const char *name);
/* Finds each of the names between separators, and stores it once in `found`, which has room for all
 * resources. The list may be NULL. Gives their number, or -1. */
int resource_find_all(const char *list, char separator, int *found);

omk_status resource_define(const char *name, const char *implies, omk_resource_probe *probe, void *user,
                           int *resource);
omk_status resource_imply(int resource, const char *implies);
void resource_declare(int resource, bool is_there);
omk_status resources_start_again(void);

#endif
