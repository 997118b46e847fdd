/* A flux-reconstruction solver for the Navier-Stokes equations on a periodic box. Calls are collective. */
#ifndef SOLVER_H
#define SOLVER_H

#include "element.h"
#include "mesh.h"

enum { FIELDS = 5, STAGES = 4 }; /* the fields are density, momentum along x, y and z, and total energy */

struct problem {
    int order, size;
    double gamma, viscosity, prandtl;
    const char *graph_options;
};

/* Values at three faces of each element, which its neighbours read. */
struct faces {
    omk_array *own;        /* (elements, 3 * face points, FIELDS) */
    omk_array *neighbours; /* the same, with the axis apart: an indexed view */
    struct omk_exchange *shift;
};

/* A range of elements, and the temporaries of their volume terms. */
struct part {
    int64_t first, count;
    omk_array *ahead, *gradient, *high, *high_gradient;
};

struct solver {
    struct problem problem;
    struct element element;
    struct mesh mesh;
    omk_queue *queue;
    omk_type type;
    omk_kernel *point_flux, *face_flux;
    omk_array *state, *work; /* (elements, points, FIELDS) */
    omk_array *behind, *energy;
    struct faces solution, flux;
    struct part early, outer, late;
    omk_graph *rate; /* sets `work` to the state's rate of change */
    omk_graph *step, *measure;
    double sum_weight[STAGES], stage_weight[STAGES]; /* variables of `step` */
};

struct solver *solver_new(omk_device *device, const struct problem *problem);
/* Its handles are kept until release_kept. */
void solver_free(struct solver *solver);

/* Along any axis, where point i lies in the element that has that index in the whole box. */
double solver_coordinate(const struct solver *solver, int index, int i);
/* Sets an array like the state to a function of position. */
void solver_set(struct solver *solver, omk_array *array, void (*field)(const double x[3], double u[FIELDS]));
/* Any array's values in C order, to give to free. */
double *solver_get(struct solver *solver, omk_array *array);

/* One step of the classical Runge-Kutta method. */
void solver_step(struct solver *solver, double duration);
/* Its mean over the box. */
double solver_kinetic_energy(struct solver *solver);

#endif
