/* Stands between the library and the real MPI, through MPI's profiling interface. It is either an MPI that
 * refuses device pointers, or one that takes them and copies their memory when a message starts and ends. */
#include <stdlib.h>
#include <unistd.h>

#include "world.h"

bool mpi_takes_device_pointers;
int live_requests, live_communicators, device_requests;

static struct shadow {
    MPI_Request request;
    bool is_send;
    omk_queue *queue; /* its own, which is not ordered with the test's */
    omk_array *memory;
    void *copy;
    size_t size;
} shadows[8];

static bool host_can_read(const void *pointer)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const bool can = write(ends[1], pointer, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return can;
}

static struct shadow *shadow_of(MPI_Request request)
{
    for (int i = 0; i < COUNT_OF(shadows); i++)
        if (shadows[i].copy && shadows[i].request == request)
            return &shadows[i];
    return NULL;
}

static struct shadow *shadow_new(const void *data, int count, MPI_Datatype type, bool is_send)
{
    struct shadow *shadow = shadows;
    while (shadow->copy)
        assert_true(++shadow < shadows + COUNT_OF(shadows));
    int element;
    MPI_Type_size(type, &element);
    const size_t size = (size_t)count * (size_t)element;
    const omk_buffer buffer = {.data = (void *)data, .memory = OMK_DEVICE, .ownership = OMK_BORROW};
    *shadow = (struct shadow){.is_send = is_send,
                              .queue = omk_queue_new(device, NULL),
                              .memory = omk_array_wrap(device, &buffer, OMK_U8, OMK_SHAPE(size), NULL),
                              .copy = malloc(size),
                              .size = size};
    device_requests++;
    return shadow;
}

static int make_request(bool is_send, void *data, int count, MPI_Datatype type, int peer, int tag,
                        MPI_Comm communicator, MPI_Request *request)
{
    const bool is_on_device = !host_can_read(data);
    if (is_on_device && !mpi_takes_device_pointers)
        return MPI_ERR_BUFFER;
    struct shadow *shadow = is_on_device ? shadow_new(data, count, type, is_send) : NULL;
    data = shadow ? shadow->copy : data;
    const int code = is_send ? PMPI_Send_init(data, count, type, peer, tag, communicator, request)
                             : PMPI_Recv_init(data, count, type, peer, tag, communicator, request);
    if (shadow)
        shadow->request = *request;
    live_requests++;
    return code;
}

int MPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    return make_request(true, (void *)buf, count, datatype, dest, tag, comm, request);
}

int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                  MPI_Request *request)
{
    return make_request(false, buf, count, datatype, source, tag, comm, request);
}

int MPI_Start(MPI_Request *request)
{
    const struct shadow *shadow = shadow_of(*request);
    if (shadow && shadow->is_send)
        assert_ok(omk_read(shadow->queue, shadow->memory, shadow->copy, shadow->size));
    return PMPI_Start(request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    const int code = PMPI_Waitall(count, array_of_requests, array_of_statuses);
    for (int i = 0; i < count; i++) {
        const struct shadow *shadow = shadow_of(array_of_requests[i]);
        if (shadow && !shadow->is_send) {
            assert_ok(omk_write(shadow->queue, shadow->memory, shadow->copy, shadow->size));
            assert_ok(omk_finish(shadow->queue));
        }
    }
    return code;
}

int MPI_Request_free(MPI_Request *request)
{
    struct shadow *shadow = shadow_of(*request);
    if (shadow) {
        omk_release(shadow->memory);
        omk_release(shadow->queue);
        free(shadow->copy);
        shadow->copy = NULL;
    }
    live_requests--;
    return PMPI_Request_free(request);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    live_communicators++;
    return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    live_communicators++;
    return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    live_communicators--;
    return PMPI_Comm_free(comm);
}
