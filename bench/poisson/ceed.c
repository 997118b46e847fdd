#include "ceed.h"

#include <stdio.h>
#include <string.h>

#include "support.h"
#include "symbols.h"
#include "xsmm.h"

/* ---- The part of libCEED's interface that is used here ---- */

enum { HOST = 0, USE_POINTER = 1, GAUSS = 0, EVAL_NONE = 0, EVAL_GRAD = 2, EVAL_WEIGHT = 16 };
typedef void *handle;
typedef int qfunction(void *context, int count, const double *const *in, double *const *out);

/* clang-format off */
#define FUNCTIONS(X)                                                                                       \
    X(Init, const char *, handle *)                                                                        \
    X(VectorCreate, handle, ptrdiff_t, handle *)                                                           \
    X(VectorSetArray, handle, int, int, double *)                                                          \
    X(ElemRestrictionCreate, handle, int, int, int, int, ptrdiff_t, int, int, const int32_t *, handle *)   \
    X(ElemRestrictionCreateStrided, handle, int, int, int, ptrdiff_t, const int32_t *, handle *)           \
    X(BasisCreateTensorH1Lagrange, handle, int, int, int, int, int, handle *)                              \
    X(BasisGetTensorContract, handle, handle *)                                                            \
    X(SetBackendFunction, handle, const char *, handle, const char *, void (*)(void))                      \
    X(QFunctionCreateInterior, handle, int, qfunction *, const char *, handle *)                           \
    X(QFunctionCreateInteriorByName, handle, const char *, handle *)                                       \
    X(QFunctionAddInput, handle, const char *, int, int)                                                   \
    X(QFunctionAddOutput, handle, const char *, int, int)                                                  \
    X(OperatorCreate, handle, handle, handle, handle, handle *)                                            \
    X(OperatorSetField, handle, const char *, handle, handle, handle)                                      \
    X(OperatorApply, handle, handle, handle, handle)                                                       \
    X(Destroy, handle *) X(VectorDestroy, handle *) X(ElemRestrictionDestroy, handle *)                    \
    X(BasisDestroy, handle *) X(QFunctionDestroy, handle *) X(OperatorDestroy, handle *)
#define CONSTANTS(X)                                                                                       \
    X(BASIS_COLLOCATED) X(VECTOR_ACTIVE) X(VECTOR_NONE) X(ELEMRESTRICTION_NONE) X(REQUEST_IMMEDIATE)

#define DECLARE_FUNCTION(name, ...) int (*name)(__VA_ARGS__);
#define DECLARE_CONSTANT(name) handle name;
#define FIND_FUNCTION(name, ...) *(void **)&ceed.name = find_symbol(library, "Ceed" #name);
#define FIND_CONSTANT(name) ceed.name = *(handle *)find_symbol(library, "CEED_" #name);

static struct {
    FUNCTIONS(DECLARE_FUNCTION)
    CONSTANTS(DECLARE_CONSTANT)
} ceed;
/* clang-format on */

static loop_function *tuned_diffuse;

void ceed_open(const char *path, loop_function *diffuse)
{
    void *library = open_peer(path);
    FUNCTIONS(FIND_FUNCTION)
    CONSTANTS(FIND_CONSTANT)
    tuned_diffuse = diffuse;
}

/* ---- Operators ---- */

struct ceed_operator {
    handle context, basis, qfunction, whole;
    handle by_node, by_point; /* restrictions */
    handle in, out, metric;   /* vectors */
};

static handle wrap(handle context, int64_t count, double *values)
{
    handle vector;
    ceed.VectorCreate(context, count, &vector);
    ceed.VectorSetArray(vector, HOST, USE_POINTER, values);
    return vector;
}

static int64_t metric_count(const struct space *s) { return 6 * s->elements * s->q * s->q * s->q; }

/* All but the QFunction and the output, for an input with that many components. */
static struct ceed_operator *start_operator(const char *backend, const struct ceed_mesh *mesh, int components,
                                            double *in)
{
    const struct space *s = mesh->space;
    const int points = s->q * s->q * s->q;
    struct ceed_operator *op = allocate(1, sizeof *op);
    char resource[64];
    snprintf(resource, sizeof resource, "/cpu/self/%.*s", (int)strcspn(backend, "+"), backend);
    ceed.Init(resource, &op->context);
    ceed.BasisCreateTensorH1Lagrange(op->context, 3, components, s->n, s->q, GAUSS, &op->basis);
    ceed.ElemRestrictionCreate(op->context, (int)s->elements, s->n * s->n * s->n, components, (int)s->nodes,
                               components * s->nodes, HOST, USE_POINTER, mesh->element_nodes, &op->by_node);
    ceed.ElemRestrictionCreateStrided(op->context, (int)s->elements, points, 6, metric_count(s),
                                      (const int32_t[]){1, points, 6 * points}, &op->by_point);
    op->in = wrap(op->context, components * s->nodes, in);
    op->metric = wrap(op->context, metric_count(s), mesh->metric);
    return op;
}

