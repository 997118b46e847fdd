/* Flux reconstruction with the correction functions that recover the discontinuous Galerkin method. On a
 * line, the corrected derivative of the polynomial f, given common values at the two ends, is
 *
 *     f'(x_i) + (common_high - f(1)) l_i(1) / w_i - (common_low - f(-1)) l_i(-1) / w_i
 *
 * for Lagrange polynomials l and quadrature weights w. An operator applies a part of that to every line. */
#include "element.h"

#include <stdlib.h>

#include "polynomials.h"
#include "support.h"

enum place { POINTS, VECTORS, FACES };

/* Where value i of one of the n^2 lines along an axis lies. A face has one value for each line. */
static int index_of(enum place place, int n, int axis, int line, int i)
{
    const int stride = axis == 0 ? 1 : axis == 1 ? n : n * n;
    const int point = (line / stride * n + i) * stride + line % stride;
    return place == POINTS ? point : place == VECTORS ? 3 * point + axis : axis * n * n + line;
}

/* The operator that applies a small matrix, given in C order, to every line along every axis. */
static omk_operator *on_every_line(int n, enum place to, enum place from, const double *matrix)
{
    const int size[] = {[POINTS] = n * n * n, [VECTORS] = 3 * n * n * n, [FACES] = 3 * n * n};
    const int rows = to == FACES ? 1 : n, columns = from == FACES ? 1 : n;
    double(*values)[size[from]] = allocate(size[to], sizeof *values);
    for (int axis = 0; axis < 3; axis++)
        for (int line = 0; line < n * n; line++)
            for (int k = 0; k < rows * columns; k++)
                values[index_of(to, n, axis, line, k / columns)][index_of(from, n, axis, line, k % columns)] =
                    matrix[k];
    omk_operator *result = keep(omk_operator_new(size[to], size[from], values[0], NULL));
    free(values);
    return result;
}

struct element element_new(int order)
{
    const int n = order + 1;
    struct element e = {.n = n};
    gauss_rule(n, e.node, e.weight);

    double low[MAX_LINE], high[MAX_LINE], lift_low[MAX_LINE], lift_high[MAX_LINE], slope;
    for (int i = 0; i < n; i++) {
        low[i] = lagrange(n, e.node, i, -1, &slope);
        high[i] = lagrange(n, e.node, i, 1, &slope);
        lift_low[i] = -low[i] / e.weight[i];
        lift_high[i] = high[i] / e.weight[i];
    }
    /* The common solution at a low face is the element's own, so the gradient has no correction there. */
    double gradient[MAX_LINE * MAX_LINE], divergence[MAX_LINE * MAX_LINE];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            lagrange(n, e.node, j, e.node[i], &slope);
            gradient[i * n + j] = slope - lift_high[i] * high[j];
            divergence[i * n + j] = gradient[i * n + j] - lift_low[i] * low[j];
        }
    double mean[MAX_LINE * MAX_LINE * MAX_LINE];
    for (int point = 0; point < n * n * n; point++)
        mean[point] = e.weight[point % n] * e.weight[point / n % n] * e.weight[point / n / n] / 8;

    e.to_low = on_every_line(n, FACES, POINTS, low);
    e.to_high = on_every_line(n, FACES, POINTS, high);
    e.gradient = on_every_line(n, VECTORS, POINTS, gradient);
    e.gradient_high = on_every_line(n, VECTORS, FACES, lift_high);
    e.divergence = on_every_line(n, POINTS, VECTORS, divergence);
    e.divergence_low = on_every_line(n, POINTS, FACES, lift_low);
    e.divergence_high = on_every_line(n, POINTS, FACES, lift_high);
    e.mean = keep(omk_operator_new(1, (int64_t)n * n * n, mean, NULL));
    return e;
}
