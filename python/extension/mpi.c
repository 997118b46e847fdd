/* omnikern._mpi: libomnikern-mpi. A communicator comes as its Fortran handle, so no header of mpi4py is
 * needed. */
#include "binding.h"

#include <omnikern/extend.h>
#include <omnikern/mpi.h>
#include <stdlib.h>

#define COMMUNICATOR(i) MPI_Comm_f2c((MPI_Fint)in[i].integer)

static bool is_running(void)
{
    int has_begun, has_ended;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

/* Each neighbour has three numbers, its rank and its tags, and two arrays. */
static omk_exchange *exchange_new(omk_device *device, MPI_Comm communicator, size_t number_count,
                                  const int64_t *numbers, omk_array *const *arrays, const char *options)
{
    const size_t count = number_count / 3;
    omk_neighbour *neighbours = calloc(count + 1, sizeof *neighbours);
    if (!neighbours) {
        omk_fail(OMK_NO_MEMORY, "out of memory for %zu neighbours", count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        neighbours[i] = (omk_neighbour){(int)numbers[3 * i], arrays[2 * i], arrays[2 * i + 1],
                                        (int)numbers[3 * i + 1], (int)numbers[3 * i + 2]};
    omk_exchange *exchange = omk_exchange_new(device, communicator, count, neighbours, options);
    free(neighbours);
    return exchange;
}

#define FUNCTION DEFINE_RUN
#include "mpi_functions.h"
#undef FUNCTION

static struct function functions[] = {
#define FUNCTION DESCRIBE
#include "mpi_functions.h" /* NOLINT(readability-duplicate-include) */
};

PyMODINIT_FUNC PyInit__mpi(void);
PyMODINIT_FUNC PyInit__mpi(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "omnikern._mpi", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !add_functions(module, COUNT_OF(functions), functions))
        Py_CLEAR(module);
    return module;
}
