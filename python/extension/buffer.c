/* Arrays on the memory of Python's buffers. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

/* A format of more than one letter has another byte order, no alignment, or several fields. */
static bool find_type(const Py_buffer *view, omk_type *type)
{
    static const struct {
        const char *letters;
        omk_type by_size[9];
    } kinds[] = {
        {"df", {[4] = OMK_F32, [8] = OMK_F64}},
        {"lqihb", {[1] = OMK_I8, [2] = OMK_I16, [4] = OMK_I32, [8] = OMK_I64}},
        {"LQIHB", {[1] = OMK_U8, [2] = OMK_U16, [4] = OMK_U32, [8] = OMK_U64}},
        {"?", {[1] = OMK_BOOL}},
    };
    if (!view->format || !view->format[0] || view->format[1] || view->itemsize > 8)
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strchr(kinds[i].letters, view->format[0])) {
            *type = kinds[i].by_size[view->itemsize];
            return true;
        }
    return false;
}

bool describe_buffer(const Py_buffer *view, struct host_memory *memory)
{
    if (view->ndim > OMK_MAX_RANK || !find_type(view, &memory->type))
        return false;
    memory->data = view->buf;
    memory->rank = view->ndim;
    memory->is_read_only = view->readonly;
    uintptr_t offsets = (uintptr_t)view->buf;
    for (int axis = 0; axis < view->ndim; axis++) {
        const int64_t stride = view->shape[axis] > 1 ? view->strides[axis] : 0;
        memory->shape[axis] = view->shape[axis];
        memory->strides[axis] = stride / view->itemsize;
        offsets |= (uintptr_t)stride;
    }
    return (offsets & (uintptr_t)(view->itemsize - 1)) == 0;
}

omk_array *wrap_memory(omk_device *device, const struct host_memory *memory, void (*release)(void *user),
                       void *user)
{
    const omk_buffer buffer = {memory->data, OMK_HOST, OMK_BORROW, memory->strides, release, user};
    return omk_array_wrap(device, &buffer, memory->type, memory->rank, memory->shape,
                          memory->is_read_only ? "read-only" : NULL);
}

/* Another library may drop the last view on any thread, and after the interpreter has ended. */
static void release_view(void *view)
{
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        PyBuffer_Release(view);
        PyGILState_Release(state);
    }
    free(view);
}

PyObject *core_wrap(PyObject *module, PyObject *args)
{
    (void)module;
    PyObject *capsule, *owner;
    void *device;
    if (!PyArg_ParseTuple(args, "OO", &capsule, &owner) || !handle_from_python('D', capsule, &device))
        return NULL;
    Py_buffer *view = malloc(sizeof *view);
    if (!view || PyObject_GetBuffer(owner, view, PyBUF_RECORDS_RO) != 0) {
        free(view);
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();
    }

    struct host_memory memory;
    const bool is_usable = describe_buffer(view, &memory);
    PyThreadState *state = PyEval_SaveThread();
    omk_array *array = is_usable ? wrap_memory(device, &memory, release_view, view) : NULL;
    PyEval_RestoreThread(state);
    if (!array) {
        PyBuffer_Release(view);
        free(view);
    }
    return is_usable ? handle_to_python('A', array) : Py_NewRef(Py_None);
}
