/* A growing array. Start from {0}. */
#ifndef GRAPH_LIST_H
#define GRAPH_LIST_H

#include "base/common.h"

#define LIST_OF(type) \
    struct {          \
        type *items;  \
        int count;    \
    }

/* Adds a zeroed item and gives its address, which lasts until the next one is added; NULL, with a draft, if
 * there is no memory. */
#define list_add(list) list_grow(&(list)->items, &(list)->count, sizeof(__typeof__(*(list)->items)))
void *list_grow(void *items, int *count, size_t size);

#endif
