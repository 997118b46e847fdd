/* The product of examples/kernels/tiled.c as it is written in CUDA, for a grid and blocks of two axes. */
extern "C" __global__ __launch_bounds__(TILE *TILE) void loop(int rows, int depth, int columns,
                                                              const double *__restrict__ a,
                                                              const double *__restrict__ b, double *__restrict__ c)
{
    __shared__ double a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int i = threadIdx.y, j = threadIdx.x, row = blockIdx.y * TILE + i, column = blockIdx.x * TILE + j;
    double sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        a_tile[i][j] = row < rows && start + j < depth ? a[(size_t)row * depth + start + j] : 0;
        b_tile[i][j] = column < columns && start + i < depth ? b[(size_t)(start + i) * columns + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[i][k] * b_tile[k][j];
        __syncthreads();
    }
    if (row < rows && column < columns)
        c[(size_t)row * columns + column] = sum;
}
