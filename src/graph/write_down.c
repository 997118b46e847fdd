/* A graph, for the recording that OMNIKERN_RECORD asks for. */
#include "graph/graph.h"
#include "launch/work_record.h"

static void write_nodes(struct work_record *record, const void *context)
{
    const omk_graph *graph = context;
    record_graph_start(record, graph->fuses);
    for (const struct node *node = graph->nodes.items; node < graph->nodes.items + graph->nodes.count; node++)
        if (node->kind == NODE_LAUNCH)
            record_launch(record, node->kernel, (size_t)node->count, node->args);
        else
            record_task(record, node->task, (size_t)node->count, node->args, node->accesses);
}

void graph_add_to_recording(const omk_graph *graph, omk_queue *queue)
{
    if (recording_is_on && !queue->device->collector && graph->nodes.count > 0)
        record_work(queue, write_nodes, graph);
}
