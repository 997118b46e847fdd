/* The transpose of examples/kernels/tiled.c as it is written in CUDA, for a grid and blocks of two axes. */
extern "C" __global__ __launch_bounds__(TILE *TILE) void loop(int rows, int columns, const double *__restrict__ in,
                                                              double *__restrict__ out)
{
    __shared__ double tile[TILE][TILE + 1];
    const int i = threadIdx.y, j = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (top + i < rows && left + j < columns)
        tile[i][j] = in[(size_t)(top + i) * columns + left + j];
    __syncthreads();
    if (left + i < columns && top + j < rows)
        out[(size_t)(left + i) * rows + top + j] = tile[j][i];
}
