#include "mesh.h"

#include <math.h>

#include "ranks.h"
#include "support.h"

static int64_t stride_of(const struct mesh *mesh, int axis)
{
    return axis == 0 ? 1 : mesh->extent[axis - 1] * stride_of(mesh, axis - 1);
}

int mesh_index(const struct mesh *mesh, int64_t cell, int axis)
{
    return (int)(cell / stride_of(mesh, axis) % mesh->extent[axis]);
}

static bool is_at_end(const struct mesh *mesh, int64_t cell, int axis, int step)
{
    return mesh_index(mesh, cell, axis) == (step > 0 ? mesh->extent[axis] - 1 : 0);
}

struct mesh mesh_new(int size)
{
    struct mesh mesh = {.size = size, .width = 2 * M_PI / size, .count = 1, .inner = 1};
    for (int axis = 0; axis < 3; axis++) {
        mesh.first[axis] = size * ranks.place[axis] / ranks.grid[axis];
        mesh.extent[axis] = size * (ranks.place[axis] + 1) / ranks.grid[axis] - mesh.first[axis];
        mesh.count *= mesh.extent[axis];
        mesh.inner *= mesh.extent[axis] - (ranks.grid[axis] > 1);
    }
    for (int axis = 0; axis < 3; axis++)
        if (ranks.grid[axis] > 1 && mesh.count / mesh.extent[axis] > mesh.ghosts)
            mesh.ghosts = mesh.count / mesh.extent[axis];

    mesh.number = allocate(mesh.count, sizeof *mesh.number);
    for (int64_t cell = 0, inner = 0, outer = mesh.inner; cell < mesh.count; cell++) {
        bool needs_ghost = false;
        for (int axis = 0; axis < 3; axis++)
            needs_ghost |= ranks.grid[axis] > 1 && is_at_end(&mesh, cell, axis, 1);
        mesh.number[cell] = needs_ghost ? outer++ : inner++;
    }
    return mesh;
}

int64_t mesh_neighbours(const struct mesh *mesh, int axis, int step, int64_t *neighbour, int64_t *edge)
{
    const int64_t stride = step * stride_of(mesh, axis);
    int64_t ghosts = 0;
    for (int64_t cell = 0; cell < mesh->count; cell++) {
        const bool leaves = is_at_end(mesh, cell, axis, step);
        int64_t next = mesh->number[cell + (leaves ? 1 - mesh->extent[axis] : 1) * stride];
        if (leaves && ranks.grid[axis] > 1) {
            edge[ghosts] = next;
            next = mesh->count + ghosts++;
        }
        neighbour[mesh->number[cell]] = next;
    }
    return ghosts;
}
