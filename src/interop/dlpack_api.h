/* DLPack's binary interface, declared so that the build needs no header of it. */
#ifndef INTEROP_DLPACK_API_H
#define INTEROP_DLPACK_API_H

#include <stdint.h>

/* Exports claim the earliest version, since they use nothing that came later. */
enum { DL_MINOR_VERSION = 0 };

/* (name, value, DLPack's name) */
/* clang-format off */
#define DL_CONSTANTS(X)                                   \
    X(DL_MAJOR_VERSION, 1, DLPACK_MAJOR_VERSION)          \
    X(DL_READ_ONLY, 1, DLPACK_FLAG_BITMASK_READ_ONLY)     \
    X(DL_CPU, 1, kDLCPU)                                  \
    X(DL_CUDA, 2, kDLCUDA)                                \
    X(DL_CUDA_HOST, 3, kDLCUDAHost)                       \
    X(DL_OPENCL, 4, kDLOpenCL)                            \
    X(DL_ROCM, 10, kDLROCM)                               \
    X(DL_ROCM_HOST, 11, kDLROCMHost)                      \
    X(DL_EXTENSION, 12, kDLExtDev)                        \
    X(DL_CUDA_MANAGED, 13, kDLCUDAManaged)                \
    X(DL_INT, 0, kDLInt)                                  \
    X(DL_UINT, 1, kDLUInt)                                \
    X(DL_FLOAT, 2, kDLFloat)                              \
    X(DL_BOOL, 6, kDLBool)
/* clang-format on */

#define DL_ENUMERATOR(name, value, theirs) name = (value),
enum { DL_CONSTANTS(DL_ENUMERATOR) };

/* The members have DLPack's names. */
struct dl_tensor {
    void *data;
    struct {
        int32_t device_type, device_id;
    } device;
    int32_t ndim;
    struct {
        uint8_t code, bits;
        uint16_t lanes;
    } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
};

struct dl_legacy {
    struct dl_tensor dl_tensor;
    void *manager_ctx;
    void (*deleter)(struct dl_legacy *self);
};

struct dl_versioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    struct dl_tensor dl_tensor;
};

#endif
