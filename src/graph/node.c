/* What a graph keeps of a call. */
#include <stdlib.h>
#include <string.h>

#include "array/bank.h"
#include "base/error.h"
#include "graph/graph.h"

static bool owns_bytes(const omk_arg *arg)
{
    return arg->kind == ARGUMENT_BYTES && !(arg->flags & ARGUMENT_IS_VARIABLE);
}

static omk_status keep_argument(struct node *node, omk_arg arg)
{
    const bool is_owned = arg.kind == ARGUMENT_ARRAY || owns_bytes(&arg);
    void *own = arg.kind == ARGUMENT_ARRAY ? array_with_its_bank(argument_pointer(&arg))
                : is_owned                 ? malloc(arg.payload[1] + 1)
                                           : NULL;
    if (is_owned && !own)
        return arg.kind == ARGUMENT_ARRAY ? error_draft_status() : out_of_memory();
    if (owns_bytes(&arg) && arg.payload[1] > 0)
        memcpy(own, argument_pointer(&arg), arg.payload[1]);
    arg.payload[0] = is_owned ? (uintptr_t)own : arg.payload[0];
    node->has_variables |= (arg.flags & ARGUMENT_IS_VARIABLE) != 0;
    node->args[node->count++] = arg;
    return OMK_OK;
}

omk_status node_of_launch(struct node *node, const omk_queue *queue, omk_kernel *kernel, size_t count,
                          const omk_arg *args)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += args[i].kind == ARGUMENT_BYTES && !owns_bytes(&args[i]) ? args[i].payload[1] : 0;
    *node = (struct node){
        .kind = NODE_LAUNCH, .kernel = omk_retain(kernel), .args = malloc((count + 1) * sizeof *args)};
    node->now.args = malloc((kernel_has_instances(kernel) ? OMK_MAX_ARGUMENTS : count + 1) * sizeof *args);
    node->now.bytes = malloc(bytes + 1);
    omk_status status = node->args && node->now.args && node->now.bytes ? OMK_OK : out_of_memory();
    for (size_t i = 0; i < count && status == OMK_OK; i++)
        status = keep_argument(node, args[i]);
    return status == OMK_OK ? node_read_variables(node, queue) : status;
}

omk_status node_of_uses(struct node *node, struct task *task, size_t count, const struct use *uses)
{
    *node = (struct node){.kind = task ? NODE_TASK : NODE_DISCARD,
                          .task = omk_retain(task),
                          .args = malloc((count + 1) * sizeof(omk_arg)),
                          .accesses = malloc((count + 1) * sizeof(omk_access))};
    omk_status status = node->args && node->accesses ? OMK_OK : out_of_memory();
    for (size_t i = 0; i < count && status == OMK_OK; i++) {
        node->accesses[i] = uses[i].access;
        status = keep_argument(node, omk_arg_array(uses[i].array));
    }
    return status;
}

omk_status node_copy(struct node *node, const omk_queue *queue, const struct node *model)
{
    if (model->kind == NODE_LAUNCH)
        return node_of_launch(node, queue, model->kernel, (size_t)model->count, model->args);
    struct use *uses = calloc((size_t)model->count + 1, sizeof *uses);
    for (int i = 0; uses && i < model->count; i++)
        uses[i] = (struct use){argument_pointer(&model->args[i]), model->accesses[i]};
    const omk_status status =
        uses ? node_of_uses(node, model->task, (size_t)model->count, uses) : out_of_memory();
    free(uses);
    return status;
}

omk_status node_read_variables(struct node *node, const omk_queue *queue)
{
    unsigned char *bytes = node->now.bytes;
    for (int i = 0; i < node->count; i++) {
        omk_arg *arg = &node->now.args[i];
        *arg = argument_now(&node->args[i]);
        if (arg->flags & ARGUMENT_IS_VARIABLE) {
            arg->payload[0] = (uintptr_t)memcpy(bytes, argument_pointer(arg), arg->payload[1]);
            bytes += arg->payload[1];
        }
    }
    node->now.kernel = node->kernel;
    node->now.count = node->count;
    if (!kernel_has_instances(node->kernel))
        return OMK_OK;
    struct instance instance;
    const omk_status status =
        instantiate(queue, node->kernel, (size_t)node->count, node->now.args, 0, &instance);
    if (status != OMK_OK)
        return status;
    node->now.kernel = instance.kernel;
    node->now.count = (int)instance.count;
    memcpy(node->now.args, instance.args, instance.count * sizeof *instance.args);
    return OMK_OK;
}

const char *node_name(const struct node *node)
{
    return node->kind == NODE_LAUNCH ? node->kernel->function.data
           : node->task              ? node->task->name
                                     : "discard";
}

void node_free(struct node *node)
{
    for (int i = 0; i < node->count; i++)
        if (node->args[i].kind == ARGUMENT_ARRAY)
            omk_release(argument_pointer(&node->args[i]));
        else if (owns_bytes(&node->args[i]))
            free(argument_pointer(&node->args[i]));
    omk_release(node->kernel);
    omk_release(node->task);
    free(node->args);
    free(node->accesses);
    free(node->now.args);
    free(node->now.bytes);
}
