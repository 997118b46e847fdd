#include "space.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "polynomials.h"
#include "support.h"

enum { MAX_LINE = MAX_ORDER + 2 };

static omk_array *new_array(const struct space *s, const char *options, int rank, const int64_t *shape)
{
    return keep(omk_array_new(omk_queue_device(s->queue), OMK_F64, rank, shape, options));
}

omk_array *new_vector(const struct space *s) { return new_array(s, NULL, OMK_SHAPE(s->nodes)); }

omk_array *new_field(const struct space *s, int components, const char *options)
{
    return new_array(s, options, OMK_SHAPE(s->elements, s->q, s->q, s->q, components));
}

/* ---- From vectors to fields and back ---- */

static const char temporary[] = "layout=tiled,temporary";

/* A view of a vector with the shape (elements, n, n, n, 1). Neighbours share the nodes between them. */
static omk_array *by_element(const struct space *s, omk_array *vector)
{
    omk_array *list = keep(omk_indexed(vector, s->elements * s->n * s->n * s->n, 1, s->element_nodes));
    return keep(omk_reshape(list, OMK_SHAPE(s->elements, s->n, s->n, s->n, 1)));
}

/* Sum factorisation: a matrix of that many rows is applied along each axis of the elements in turn. */
static omk_array *along_each_axis(const struct space *s, omk_operator *matrix, int rows, omk_array *in)
{
    const int64_t columns = omk_array_shape(in)[1];
    int64_t shape[] = {s->elements, columns, columns, columns, 1};
    for (int turn = 0; turn < 3; turn++) {
        const int axis = rows > columns ? 3 - turn : 1 + turn; /* the last axis gets the smallest array */
        shape[axis] = rows;
        omk_array *out = new_array(s, temporary, 5, shape);
        omk_multiply(s->queue, matrix, axis, 1, in, 0, out);
        in = out;
    }
    return in;
}

omk_array *evaluate(const struct space *s, omk_array *vector)
{
    omk_array *at_nodes = new_array(s, temporary, OMK_SHAPE(s->elements, s->n, s->n, s->n, 1));
    omk_copy(s->queue, at_nodes, by_element(s, vector));
    return along_each_axis(s, s->interpolation.plain, s->q, at_nodes);
}

void evaluate_transposed(const struct space *s, omk_array *field, omk_array *vector)
{
    omk_array *at_nodes = along_each_axis(s, s->interpolation.transposed, s->n, field);
    omk_launch(s->queue, s->identity, OMK_ARGS(at_nodes, omk_combine(OMK_SUM, by_element(s, vector))));
}

static omk_array *component(omk_array *field, int c) { return keep(omk_slice(field, -1, c, c + 1, 1)); }

omk_array *gradient(const struct space *s, omk_array *field)
{
    omk_array *slopes = new_field(s, 3, temporary);
    for (int d = 0; d < 3; d++)
        omk_multiply(s->queue, s->derivative.plain, 3 - d, 1, field, 0, component(slopes, d));
    return slopes;
}

omk_array *gradient_transposed(const struct space *s, omk_array *flux)
{
    omk_array *sum = new_field(s, 1, temporary);
    for (int d = 0; d < 3; d++)
        omk_multiply(s->queue, s->derivative.transposed, 3 - d, 1, component(flux, d), d > 0, sum);
    return sum;
}

void zero_boundary(const struct space *s, omk_array *vector)
{
    omk_fill(s->queue, keep(omk_indexed(vector, s->boundary_count, 1, s->boundary_nodes)), omk_real(0));
}

/* ---- The basis ---- */

/* From values at the nodes to their polynomial's values, or its slopes, at the points. */
static struct line_matrix line_matrix(int n, const double *nodes, int q, const double *points, bool slopes)
{
    double plain[q][n], transposed[n][q];
    for (int i = 0; i < q; i++)
        for (int j = 0; j < n; j++) {
            double slope;
            const double value = lagrange(n, nodes, j, points[i], &slope);
            plain[i][j] = transposed[j][i] = slopes ? slope : value;
        }
    return (struct line_matrix){keep(omk_operator_new(q, n, plain[0], NULL)),
                                keep(omk_operator_new(n, q, transposed[0], NULL))};
}

