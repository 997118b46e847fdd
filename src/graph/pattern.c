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
    return storage->is_temporary | storage->is_known << 1 | storage->wrapped << 2 | member->read_only << 3;
}

static int64_t shift_of(const omk_array *bank)
{
    return array_current(bank)->layout.offset - bank->members[0]->layout.offset;
}

/* The member is member 0 but for that shift. Maps, and the shapes of storages, may differ among members. */
static bool is_like_the_first(const omk_array *bank, int64_t shift)
{
    const omk_array *member = array_current(bank), *first = bank->members[0];
    struct layout moved = first->layout;
    moved.offset += shift;
    return layouts_are_equal(&member->layout, &moved) && member->map == first->map &&
           (!member->map || layouts_are_equal(&member->entries, &first->entries)) &&
           member->storage->count == first->storage->count && traits_of(member) == traits_of(first);
}

/* With a plain array, or with a bank's member that has wrapped the same memory. */
static bool has_other_aliases(const omk_graph *graph, const struct storage *storage)
{
    for (int n = 0; n < graph->nodes.count; n++)
        for (int i = 0; i < graph->nodes.items[n].count; i++) {
            const omk_array *other = node_array(&graph->nodes.items[n], i);
            const struct storage *theirs = other ? array_current(other)->storage : NULL;
            if (theirs && !(other->selection && theirs == storage) && storages_overlap(storage, theirs))
                return true;
        }
    return false;
}

/* All views of a bank have its member's storage, so one of them speaks for the rest. Members that share a
 * storage are told apart by where they start in it, and in any harder case by their number. */
static void write_relations(const omk_graph *graph, const omk_array *const *views, int index, bool is_usual,
                            struct text *key)
{
    const omk_array *member = array_current(views[index]);
    int64_t relations[] = {APART, APART, 0};
    if (!is_usual || has_other_aliases(graph, member->storage))
        relations[0] = (int64_t)views[index]->selection->member;
    for (int other = 0; other < index && relations[1] == APART; other++)
        if (member->storage == array_current(views[other])->storage) {
            relations[1] = other;
            relations[2] = member->layout.offset - array_current(views[other])->layout.offset;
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
                views[s] = views[s] ? views[s] : graph->banks.items[i];
                is_usual &= is_like_the_first(graph->banks.items[i], shift_of(views[s]));
            }
        if (!views[s])
            break;
        write_relations(graph, views, s, is_usual, key);
    }
    free(views);
    write_instances(graph, key);
    return text_status(key);
}

int64_t count_known_arrays(const omk_graph *graph)
{
    int64_t count = 0;
    for (int n = 0; n < graph->nodes.count; n++)
        for (int i = 0; i < graph->nodes.items[n].count; i++) {
            const omk_array *array = node_array(&graph->nodes.items[n], i);
            for (size_t m = 0; array && m < (array->selection ? array->selection->count : 1); m++)
                count += array_member(array, m)->storage->is_known;
        }
    return count;
}

void write_instances(const omk_graph *graph, struct text *key)
{
    for (int i = 0; i < graph->varying.count; i++) {
        const struct node *node = &graph->nodes.items[graph->varying.items[i]];
        if (node->kernel->expression)
            text_append(key, &node->now.kernel->identity, sizeof node->now.kernel->identity);
    }
}