static int diffuse(void *context, int count, const double *const *in, double *const *out)
{
    (void)context;
    tuned_diffuse(&(struct call){.array = {(void *)in[0], (void *)in[1], out[0]}}, 0, count);
    return 0;
}

struct ceed_operator *ceed_operator_new(const char *backend, const struct ceed_mesh *mesh, double *in,
                                        double *out)
{
    struct ceed_operator *op = start_operator(backend, mesh, 1, in);
    op->out = wrap(op->context, mesh->space->nodes, out);
    if (strstr(backend, "+libxsmm")) {
        handle contraction;
        ceed.BasisGetTensorContract(op->basis, &contraction);
        ceed.SetBackendFunction(op->context, "TensorContract", contraction, "Apply",
                                (void (*)(void))xsmm_contract);
    }
    ceed.QFunctionCreateInterior(op->context, 1, diffuse, __FILE__ ":diffuse", &op->qfunction);
    ceed.QFunctionAddInput(op->qfunction, "slopes", 3, EVAL_GRAD);
    ceed.QFunctionAddInput(op->qfunction, "metric", 6, EVAL_NONE);
    ceed.QFunctionAddOutput(op->qfunction, "flux", 3, EVAL_GRAD);
    ceed.OperatorCreate(op->context, op->qfunction, NULL, NULL, &op->whole);
    ceed.OperatorSetField(op->whole, "slopes", op->by_node, op->basis, ceed.VECTOR_ACTIVE);
    ceed.OperatorSetField(op->whole, "metric", op->by_point, ceed.BASIS_COLLOCATED, op->metric);
    ceed.OperatorSetField(op->whole, "flux", op->by_node, op->basis, ceed.VECTOR_ACTIVE);
    return op;
}

void ceed_operator_apply(const struct ceed_operator *op)
{
    ceed.OperatorApply(op->whole, op->in, op->out ? op->out : op->metric, ceed.REQUEST_IMMEDIATE);
}

void ceed_operator_free(struct ceed_operator *op)
{
    ceed.OperatorDestroy(&op->whole);
    ceed.QFunctionDestroy(&op->qfunction);
    ceed.BasisDestroy(&op->basis);
    ceed.ElemRestrictionDestroy(&op->by_node);
    ceed.ElemRestrictionDestroy(&op->by_point);
    ceed.VectorDestroy(&op->in);
    ceed.VectorDestroy(&op->out);
    ceed.VectorDestroy(&op->metric);
    ceed.Destroy(&op->context);
    free(op);
}

/* ---- The mesh ---- */

static void find_metric(const struct ceed_mesh *mesh, double *positions)
{
    struct ceed_operator *op = start_operator("opt/blocked", mesh, 3, positions);
    ceed.QFunctionCreateInteriorByName(op->context, "Poisson3DBuild", &op->qfunction);
    ceed.OperatorCreate(op->context, op->qfunction, NULL, NULL, &op->whole);
    ceed.OperatorSetField(op->whole, "dx", op->by_node, op->basis, ceed.VECTOR_ACTIVE);
    ceed.OperatorSetField(op->whole, "weights", ceed.ELEMRESTRICTION_NONE, op->basis, ceed.VECTOR_NONE);
    ceed.OperatorSetField(op->whole, "qdata", op->by_point, ceed.BASIS_COLLOCATED, ceed.VECTOR_ACTIVE);
    ceed_operator_apply(op);
    ceed_operator_free(op);
}

struct ceed_mesh ceed_mesh_new(const struct space *s)
{
    if (metric_count(s) > INT32_MAX)
        errx(EXIT_FAILURE, "the mesh is too large for libCEED's 32-bit indices");
    const int64_t entries = s->elements * s->n * s->n * s->n;
    const struct ceed_mesh mesh = {s, allocate(entries, sizeof(int32_t)),
                                   allocate(metric_count(s), sizeof(double))};
    for (int64_t i = 0; i < entries; i++)
        mesh.element_nodes[i] = (int32_t)s->element_nodes[i];
    double *positions = allocate(3 * s->nodes, sizeof *positions);
    for (int axis = 0; axis < 3; axis++)
        omk_read(s->queue, s->position[axis], positions + axis * s->nodes, s->nodes * sizeof *positions);
    find_metric(&mesh, positions);
    free(positions);
    return mesh;
}

void ceed_mesh_free(struct ceed_mesh *mesh)
{
    free(mesh->element_nodes);
    free(mesh->metric);
}
