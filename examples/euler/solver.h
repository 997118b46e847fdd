/* A second-order finite-volume solver for the Euler equations on a periodic grid of square cells.
 *
 * It leaves omnikern's failures to the error handler, which must not return: use omk_exit_on_error. */
#ifndef EULER_SOLVER_H
#define EULER_SOLVER_H

#include <omnikern.h>

enum { EULER_FIELDS = 4, EULER_MIN_CELLS = 2 };
#define EULER_GAMMA 1.4

struct euler;

/* Needs at least EULER_MIN_CELLS each way. NULL if the host is out of memory. */
struct euler *euler_new(omk_device *device, int64_t x_cells, int64_t y_cells, double cell_width);
void euler_free(struct euler *solver);

/* Borrowed. Element [y][x] is a cell's density, x velocity, y velocity and pressure, in the device's
 * precision. Set it before the first step. */
omk_array *euler_state(const struct euler *solver);

/* Advances the state by `duration`, in steps that each follow the fastest signal of that moment. Returns
 * their number, or -1 if the state is no longer physical. */
int64_t euler_advance(struct euler *solver, double duration);

#endif
