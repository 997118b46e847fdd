/* How the selected members of a graph's banks alias its other arrays, which is all that a schedule needs to
 * know of them. A bank that overlaps nothing, or only coincides with another bank, may select any such
 * member. */
#include <stdlib.h>

#include "array/bank.h"
#include "base/error.h"
#include "graph/graph.h"

enum { APART = -1 };

/* Whether a member holds its values for longer also decides what may be left out. */
static int traits_of(const omk_array *member)
{
    const struct storage *storage = member->storage;
    return storage->is_temporary | (storage->wrapped || storage->is_exposed) << 1 | member->read_only << 2;
}

static bool may_meet(const omk_array *a, const omk_array *b)
{
    return a->storage == b->storage || a->storage->wrapped || b->storage->wrapped;
}

/* Maps, and the shapes of storages, may differ among members. */
static bool is_like_the_first(const omk_array *bank)
{
    const omk_array *member = array_current(bank), *first = bank->members[0];
    return member->map == first->map &&
           (!member->map || layouts_are_equal(&member->entries, &first->entries)) &&
           member->storage->count == first->storage->count && traits_of(member) == traits_of(first);
}

static bool meets_a_plain_array(const omk_graph *graph, const omk_array *member)
{
    for (int n = 0; n < graph->nodes.count; n++)
        for (int i = 0; i < graph->nodes.items[n].count; i++) {
            const omk_arg *arg = &graph->nodes.items[n].args[i];
            const omk_array *other = argument_pointer(arg);
            if (arg->kind == ARGUMENT_ARRAY && !other->selection && may_meet(member, other))
                return true;
        }
    return false;
}

/* All views of a bank have its member's storage, so one of them speaks for the rest. Members that share a
 * storage with something else are told apart by where they start in it. */
static void write_relations(const omk_graph *graph, const omk_array *const *views, int index, bool is_usual,
                            struct text *key)
{
    const omk_array *member = array_current(views[index]);
    int64_t relations[] = {APART, APART, 0};
    if (!is_usual || member->storage->wrapped || meets_a_plain_array(graph, member))
        relations[0] = (int64_t)views[index]->selection->member;
    for (int other = 0; other < index && relations[1] == APART; other++)
        if (may_meet(member, array_current(views[other]))) {
            relations[1] = other;
            relations[2] = member->layout.offset - array_current(views[other])->layout.offset;
            relations[0] = member->storage == array_current(views[other])->storage
                               ? relations[0]
                               : (int64_t)views[index]->selection->member;
        }
    text_append(key, relations, sizeof relations);
}

omk_status write_pattern(const omk_graph *graph, struct text *key)
{
    const omk_array **views = calloc((size_t)graph->selections.count + 1, sizeof(omk_array *));
    if (!views)
        return out_of_memory();
    for (int s = 0; s < graph->selections.count; s++) {
        bool is_usual = true;
        for (int i = 0; i < graph->banks.count; i++)
            if (graph->banks.items[i]->selection == graph->selections.items[s]) {
                views[s] = graph->banks.items[i];
                is_usual &= is_like_the_first(views[s]);
            }
        if (views[s])
            write_relations(graph, views, s, is_usual, key);
    }
    free(views);
    write_instances(graph, key);
    return text_status(key);
}

void write_instances(const omk_graph *graph, struct text *key)
{
    for (int i = 0; i < graph->varying.count; i++) {
        const struct node *node = &graph->nodes.items[graph->varying.items[i]];
        if (node->kernel->expression)
            text_append(key, &node->now.kernel->identity, sizeof node->now.kernel->identity);
    }
}
