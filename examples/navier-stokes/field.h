#ifndef FIELD_H
#define FIELD_H

#include "solver.h"

/* Writes the density, velocity and pressure at all points as a VTK rectilinear grid (.vtr). Each rank writes
 * its own block into the one open file. False, with errno set, on failure. */
bool write_field(struct solver *solver, int file);

#endif
