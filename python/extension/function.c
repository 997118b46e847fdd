/* Calls a function of a table: converts its arguments, runs it without the interpreter's lock, and converts
 * its result. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "binding.h"

enum { MAX_PARAMETERS = 10 };

/* What a converted argument needs until its call has returned. */
struct hold {
    PyObject *object;
    void *memory;
    Py_buffer view;
};

static bool take_integer(PyObject *object, int64_t limit, int64_t *integer)
{
    int overflow;
    *integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow || *integer > limit || *integer < -limit - 1)
        PyErr_Format(PyExc_ValueError, "%R is out of range: the limit is %lld", object, (long long)limit);
    return !PyErr_Occurred();
}

static bool take_text(PyObject *object, struct value *value, struct hold *hold)
{
    if (object == Py_None)
        return true;
    if (!PyUnicode_FSConverter(object, &hold->object))
        return false;
    value->pointer = PyBytes_AsString(hold->object);
    return true;
}

static bool take_buffer(PyObject *object, int flags, struct value *value, struct hold *hold)
{
    if (PyObject_GetBuffer(object, &hold->view, flags) != 0)
        return false;
    *value = (struct value){.pointer = hold->view.buf, .count = (size_t)hold->view.len};
    return true;
}

static bool take_item(char letter, PyObject *item, void *list, size_t at)
{
    switch (letter) {
    case 'n':
        return take_integer(item, INT64_MAX, (int64_t *)list + at);
    case 'a':
        return argument_from_python(item, (omk_arg *)list + at);
    case 'x':
        return item == Py_None || PyBytes_AsStringAndSize(item, (char **)list + at, NULL) == 0;
    default:
        return handle_from_python(letter == 'h' ? 'A' : 'K', item, (void **)list + at);
    }
}

/* The items are held in a tuple, since another thread may change a list. */
static bool take_list(char letter, PyObject *object, struct value *value, struct hold *hold)
{
    hold->object = PySequence_Tuple(object);
    if (!hold->object)
        return false;
    value->count = (size_t)PyTuple_Size(hold->object);
    value->pointer = hold->memory = calloc(value->count + 1, sizeof(omk_arg));
    if (!value->pointer)
        return PyErr_NoMemory() != NULL;
    for (size_t i = 0; i < value->count; i++)
        if (!take_item(letter, PyTuple_GetItem(hold->object, (Py_ssize_t)i), value->pointer, i))
            return false;
    return true;
}

static bool take(char letter, PyObject *object, struct value *value, struct hold *hold)
{
    switch (letter) {
    case 'i':
    case 'l':
        return take_integer(object, letter == 'i' ? INT_MAX : INT64_MAX, &value->integer);
    case 'd':
        value->real = PyFloat_AsDouble(object);
        return !PyErr_Occurred();
    case 's':
        return take_text(object, value, hold);
    case 'r':
    case 'w':
        return take_buffer(object, letter == 'w' ? PyBUF_WRITABLE : PyBUF_SIMPLE, value, hold);
    case 'g':
        return argument_from_python(object, &value->arg);
    case 'o':
        value->pointer = object;
        return true;
    case 'n':
    case 'a':
    case 'h':
    case 'k':
    case 'x':
        return take_list(letter, object, value, hold);
    default:
        return handle_from_python(letter, object, &value->pointer);
    }
}

static void let_go(struct hold *hold)
{
    Py_XDECREF(hold->object);
    free(hold->memory);
    if (hold->view.obj)
        PyBuffer_Release(&hold->view);
}

static PyObject *give_text(const char *text, bool is_owned)
{
    if (!text)
        return raise_failure();
    PyObject *string = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    if (is_owned)
        omk_release((void *)text);
    return string;
}

static PyObject *give_argument(omk_arg arg, PyObject *const *objects, Py_ssize_t count)
{
    PyObject *owners = PyTuple_New(count);
    if (!owners)
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        PyTuple_SetItem(owners, i, Py_NewRef(objects[i]));
    PyObject *argument = argument_to_python(arg, owners);
    Py_DECREF(owners);
    return argument;
}

static PyObject *give(char letter, const struct value *out, PyObject *const *objects, Py_ssize_t count)
{
    switch (letter) {
    case 'e':
    case 'v':
        return letter == 'v' || out->integer == OMK_OK ? Py_NewRef(Py_None) : raise_failure();
    case 'l':
    case 'c':
        return letter == 'l' || out->integer >= 0 ? PyLong_FromLongLong(out->integer) : raise_failure();
    case 's':
    case 't':
        return give_text(out->constant, letter == 't');
    case 'g':
        return give_argument(out->arg, objects, count);
    default:
        return handle_to_python(letter, out->pointer);
    }
}

static Py_ssize_t count_parameters(const char *signature)
{
    Py_ssize_t count = 0;
    for (; *signature; signature++)
        count += *signature != '?';
    return count;
}

static PyObject *call(PyObject *self, PyObject *const *objects, Py_ssize_t count)
{
    const struct function *function = PyCapsule_GetPointer(self, NULL);
    if (count != count_parameters(function->signature) || count > MAX_PARAMETERS)
        return PyErr_Format(PyExc_TypeError, "%s takes (%s), got %zd arguments", function->method.ml_name,
                            function->signature, count);
    struct value in[MAX_PARAMETERS], out;
    struct hold holds[MAX_PARAMETERS];
    Py_ssize_t taken = 0;
    bool is_valid = true;
    for (const char *letter = function->signature; *letter && is_valid; letter++, taken++) {
        const bool is_optional = *letter == '?';
        letter += is_optional;
        in[taken] = (struct value){0};
        holds[taken] = (struct hold){0};
        if (!is_optional || objects[taken] != Py_None)
            is_valid = take(*letter, objects[taken], &in[taken], &holds[taken]);
    }

    PyObject *result = NULL;
    if (is_valid) {
        PyThreadState *state = PyEval_SaveThread();
        function->run(in, &out);
        PyEval_RestoreThread(state);
        result = give(function->result, &out, objects, count);
    }
    while (taken > 0)
        let_go(&holds[--taken]);
    return result;
}

bool add_functions(PyObject *module, size_t count, struct function *functions)
{
    bool is_added = true;
    for (size_t i = 0; i < count && is_added; i++) {
        PyMethodDef *method = &functions[i].method;
        method->ml_meth = (PyCFunction)(void (*)(void))call;
        method->ml_flags = METH_FASTCALL;
        PyObject *self = PyCapsule_New(&functions[i], NULL, NULL);
        PyObject *callable = self ? PyCFunction_NewEx(method, self, NULL) : NULL;
        is_added = callable && PyModule_AddObjectRef(module, method->ml_name, callable) == 0;
        Py_XDECREF(callable);
        Py_XDECREF(self);
    }
    return is_added;
}
