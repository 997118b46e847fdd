/* Work-group kernels that pass tiles of matrices through local memory. The matrices are dense, and of any
 * size. */
#include <omnikern/kernel.h>

#ifndef TILE
#define TILE 32
#endif

/* The range is the shape of `in`. Neighbouring items read neighbouring elements, and write them too. The
 * extra column puts a column of the tile in different banks of a GPU's memory. */
void transpose(OMK_GROUP(TILE, TILE), OMK_WHOLE const omk_real_t *in, OMK_WHOLE omk_real_t *out,
               OMK_LOCAL omk_real_t tile[TILE][TILE + 1])
{
    const int64_t rows = omk_range_extent(0), columns = omk_range_extent(1);
    const int64_t top = omk_group_index(0) * TILE, left = omk_group_index(1) * TILE;
    OMK_EACH_ITEM (i, j)
        if (omk_in_range(i, j))
            tile[i][j] = in[(top + i) * columns + left + j];
    omk_barrier();
    OMK_EACH_ITEM (i, j)
        if (omk_in_range(j, i))
            out[(left + i) * rows + top + j] = tile[j][i];
}

/* c = a * b, where the range is the shape of c and `a` has `depth` columns. Items beyond the range help to
 * load the tiles. */
void product(OMK_GROUP(TILE, TILE), int depth, OMK_WHOLE const omk_real_t *a, OMK_WHOLE const omk_real_t *b,
             OMK_WHOLE omk_real_t *c, OMK_LOCAL omk_real_t a_tile[TILE][TILE],
             OMK_LOCAL omk_real_t b_tile[TILE][TILE])
{
    const int64_t columns = omk_range_extent(1);
    OMK_PER_ITEM(omk_real_t) sum = {0};
    for (int start = 0; start < depth; start += TILE) {
        OMK_EACH_ITEM (i, j) {
            const int64_t row = omk_global_index(0), column = omk_global_index(1);
            a_tile[i][j] = omk_in_range(i, 0) && start + j < depth ? a[row * depth + start + j] : 0;
            b_tile[i][j] = omk_in_range(0, j) && start + i < depth ? b[(start + i) * columns + column] : 0;
        }
        omk_barrier();
        OMK_EACH_ITEM (i, j)
            for (int k = 0; k < TILE; k++)
                omk_own(sum) += a_tile[i][k] * b_tile[k][j];
        omk_barrier();
    }
    OMK_EACH_ITEM (i, j)
        if (omk_in_range(i, j))
            c[omk_global_index(0) * columns + omk_global_index(1)] = omk_own(sum);
}
