/* A user's program for an installed libomnikern-mpi. It prints the sum of each rank's number plus one. */
#include <omnikern/mpi.h>
#include <stdio.h>

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    omk_on_error(omk_exit_on_error, NULL);
    omk_device *device = omk_mpi_open(MPI_COMM_WORLD, "serial");
    omk_queue *queue = omk_default_queue(device);
    omk_array *total = omk_array_new(device, OMK_I32, OMK_SHAPE(1), NULL);

    int32_t value = rank + 1;
    omk_write(queue, total, &value, sizeof value);
    omk_mpi_reduce(queue, MPI_COMM_WORLD, OMK_SUM, total);
    omk_read(queue, total, &value, sizeof value);
    printf("%d\n", (int)value);

    omk_release(total);
    omk_release(device);
    return MPI_Finalize();
}