static void make_basis(struct space *s, const double *nodes)
{
    const int q = s->q;
    double points[MAX_LINE], weight[MAX_LINE], weights[q * q * q];
    gauss_rule(q, points, weight);
    s->interpolation = line_matrix(s->n, nodes, q, points, false);
    s->derivative = line_matrix(q, points, q, points, true);
    for (int i = 0; i < q * q * q; i++)
        weights[i] = weight[i % q] * weight[i / q % q] * weight[i / q / q];
    s->weights = new_array(s, NULL, OMK_SHAPE(q, q, q, 1));
    omk_write(s->queue, s->weights, weights, sizeof weights);
}

/* ---- The mesh ---- */

/* Nodes, elements and an element's nodes are all numbered with x fastest, in a cube with that side. */
static int64_t index_along(int axis, int64_t number, int64_t side)
{
    for (int earlier = 0; earlier < axis; earlier++)
        number /= side;
    return number % side;
}

static void number_nodes(struct space *s, int64_t side)
{
    const int n = s->n, each = n * n * n;
    assert(n > 1 && side > 1 && s->size > 0);
    s->element_nodes = allocate(s->elements * each, sizeof *s->element_nodes);
    for (int64_t e = 0; e < s->elements; e++)
        for (int i = 0; i < each; i++) {
            int64_t *node = &s->element_nodes[e * each + i];
            for (int axis = 2; axis >= 0; axis--)
                *node = *node * side + index_along(axis, e, s->size) * (n - 1) + index_along(axis, i, n);
        }

    s->boundary_nodes = allocate(6 * side * side, sizeof *s->boundary_nodes);
    for (int64_t node = 0; node < s->nodes; node++) {
        bool is_outside = false;
        for (int axis = 0; axis < 3; axis++)
            is_outside |= index_along(axis, node, side) % (side - 1) == 0;
        if (is_outside)
            s->boundary_nodes[s->boundary_count++] = node;
    }
}

/* A regular grid, whose inside is pushed along a slanting line. Every element is curved. */
static void place_nodes(struct space *s, int64_t side, const double *nodes)
{
    static const double push[3] = {0.1, -0.07, 0.05};
    const int order = s->n - 1;
    double *grid = allocate(side, sizeof *grid), *bulge = allocate(side, sizeof *bulge);
    double *x = allocate(s->nodes, sizeof *x);
    for (int64_t i = 0; i < side; i++) {
        const int64_t element = i / order;
        grid[i] = ((double)element + (1 + nodes[i % order]) / 2) / s->size;
        bulge[i] = sin(M_PI * grid[i]);
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i < s->nodes; i++)
            x[i] = grid[index_along(axis, i, side)] +
                   push[axis] * bulge[i % side] * bulge[i / side % side] * bulge[i / side / side];
        s->position[axis] = new_vector(s);
        omk_write(s->queue, s->position[axis], x, s->nodes * sizeof *x);
    }
    free(x);
    free(bulge);
    free(grid);
}

struct space space_new(omk_device *device, int order, int size)
{
    const int64_t side = (int64_t)size * order + 1;
    struct space s = {.queue = omk_default_queue(device),
                      .size = size,
                      .n = order + 1,
                      .q = order + 2,
                      .elements = (int64_t)size * size * size,
                      .nodes = side * side * side,
                      .identity = keep(omk_kernel_from_expression("x", "x", NULL))};
    double nodes[MAX_LINE];
    lobatto_points(s.n, nodes);
    make_basis(&s, nodes);
    number_nodes(&s, side);
    place_nodes(&s, side, nodes);
    return s;
}

void space_free(struct space *s)
{
    free(s->element_nodes);
    free(s->boundary_nodes);
}
