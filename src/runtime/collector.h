/* The entries of a bundle that is being made. Any thread may add to them. Failures are drafted. */
#ifndef RUNTIME_COLLECTOR_H
#define RUNTIME_COLLECTOR_H

#include "runtime/container.h"
#include "runtime/device.h"

struct collected {
    struct container_entry entry; /* a program's content is its source until it is compiled */
    omk_device *device;           /* whose target it is to be compiled for; NULL unless it is a program */
    enum math_mode math;
    bool is_optional; /* the bundle is complete without it */
};

/* Start from {.lock = PTHREAD_MUTEX_INITIALIZER}. */
struct collector {
    pthread_mutex_t lock;
    size_t count;
    struct collected **items;
    void *by_name;

    /* For the work that its devices are given next. */
    bool takes_optional, bakes_no_struct;
};

/* Entries with one name are taken to do the same, and one of them stands. */
omk_status collector_add(struct collector *collector, const char *name, const char *label,
                         struct bytes content);
/* NULL if there is none. */
const struct container_entry *collector_find(struct collector *collector, const char *name);
void collector_free(struct collector *collector);

/* Adds a program to the device's collector, which compiles it later. The name is one line, and is what
 * program_from_bundle finds it by. */
omk_status program_collect(omk_device *device, const char *name, const char *label,
                           const struct compilation *compilation);

#endif
