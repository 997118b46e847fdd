/* examples/kernels/tiled.c as it is written in OpenCL C. The bench defines TILE, UNROLL and IS_PRODUCT. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void loop(int rows, int depth, int columns,
                                                                        __global const double *restrict a,
                                                                        __global const double *restrict b,
                                                                        __global double *restrict c)
{
    const size_t i = get_local_id(1), j = get_local_id(0), row = get_global_id(1), column = get_global_id(0);
#if IS_PRODUCT
    __local double a_tile[TILE][TILE], b_tile[TILE][TILE];
    double sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        a_tile[i][j] = row < rows && start + j < depth ? a[row * depth + start + j] : 0;
        b_tile[i][j] = column < columns && start + i < depth ? b[(start + i) * columns + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#if UNROLL
#pragma unroll
#endif
        for (int k = 0; k < TILE; k++)
            sum += a_tile[i][k] * b_tile[k][j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns)
        c[row * columns + column] = sum;
#else
    __local double tile[TILE][TILE + 1];
    const size_t top = get_group_id(1) * TILE, left = get_group_id(0) * TILE;
    if (row < rows && column < columns)
        tile[i][j] = a[row * columns + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + i < columns && top + j < rows)
        c[(left + i) * rows + top + j] = tile[j][i];
#endif
}
