/* This rank's block of a periodic box of side 2 pi, which is cut into size^3 equal elements. */
#ifndef MESH_H
#define MESH_H

#include <stdint.h>

/* The first `inner` elements have all three of their neighbours ahead on this rank. A neighbour on another
 * rank is a ghost, whose number is from `count` to below count + ghosts. */
struct mesh {
    int size, first[3], extent[3];
    double width; /* of an element */
    int64_t count, inner, ghosts;
    int64_t *number; /* of the element in each cell of the block, x fastest */
};

struct mesh mesh_new(int size);

/* A cell's index along an axis, within the block. */
int mesh_index(const struct mesh *mesh, int64_t cell, int axis);

/* Gives each element's neighbour along an axis, ahead (step 1) or behind (-1). Lists in `edge` the elements
 * that are ghosts of another rank in this way, in the order of those, and returns how many. */
int64_t mesh_neighbours(const struct mesh *mesh, int axis, int step, int64_t *neighbour, int64_t *edge);

#endif
