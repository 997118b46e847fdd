/* A bundle cannot know the values that a struct will have, or how large the caches will be. So where it lacks
 * a launch's own variant, a plainer one that it has comes before the compiler. */
#include "launch/launch.h"
#include "runtime/bundle.h"
#include "runtime/collector.h"

enum { STREAMS_ALL = 1, BAKES_NO_STRUCT = 2, PLAINEST = 3 };

/* False if one of the changes makes no difference. */
static bool make_plainer(struct call *call, unsigned changes)
{
    unsigned made = 0;
    for (int i = 0; i < call->count; i++) {
        struct form *form = &call->loop.variant.forms[i];
        const omk_arg *arg = &call->args[i];
        if (changes & STREAMS_ALL && form->stays_cached) {
            form->stays_cached = false;
            made |= STREAMS_ALL;
        }
        if (changes & BAKES_NO_STRUCT && arg->kind == ARGUMENT_BYTES &&
            !(arg->flags & ARGUMENT_IS_CONSTANT) && form->baking != BAKED_NONE) {
            form->baking = BAKED_NONE;
            made |= BAKES_NO_STRUCT;
        }
    }
    return made == changes;
}

/* Whether the call's program is loaded, or can be from a bundle. */
static omk_status look_for(const struct call *call, bool *is_at_hand)
{
    struct build build;
    const bool may_be_bundled = build_look_up(call, &build) == OMK_OK && !build.program;
    const omk_status status = may_be_bundled ? build_from_bundles(call, &build) : OMK_OK;
    *is_at_hand = build.program;
    build_free(&build);
    return status;
}

static omk_status choose_among_bundled(struct call *call)
{
    const struct variant own = call->loop.variant;
    if (!make_plainer(call, STREAMS_ALL) && !make_plainer(call, BAKES_NO_STRUCT))
        return OMK_OK;
    omk_status status = OMK_OK;
    bool is_at_hand = false;
    for (unsigned changes = 0; changes <= PLAINEST && !is_at_hand && status == OMK_OK; changes++) {
        call->loop.variant = own;
        if (make_plainer(call, changes))
            status = look_for(call, &is_at_hand);
    }
    if (!is_at_hand)
        call->loop.variant = own;
    return status;
}

omk_status prefer_bundled_variant(struct call *call)
{
    const struct collector *collector = call->queue->device->collector;
    if (collector && collector->bakes_no_struct)
        (void)make_plainer(call, BAKES_NO_STRUCT);
    return !collector && bundles_are_open() ? choose_among_bundled(call) : OMK_OK;
}
