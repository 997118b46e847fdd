/* The point axes of a loop: joined where they can be, and in the order in which memory lies. */
#include <math.h>
#include <string.h>

#include "launch/arrange.h"

/* How many elements apart the entries of a map are taken to be. */
enum { ENTRY_DISTANCE = 256 };

static void measure(const struct call *call, struct axis *axis)
{
    axis->distance = 0;
    for (int i = 0; i < call->count && !call->loop.variant.keeps_order; i++) {
        const double per_step =
            axis->steps[i] != 0 ? (double)tiling_of(call, i)->stride / tiling_of(call, i)->width : 0;
        axis->distance += weight_of(call, i) * ((double)magnitude(axis->strides[i]) +
                                                (double)magnitude(axis->steps[i]) * per_step +
                                                (double)magnitude(axis->entries[i]) * ENTRY_DISTANCE);
    }
}

/* The stride of an axis among the points in C order, counting only the axes that have a bit. */
static int64_t stride_among(const struct call *call, unsigned axes, int number)
{
    int64_t stride = axes >> number & 1;
    for (int later = number + 1; later < call->rank; later++)
        stride *= axes >> later & 1 ? call->shape[later] : 1;
    return stride;
}

static void describe_axis(const struct call *call, int number, struct axis *axis)
{
    *axis = (struct axis){.extent = number < call->rank ? call->shape[number] : 1,
                          .number = stride_among(call, ~0U, number),
                          .is_folded = call->folded_axes >> number & 1};
    for (int i = 0; i < call->count && number < call->rank; i++) {
        const struct binding *binding = &call->bindings[i];
        const int own = number - (call->rank - binding->point_rank);
        if (call->args[i].kind == ARGUMENT_INDEX) {
            axis->strides[i] = stride_among(call, binding->index_axes, number);
        } else if (is_addressed(call, i) && own >= 0 && binding->array->layout.shape[own] == axis->extent &&
                   !(binding->is_total && axis->is_folded)) {
            axis->strides[i] = binding->array->layout.strides[own];
            axis->steps[i] = own == tiling_of(call, i)->axis ? tiling_of(call, i)->step : 0;
            axis->entries[i] = call->loop.variant.forms[i].mapping ? binding->array->entries.strides[own] : 0;
        }
    }
    measure(call, axis);
    axis->holds_rows = call->tiles && number == 0;
    if (axis->holds_rows)
        axis->distance = INFINITY;
}

/* The axis that moves furthest is the slowest, unless points must come in C order for a checker to name them.
 */
void insert_axis(const struct call *call, struct axes *axes, const struct axis *axis)
{
    int at = axes->count++;
    for (; at > 0 && call->target->dialect != DIALECT_CHECK &&
           (axis->holds_rows || axes->items[at - 1].distance < axis->distance);
         at--)
        axes->items[at] = axes->items[at - 1];
    axes->items[at] = *axis;
}

void remove_axis(struct axes *axes, int at)
{
    memmove(&axes->items[at], &axes->items[at + 1], (size_t)(--axes->count - at) * sizeof *axes->items);
}

static bool can_join(const struct call *call, const struct axis *outer, const struct axis *inner)
{
    for (int i = 0; i < call->count; i++)
        if (outer->steps[i] != 0 || inner->steps[i] != 0 ||
            outer->strides[i] != inner->strides[i] * inner->extent ||
            outer->entries[i] != inner->entries[i] * inner->extent)
            return false;
    return outer->is_folded == inner->is_folded;
}

/* A single point keeps one axis, so that it runs the same program as many would. */
void find_axes(const struct call *call, struct axes *axes)
{
    const int last = (int)larger(call->rank - 1, 0);
    axes->count = 0;
    for (int number = 0; number <= last; number++) {
        struct axis axis;
        describe_axis(call, number, &axis);
        if (axis.extent != 1 || (number == last && axes->count == 0))
            insert_axis(call, axes, &axis);
    }
    for (int at = axes->count - 1; at > 0; at--)
        if (can_join(call, &axes->items[at - 1], &axes->items[at])) {
            axes->items[at].extent *= axes->items[at - 1].extent;
            if (axes->items[at - 1].holds_rows) {
                axes->items[at].holds_rows = true;
                axes->items[at].distance = INFINITY;
            }
            remove_axis(axes, at - 1);
        }
}

int put_folded_axes_last(const struct call *call, struct axes *axes)
{
    int folded = 0;
    for (int at = 0; at < axes->count - folded;) {
        const struct axis axis = axes->items[at];
        if (axis.is_folded) {
            remove_axis(axes, at);
            axes->items[axes->count++] = axis;
        }
        folded += axis.is_folded;
        at += !axis.is_folded;
    }
    if (call->has_totals && folded == 0)
        axes->items[axes->count++] = (struct axis){.extent = 1, .is_folded = true};
    return call->has_totals ? (int)larger(folded, 1) : 0;
}
