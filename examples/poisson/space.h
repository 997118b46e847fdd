/* Continuous finite elements on a deformed mesh of hexahedra, which fills the unit cube.
 *
 * A vector has a value for each node of the mesh. A field has the shape (elements, q, q, q, components), for
 * the q^3 quadrature points of each element. The fields that these functions return are temporaries, so use
 * them in a graph. All handles are kept until release_kept. */
#ifndef SPACE_H
#define SPACE_H

#include <omnikern.h>

enum { MAX_ORDER = 8 };

/* A matrix that acts along one line of an element. */
struct line_matrix {
    omk_operator *plain, *transposed;
};

struct space {
    omk_queue *queue;
    int size, n, q; /* along one axis: elements, and the nodes and points of each */
    int64_t elements, nodes, boundary_count;
    int64_t *element_nodes, *boundary_nodes;
    omk_array *position[3];           /* vectors */
    omk_array *weights;               /* of the points of one element */
    struct line_matrix interpolation; /* from nodes to points */
    struct line_matrix derivative;    /* from points to points */
    omk_kernel *identity;
};

/* It has size^3 elements of that order. */
struct space space_new(omk_device *device, int order, int size);
void space_free(struct space *space);

omk_array *new_vector(const struct space *space);
omk_array *new_field(const struct space *space, int components, const char *options);

/* The field of a vector's values. */
omk_array *evaluate(const struct space *space, omk_array *vector);
/* Adds to each node the sum over all points of the field times the node's basis function. */
void evaluate_transposed(const struct space *space, omk_array *field, omk_array *vector);

/* The three derivatives of a field along its element's axes. */
omk_array *gradient(const struct space *space, omk_array *field);
omk_array *gradient_transposed(const struct space *space, omk_array *flux);

void zero_boundary(const struct space *space, omk_array *vector);

#endif
