/* Graphs of kernels. A run takes the latest nodes as early as their edges allow, so a missing edge gives a
 * wrong value. Arguments are copied when a node is added or changed, and again by each instantiation and each
 * run. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

/* A node's handle is its graph's times this, plus its place there. */
enum { MAX_NODES = 1 << 20, FRAGILE_CHANGES = 10000 };

struct node {
    struct work *launch; /* NULL for a join */
    size_t *earlier, earlier_count;
};

/* An executable is one too, whose nodes have no edges. */
struct graph {
    struct object object;
    struct node *nodes;
    size_t count;
    uintptr_t origin;
    size_t *order;
    int changes;
};

struct visit {
    struct work work;
    uintptr_t executable;
};

static void *resize(void *block, size_t count, size_t size)
{
    block = realloc(block, (count + 1) * size);
    if (!block)
        give_up("out of memory");
    return block;
}

static enum outcome find(enum kind kind, uintptr_t handle, struct graph **graph)
{
    int device;
    const enum outcome outcome = context_check(&device);
    if (outcome != SUCCESS)
        return outcome;
    *graph = object_find(kind, handle);
    if (*graph && (*graph)->object.device == device)
        return SUCCESS;
    mistake(BAD_HANDLE, "no such graph on device %d", device);
    return BAD_HANDLE;
}

static bool has_node(uintptr_t graph, size_t count, uintptr_t node)
{
    return node / MAX_NODES == graph && node % MAX_NODES < count;
}

static enum outcome prepare(struct work **launch, const struct kernel_node *kernel)
{
    if (kernel->extra)
        give_up("packed arguments are not simulated");
    return launch_prepare(launch, kernel->function, kernel->shape, kernel->shared, kernel->arguments);
}

enum outcome graph_create(uintptr_t *handle, unsigned flags)
{
    int device;
    const enum outcome outcome = flags ? bad_flags() : context_check(&device);
    if (outcome == SUCCESS)
        *handle = ((struct object *)object_add(GRAPH, context_current(), sizeof(struct graph)))->handle;
    return outcome;
}

static enum outcome check_edges(const struct graph *graph, const uintptr_t *earlier, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!earlier || !has_node(graph->object.handle, graph->count, earlier[i]))
            return mistake(BAD_VALUE, "dependency %zu is no node of this graph", i);
        for (size_t j = 0; j < i; j++)
            if (earlier[j] == earlier[i])
                return mistake(BAD_VALUE, "a dependency comes twice");
    }
    return SUCCESS;
}

enum outcome graph_add(uintptr_t *node, uintptr_t handle, const uintptr_t *earlier, size_t count,
                       const struct kernel_node *kernel)
{
    struct graph *graph;
    struct work *launch = NULL;
    enum outcome outcome = find(GRAPH, handle, &graph);
    if (outcome != SUCCESS || (outcome = check_edges(graph, earlier, count)) != SUCCESS ||
        (kernel && (outcome = prepare(&launch, kernel)) != SUCCESS))
        return outcome;
    if (graph->count == MAX_NODES)
        give_up("too many nodes");
    graph->nodes = resize(graph->nodes, graph->count, sizeof *graph->nodes);
    struct node *added = &graph->nodes[graph->count];
    *added = (struct node){launch, resize(NULL, count, sizeof *added->earlier), count};
    for (size_t i = 0; i < count; i++)
        added->earlier[i] = earlier[i] % MAX_NODES;
    *node = handle * MAX_NODES + graph->count++;
    return SUCCESS;
}

/* Appends the node to the executable's order, after all that it depends on. */
static void place(const struct graph *graph, size_t index, bool *is_placed, struct graph *executable)
{
    if (is_placed[index])
        return;
    is_placed[index] = true;
    const struct node *node = &graph->nodes[index];
    for (size_t i = node->earlier_count; i-- > 0;)
        place(graph, node->earlier[i], is_placed, executable);
    executable->nodes[index] = (struct node){.launch = work_copy(node->launch)};
    executable->order[executable->count++] = index;
    census.edges += (int)node->earlier_count;
}

enum outcome graph_instantiate(uintptr_t *executable, uintptr_t handle, unsigned long long flags)
{
    struct graph *graph;
    if (flags)
        return bad_flags();
    const enum outcome outcome = find(GRAPH, handle, &graph);
    if (outcome != SUCCESS)
        return outcome;
    struct graph *made = object_add(EXECUTABLE, graph->object.device, sizeof *made);
    made->origin = handle;
    made->nodes = resize(NULL, graph->count, sizeof *made->nodes);
    made->order = resize(NULL, graph->count, sizeof *made->order);
    census.nodes = (int)graph->count;
    census.edges = 0;
    bool *is_placed = memset(resize(NULL, graph->count, sizeof(bool)), 0, graph->count * sizeof(bool));
    for (size_t i = graph->count; i-- > 0;)
        place(graph, i, is_placed, made);
    free(is_placed);
    *executable = made->object.handle;
    return SUCCESS;
}

enum outcome executable_change(uintptr_t handle, uintptr_t node, const struct kernel_node *kernel)
{
    struct graph *executable;
    struct work *launch = NULL;
    enum outcome outcome = find(EXECUTABLE, handle, &executable);
    if (outcome != SUCCESS)
        return outcome;
    if (!object_find(GRAPH, executable->origin))
        return mistake(BAD_VALUE, "the node was destroyed with its graph");
    if (!has_node(executable->origin, executable->count, node) || !executable->nodes[node % MAX_NODES].launch)
        return mistake(BAD_VALUE, "that is no kernel node of this graph");
    if (face.has_fragile_graphs && ++executable->changes > FRAGILE_CHANGES)
        return EXHAUSTED;
    if ((outcome = prepare(&launch, kernel)) == SUCCESS) {
        free(executable->nodes[node % MAX_NODES].launch);
        executable->nodes[node % MAX_NODES].launch = launch;
    }
    return outcome;
}

static bool run_visit(struct work *work)
{
    if (object_find(EXECUTABLE, ((struct visit *)work)->executable))
        return true;
    return mistake(SUCCESS, "an executable graph was destroyed while its run was queued"), false;
}

enum outcome executable_launch(uintptr_t handle, uintptr_t stream)
{
    struct graph *executable;
    enum outcome outcome = find(EXECUTABLE, handle, &executable);
    for (size_t i = 0; outcome == SUCCESS && i < executable->count; i++)
        if (executable->nodes[executable->order[i]].launch)
            outcome = stream_submit(stream, work_copy(executable->nodes[executable->order[i]].launch));
    if (outcome != SUCCESS || !face.has_fragile_graphs)
        return outcome;
    struct visit *visit = work_new(sizeof *visit, run_visit);
    visit->executable = handle;
    return stream_submit(stream, &visit->work);
}

static enum outcome destroy(enum kind kind, uintptr_t handle)
{
    struct graph *graph = object_find(kind, handle);
    if (!graph)
        return mistake(BAD_HANDLE, "no such graph");
    for (size_t i = 0; i < graph->count; i++) {
        free(graph->nodes[i].launch);
        free(graph->nodes[i].earlier);
    }
    free(graph->nodes);
    free(graph->order);
    object_remove(kind, graph);
    return SUCCESS;
}

enum outcome graph_destroy(uintptr_t handle) { return destroy(GRAPH, handle); }
enum outcome executable_destroy(uintptr_t handle) { return destroy(EXECUTABLE, handle); }
