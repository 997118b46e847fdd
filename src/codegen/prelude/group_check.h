/* What the checking dialect changes in omnikern/group.h. */

OMK_UNWATCHED static int omk_watch_item(int runs, int item)
{
    if (runs)
        omk_watcher->item_starts(omk_watcher, item, OMK_CALLER);
    else
        omk_watcher->item_ends(omk_watcher);
    return runs;
}
OMK_UNWATCHED static void omk_watch_barrier(void) { omk_watcher->group_waits(omk_watcher, OMK_CALLER); }

#undef OMK_ITEM_RUNS
#define OMK_ITEM_RUNS omk_watch_item(omk_item.omk_turns, OMK_ITEM_NUMBER)
#undef omk_barrier
#define omk_barrier() omk_watch_barrier()
