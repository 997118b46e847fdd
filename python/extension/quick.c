/* The short way from a Python call to omk_launch, for arguments that need no conversion. It declines all
 * others, which Kernel then converts. The interpreter's lock guards all that is static here. */
#include <string.h>

#include "core.h"

enum { LOAN_COUNT = 64 };

/* The library finds a launch's plan by its handles, so the latest handles on NumPy's memory are kept. They
 * own nothing, and one is used only while a live buffer has that very description. That takes a device whose
 * work is over when a launch returns. */
static struct loan {
    omk_device *device;
    omk_array *array;
    struct host_memory memory;
} loans[LOAN_COUNT];
static size_t oldest_loan;

static PyObject *ndarray_type, *argument_attribute;

/* One launch. Each buffer has a view and a retained handle. */
struct launch {
    omk_queue *queue;
    omk_kernel *kernel;
    size_t count, buffer_count;
    omk_arg args[OMK_MAX_ARGUMENTS];
    Py_buffer views[OMK_MAX_ARGUMENTS];
    omk_array *borrowed[OMK_MAX_ARGUMENTS];
};

bool quick_set_up(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy");
    ndarray_type = numpy ? PyObject_GetAttrString(numpy, "ndarray") : NULL;
    argument_attribute = ndarray_type ? PyUnicode_InternFromString("_argument") : NULL;
    Py_XDECREF(numpy);
    return argument_attribute != NULL;
}

static bool is_same_memory(const struct host_memory *a, const struct host_memory *b)
{
    bool is_same =
        a->data == b->data && a->type == b->type && a->rank == b->rank && a->is_read_only == b->is_read_only;
    for (int axis = 0; is_same && axis < a->rank; axis++)
        is_same = a->shape[axis] == b->shape[axis] && a->strides[axis] == b->strides[axis];
    return is_same;
}

static bool works_at_once(const omk_device *device)
{
    const char *name = omk_backend_name(omk_device_backend(device));
    return strcmp(name, "openmp") == 0 || strcmp(name, "serial") == 0;
}

/* A retained handle, or NULL. */
static omk_array *borrow(omk_device *device, const struct host_memory *memory)
{
    for (size_t age = 1; age <= LOAN_COUNT; age++) {
        const struct loan *loan = &loans[(oldest_loan - age) % LOAN_COUNT];
        if (loan->device == device && is_same_memory(&loan->memory, memory))
            return omk_retain(loan->array);
    }
    omk_array *array = works_at_once(device) ? wrap_memory(device, memory, NULL, NULL) : NULL;
    if (!array)
        return NULL;
    struct loan *loan = &loans[oldest_loan++ % LOAN_COUNT];
    omk_release(loan->array);
    *loan = (struct loan){device, omk_retain(array), *memory};
    return array;
}

PyObject *core_forget_loans(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    for (size_t i = 0; i < LOAN_COUNT; i++) {
        omk_release(loans[i].array);
        loans[i] = (struct loan){0};
    }
    Py_RETURN_NONE;
}

/* A struct takes an array's bytes, and a whole array must be dense. */
static bool suits(const omk_parameter *parameter, const Py_buffer *view)
{
    return parameter && (parameter->role == OMK_PER_POINT ||
                         (parameter->role == OMK_WHOLE_ARRAY && PyBuffer_IsContiguous(view, 'C')));
}

static bool take_buffer(struct launch *launch, PyObject *object, size_t index)
{
    Py_buffer *view = &launch->views[launch->buffer_count];
    if (PyObject_GetBuffer(object, view, PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear();
        return false;
    }
    struct host_memory memory;
    const bool is_usable =
        suits(omk_kernel_parameter(launch->kernel, NULL, (int)index), view) && describe_buffer(view, &memory);
    omk_array *array = is_usable ? borrow(omk_queue_device(launch->queue), &memory) : NULL;
    launch->borrowed[launch->buffer_count++] = array;
    launch->args[index] = omk_arg_array(array);
    return array != NULL;
}

/* An Array or a Variable has its capsule in an attribute, and keeps it there for good. An array's device
 * overrules the queue's. */
static bool take_object(struct launch *launch, PyObject *object, omk_arg *arg)
{
    PyObject *capsule = PyObject_GetAttr(object, argument_attribute);
    if (!capsule) {
        PyErr_Clear();
        return false;
    }
    omk_array *array = handle_in('A', capsule);
    const bool is_taken = array || argument_in(capsule, arg);
    Py_DECREF(capsule);
    if (array) {
        *arg = omk_arg_array(array);
        omk_device *device = omk_array_device(array);
        if (!launch->queue || omk_queue_device(launch->queue) != device)
            launch->queue = omk_default_queue(device);
    }
    return is_taken;
}

static bool is_ndarray(PyObject *object) { return (PyObject *)Py_TYPE(object) == ndarray_type; }

/* NumPy's arrays come last, when the device is known. */
static bool take_arguments(struct launch *launch, PyObject *objects)
{
    size_t waiting[OMK_MAX_ARGUMENTS], waiting_count = 0;
    for (size_t i = 0; i < launch->count; i++) {
        PyObject *object = PyTuple_GetItem(objects, (Py_ssize_t)i);
        if (is_ndarray(object))
            waiting[waiting_count++] = i;
        else if (!argument_in(object, &launch->args[i]) && !take_object(launch, object, &launch->args[i]))
            return false;
    }
    if (!launch->queue || omk_queue_is_recording(launch->queue))
        return false;
    for (size_t i = 0; i < waiting_count; i++)
        if (!take_buffer(launch, PyTuple_GetItem(objects, (Py_ssize_t)waiting[i]), waiting[i]))
            return false;
    return true;
}

PyObject *core_launch_quickly(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    (void)module;
    omk_kernel *kernel = count == 3 ? handle_in('K', args[1]) : NULL;
    if (!kernel || args[0] == Py_False || !PyTuple_CheckExact(args[2]) ||
        PyTuple_Size(args[2]) > OMK_MAX_ARGUMENTS)
        Py_RETURN_FALSE;
    struct launch launch;
    launch.queue = handle_in('Q', args[0]);
    launch.kernel = kernel;
    launch.count = (size_t)PyTuple_Size(args[2]);
    launch.buffer_count = 0;

    const bool is_done = take_arguments(&launch, args[2]);
    omk_status status = OMK_OK;
    if (is_done) {
        PyThreadState *state = PyEval_SaveThread();
        status = omk_launch(launch.queue, kernel, launch.count, launch.args);
        PyEval_RestoreThread(state);
    }
    for (size_t i = 0; i < launch.buffer_count; i++) {
        omk_release(launch.borrowed[i]);
        PyBuffer_Release(&launch.views[i]);
    }
    return status == OMK_OK ? PyBool_FromLong(is_done) : raise_failure();
}
