/* OpenCL without omnikern, for the baselines. The library is opened when the bench runs. */
#ifndef BENCH_OPENCL_DIRECT_H
#define BENCH_OPENCL_DIRECT_H

#include <omnikern.h>

/* The members are OpenCL's handles. Start from {0}; direct_close accepts one that is half open. */
struct direct {
    void *device, *context, *queue;
};

/* Opens the first OpenCL device that has the name of this one. */
bool direct_open(const omk_device *device, struct direct *direct);
void direct_close(struct direct *direct);
/* How many doubles the device likes in a vector. */
int direct_vector_width(const struct direct *direct);

/* These give NULL on failure, and the functions that release accept that. The kernel is named `loop`. */
void *direct_kernel(const struct direct *direct, const char *source, const char *options);
void *direct_buffer(const struct direct *direct, void *contents, size_t size);
void direct_release_kernel(void *kernel);
void direct_release_buffer(void *buffer);
size_t direct_largest_group(const struct direct *direct, void *kernel);
bool direct_read(const struct direct *direct, void *buffer, void *contents, size_t size);
/* Copies that many times, and then waits. */
bool direct_copy(const struct direct *direct, void *to, void *from, size_t size, int64_t repeats);

struct direct_argument {
    size_t size;
    const void *value;
};

struct direct_launch {
    void *kernel;
    const struct direct_argument *arguments;
    unsigned count;
    size_t range, group;
    bool is_square; /* those are the extents of two axes */
};

/* Sets the arguments and launches, that many times, and then waits. */
bool direct_run(const struct direct *direct, const struct direct_launch *launch, int64_t repeats);

#endif
