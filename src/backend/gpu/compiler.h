/* NVRTC and hipRTC. */
#ifndef BACKEND_GPU_COMPILER_H
#define BACKEND_GPU_COMPILER_H

#include "backend/backend.h"
#include "backend/gpu/driver.h"

enum { MAX_ARCHITECTURE = 64 };

/* What a target is wanted for. */
struct compiler_request {
    enum vendor vendor;
    char architecture[MAX_ARCHITECTURE]; /* such as sm_90, compute_90 for PTX, or gfx90a:xnack- */
    int driver_version;                  /* 0 where there is no device */
    int max_registers;                   /* 0 for no limit */
};

struct compiler_library {
    struct compiler_api api;
    int major, minor;
    char architecture[MAX_ARCHITECTURE]; /* the one to compile for */
    struct text stamp;                   /* tells this library from any other */
};

/* compiler_search.c: finds a library that suits the request. Else it drafts why and how to get one. */
omk_status compiler_search(const struct compiler_request *request, struct compiler_library *library);

/* compiler.c. With no library the target still opens, so that cached code can run. */
omk_status gpu_target_open(const struct compiler_request *request, struct target *target);
void gpu_target_close(struct target *target);
omk_status gpu_compile(const struct target *target, const struct compilation *compilation, struct text *code);

/* suits.c */
int gpu_suits(const struct target *own, const char *name, const char *needs, struct text *objection);

/* resources.c: lines on registers, spills and stack. */
void describe_cuda_resources(const char *log, struct text *report);
void describe_hip_resources(const struct text *code, struct text *report);

#endif
