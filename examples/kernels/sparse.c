/* Products with a sparse matrix in compressed rows: row i has the entries from starts[i] to before
 * starts[i + 1]. A point is a row.
 *
 *     omk_launch(queue, product, OMK_ARGS(omk_range(OMK_SHAPE(rows)), omk_index(0), starts, columns, values,
 * x, y));
 */
#include <omnikern/kernel.h>

/* y = A x */
void product(int row, OMK_WHOLE const int *starts, OMK_WHOLE const int *columns,
             OMK_WHOLE const omk_real_t *values, OMK_WHOLE const omk_real_t *x, OMK_WHOLE omk_real_t *y)
{
    omk_real_t sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; entry++)
        sum += values[entry] * x[columns[entry]];
    y[row] = sum;
}

/* y += transpose(A) x. Rows share columns, so their sums must be atomic. */
void transposed_product(int row, OMK_WHOLE const int *starts, OMK_WHOLE const int *columns,
                        OMK_WHOLE const omk_real_t *values, OMK_WHOLE const omk_real_t *x,
                        OMK_WHOLE omk_real_t *y)
{
    for (int entry = starts[row]; entry < starts[row + 1]; entry++)
        omk_atomic_add(&y[columns[entry]], values[entry] * x[row]);
}
