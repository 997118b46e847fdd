/* Cuts the steps of a loop that folds into chunks. Only shapes, layouts and types have a say, and never the
 * number of threads, since the chunks decide the order of a sum. */
#include "launch/arrange.h"

enum {
    HOST_ITEMS = 512,   /* enough to share out evenly on any machine */
    GPU_GROUPS = 4096,  /* a few times as many as the largest GPU runs at once */
    HOST_POINTS = 1024, /* fewer are not worth a second pass */
    NEAR_BYTES = 64 << 10,
    INPUT_OVER_SCRATCH = 128,
    THREADS_IN_A_ROW = 32 /* that should meet neighbouring elements */
};

static int64_t power_at_most(int64_t n)
{
    return INT64_C(1) << (63 - __builtin_clzll((uint64_t)larger(n, 1)));
}
static int64_t power_at_least(int64_t n) { return n <= 1 ? 1 : 2 * power_at_most(n - 1); }

/* The points that a partial result must stand for, if all passes together are to need under 1% of the input.
 */
static int64_t least_points(const struct call *call)
{
    int64_t input = 0, partial = 0;
    for (int i = 0; i < call->count; i++) {
        const struct form *form = &call->loop.variant.forms[i];
        const int64_t components = call->parameters[i].components;
        if (form->kind == OPERAND_TOTAL)
            partial += components * type_table[form->fold_type].size;
        else if (uses_elements(call, i))
            input = larger(input, components * type_table[form->type].size);
    }
    return INPUT_OVER_SCRATCH * divide_up(partial, input > 0 ? input : larger(partial, 1));
}

/* Each thread should have several steps, unless a group would then be short of results or read in scraps. */
static int64_t choose_along(const struct folding *folding, int group)
{
    const int64_t with_work = power_at_most(folding->steps / LEAF_STEPS);
    const int64_t wanted = folding->along_is_fastest
                               ? larger(with_work, folding->steps > LEAF_STEPS ? THREADS_IN_A_ROW / 4 : 1)
                               : smaller(with_work, group / THREADS_IN_A_ROW);
    const int64_t along =
        larger(wanted, smaller(group / power_at_least(folding->results), power_at_least(folding->steps)));
    return smaller(larger(along, 1), group);
}

void divide_into_chunks(struct call *call, bool folded_axis_is_fastest, bool follows_memory)
{
    struct loop *loop = &call->loop;
    const struct variant *variant = &loop->variant;
    struct folding *folding = &loop->folding;
    *folding =
        (struct folding){.results = 1, .steps = 1, .along = 1, .along_is_fastest = folded_axis_is_fastest};
    for (int axis = 0; axis < variant->rank; axis++)
        *(axis < variant->rank - variant->folded_rank ? &folding->results : &folding->steps) *=
            loop->extents[axis];

    int64_t least_depth = least_points(call), items = folding->results, wanted = HOST_ITEMS;
    if (has_threads_as_lanes(call->target)) {
        const int group = group_size(call->target);
        *(variant->lanes_fold ? &folding->steps : &folding->results) *= variant->block;
        folding->along = choose_along(folding, group);
        least_depth =
            larger(least_depth * (variant->lanes_fold ? divide_up(variant->block, loop->length) : 1),
                   LEAF_STEPS * folding->along);
        items = divide_up(folding->results, group / folding->along);
        wanted = GPU_GROUPS;
    } else {
        const int64_t lanes = variant->block > 1 ? smaller(variant->block, loop->length) : 1;
        /* Results that lie among each other should meet a chunk while it is in the cache. */
        wanted =
            larger(wanted, variant->lanes_fold && !follows_memory ? call->bytes / NEAR_BYTES * items : 0);
        least_depth = larger(divide_up(least_depth, variant->lanes_fold ? lanes : 1), HOST_POINTS / lanes);
    }

    const int64_t most = smaller(wanted / larger(items, 1), folding->steps / larger(least_depth, 1));
    const int64_t chunks = call->chunks > 0 ? call->chunks : larger(most, 1);
    folding->depth = round_up(divide_up(folding->steps, chunks), LEAF_STEPS * folding->along);
    folding->chunks = call->chunks > 0 ? call->chunks : divide_up(folding->steps, folding->depth);
    loop->items = items * folding->chunks;
}
