/* What the extension modules share: handles as capsules, and C functions that a table describes.
 *
 * A function that gives a PyObject or a bool raises an exception when it gives NULL or false. The library is
 * entered without the interpreter's lock wherever it may work or wait, since it may call back for the lock.
 */
#ifndef EXTENSION_BINDING_H
#define EXTENSION_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <omnikern.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A signature has a letter for each parameter. A capital is a handle, of a kind that capsule.c lists.
 *
 *   i, l  int, int64_t            d  double              s  text or bytes, or None for NULL
 *   r, w  a buffer to read, write g  an omk_arg          o  any object
 *   n     a list of int64_t       a  a list of omk_arg   h, k  a list of arrays, of kernels
 *   x     a list of bytes or None, as pointers to text
 *   ?     the next handle or list may be None
 *
 * A result is a handle, or one of these:
 *
 *   e  a status                   v  nothing             g  an omk_arg, which keeps the arguments alive
 *   l  an integer                 c  a count, of which a negative one is a failure
 *   s  borrowed text              t  text to release */
struct value {
    union {
        void *pointer;
        const void *constant;
        int64_t integer;
        double real;
        omk_arg arg;
    };
    size_t count; /* of a list's items or a buffer's bytes */
};

struct function {
    PyMethodDef method;
    const char *signature;
    char result;
    void (*run)(const struct value *in, struct value *out);
};

/* A table is a file of FUNCTION(name, signature, result, member of the result, call). It is included once
 * with each of these two as FUNCTION. */
#define DEFINE_RUN(name, signature, result, member, call)             \
    static void run_##name(const struct value *in, struct value *out) \
    {                                                                 \
        (void)in;                                                     \
        out->member = (call);                                         \
    }
#define DESCRIBE(name, signature, result, member, call) {{.ml_name = #name}, signature, result, run_##name},

/* How a call names its arguments. */
#define P(i) in[i].pointer
#define INT(i) (int)in[i].integer
#define LONG(i) in[i].integer
#define SIZE(i) (size_t) in[i].integer
#define REAL(i) in[i].real
#define ARG(i) in[i].arg
#define BYTES(i) in[i].pointer, in[i].count
#define LIST(i) in[i].count, in[i].pointer
#define AXES(i) (int)in[i].count, in[i].pointer

/* function.c */
bool add_functions(PyObject *module, size_t count, struct function *functions);

/* capsule.c. raise_failure raises this thread's latest failure, unless a callback has raised something. */
PyObject *raise_failure(void);
/* Takes over the handle. NULL is the library's failure. */
PyObject *handle_to_python(char kind, void *handle);
bool handle_from_python(char kind, PyObject *object, void **handle);
/* NULL, and no exception, if the object is no such handle. */
void *handle_in(char kind, PyObject *object);
/* The result keeps `owner` alive. */
PyObject *argument_to_python(omk_arg arg, PyObject *owner);
bool argument_from_python(PyObject *object, omk_arg *arg);
/* The same, but it raises nothing. */
bool argument_in(PyObject *object, omk_arg *arg);
void release_unlocked(void *handle);

#endif
