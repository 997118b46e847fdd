/* Handles, arguments and failures as Python objects. */
#include <stdlib.h>
#include <string.h>

#include "binding.h"

/* A capsule's name says what it holds, so no handle is ever taken for another kind. */
static const char *const handle_names[] = {
    ['A'] = "omk_array",    ['B'] = "omk_bundle", ['D'] = "omk_device",
    ['E'] = "omk_event",    ['G'] = "omk_graph",  ['K'] = "omk_kernel",
    ['O'] = "omk_operator", ['Q'] = "omk_queue",  ['X'] = "omk_exchange",
};
static const char argument_name[] = "omk_arg";

PyObject *raise_failure(void)
{
    if (PyErr_Occurred())
        return NULL;
    /* Python code may fail in the library too, so the message is taken before any runs. */
    const int status = omk_last_status();
    PyObject *message = PyBytes_FromString(omk_last_error());
    /* Ctrl-C also ends a compiler, and is then the real cause. */
    PyObject *errors =
        message && PyErr_CheckSignals() == 0 ? PyImport_ImportModule("omnikern._errors") : NULL;
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "fail", "iO", status, message));
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

void release_unlocked(void *handle)
{
    PyThreadState *state = PyEval_SaveThread();
    omk_release(handle);
    PyEval_RestoreThread(state);
}

static void *pointer_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
}

static void destroy_handle(PyObject *capsule) { release_unlocked(pointer_of(capsule)); }

PyObject *handle_to_python(char kind, void *handle)
{
    if (!handle)
        return raise_failure();
    PyObject *capsule = PyCapsule_New(handle, handle_names[(size_t)kind], destroy_handle);
    if (!capsule)
        release_unlocked(handle);
    return capsule;
}

static void *pointer_named(const char *name, PyObject *object)
{
    return PyCapsule_IsValid(object, name) ? PyCapsule_GetPointer(object, name) : NULL;
}

void *handle_in(char kind, PyObject *object) { return pointer_named(handle_names[(size_t)kind], object); }

bool handle_from_python(char kind, PyObject *object, void **handle)
{
    *handle = handle_in(kind, object);
    if (!*handle)
        PyErr_Format(PyExc_TypeError, "needs an %s, got %R", handle_names[(size_t)kind], object);
    return *handle != NULL;
}

static void destroy_argument(PyObject *capsule)
{
    free(pointer_of(capsule));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

PyObject *argument_to_python(omk_arg arg, PyObject *owner)
{
    omk_arg *kept = malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    *kept = arg;
    PyObject *capsule = PyCapsule_New(kept, argument_name, destroy_argument);
    if (!capsule) {
        free(kept);
        return NULL;
    }
    PyCapsule_SetContext(capsule, Py_NewRef(owner));
    return capsule;
}

static bool integer_in(PyObject *object, omk_arg *arg)
{
    int overflow;
    const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    *arg = overflow ? omk_unsigned(PyLong_AsUnsignedLongLong(object)) : omk_integer(value);
    if (!overflow || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    return false;
}

bool argument_in(PyObject *object, omk_arg *arg)
{
    if (PyLong_CheckExact(object))
        return integer_in(object, arg);
    if (PyFloat_CheckExact(object)) {
        *arg = omk_real(PyFloat_AsDouble(object));
        return true;
    }
    omk_array *array = handle_in('A', object);
    const omk_arg *made = array ? NULL : pointer_named(argument_name, object);
    if (array || made)
        *arg = array ? omk_arg_array(array) : *made;
    return array || made;
}

bool argument_from_python(PyObject *object, omk_arg *arg)
{
    if (argument_in(object, arg))
        return true;
    PyErr_Format(PyExc_TypeError, "needs an array or a number of up to 64 bits, got %R", object);
    return false;
}
