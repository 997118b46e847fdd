/* Whether two layouts share an element. A layout without tiles is a base plus a sum of strides times indices,
 * so the question is whether a linear equation has a solution in bounded whole numbers. A tiled axis is one
 * such set for each remainder of its index. */
#include "array/equation.h"

enum { MAX_TERMS = 2 * OMK_MAX_RANK + 1, SEARCH_STEPS = 1 << 20 };

/* Is the sum of coefficient * x, for some x from 0 to its bound in each term, equal to the target? */
struct equation {
    int count;
    struct term {
        int64_t coefficient, bound; /* both positive; the largest coefficient comes first */
    } terms[MAX_TERMS];
    int64_t target;
};

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? magnitude(a) : common_divisor(b, a % b);
}

static void add_term(struct equation *equation, int64_t coefficient, int64_t bound)
{
    if (coefficient == 0 || bound == 0)
        return;
    if (coefficient < 0) {
        coefficient = -coefficient;
        equation->target += coefficient * bound;
    }
    struct term *terms = equation->terms;
    int at = 0;
    while (at < equation->count && terms[at].coefficient > coefficient)
        at++;
    if (at == equation->count || terms[at].coefficient != coefficient) {
        for (int i = equation->count++; i > at; i--)
            terms[i] = terms[i - 1];
        terms[at] = (struct term){coefficient, 0};
    }
    terms[at].bound += bound;
}

static bool is_solvable(const struct term *terms, int count, int64_t target, int64_t *steps)
{
    if (count == 0 || target <= 0)
        return target == 0;
    int64_t others = 0;
    for (int i = 1; i < count; i++)
        others += terms[i].coefficient * terms[i].bound;
    /* The first terms make multiples of their common divisor, so the later ones must make up the remainder.
     */
    int64_t divisor = 0, later = others;
    for (int i = 0; i < count; i++) {
        divisor = common_divisor(terms[i].coefficient, divisor);
        later -= i > 0 ? terms[i].coefficient * terms[i].bound : 0;
        if (target % divisor > later)
            return false;
    }
    const int64_t coefficient = terms[0].coefficient, highest = smaller(terms[0].bound, target / coefficient);
    for (int64_t x = divide_up(larger(target - others, 0), coefficient); x <= highest; x++)
        if (--*steps < 0 || is_solvable(terms + 1, count - 1, target - x * coefficient, steps))
            return true;
    return false;
}

/* Indices this far apart on the tiled axis lie a constant distance apart. */
static int64_t period_of(const struct tiling *tiling)
{
    return tiling->width / common_divisor(tiling->width, tiling->step);
}

int64_t count_sets(const struct layout *layout)
{
    return layout->tiling.axis < 0 ? 1
                                   : smaller(period_of(&layout->tiling), layout->shape[layout->tiling.axis]);
}

/* Adds one of a layout's sets, times `scale`, to the sum. */
static void add_set(struct equation *equation, const struct layout *layout, int64_t set, int64_t scale)
{
    const struct tiling *tiling = &layout->tiling;
    equation->target -= scale * layout->offset;
    for (int axis = 0; axis < layout->rank; axis++)
        add_term(equation, scale * layout->strides[axis], layout->shape[axis] - 1);
    if (tiling->axis >= 0) {
        const int64_t period = period_of(tiling), start = tiling_offset(tiling, set);
        const int64_t bound = (layout->shape[tiling->axis] - 1 - set) / period;
        equation->target -= scale * start;
        add_term(equation, bound > 0 ? scale * (tiling_offset(tiling, set + period) - start) : 0, bound);
    }
}

bool layouts_meet(const struct layout *a, int64_t size_a, const struct layout *b, int64_t size_b,
                  int64_t distance)
{
    int64_t steps = SEARCH_STEPS;
    for (int64_t set_a = 0; set_a < count_sets(a); set_a++)
        for (int64_t set_b = 0; set_b < count_sets(b); set_b++) {
            struct equation equation = {.target = distance};
            add_set(&equation, a, set_a, size_a);
            add_set(&equation, b, set_b, -size_b);
            add_term(&equation, 1, size_a - 1);
            add_term(&equation, -1, size_b - 1);
            if (is_solvable(equation.terms, equation.count, equation.target, &steps))
                return true;
        }
    return false;
}

/* Two indices that meet differ in some first axis, by 1 or more, and in each later one by any amount. Only a
 * caller's own strides can do this, and those have no tiles. */
bool layout_meets_itself(const struct layout *layout)
{
    int64_t steps = SEARCH_STEPS;
    if (layout->tiling.axis >= 0)
        return false;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (layout->shape[axis] == 1)
            continue;
        struct equation equation = {.target = -layout->strides[axis]};
        add_term(&equation, layout->strides[axis], layout->shape[axis] - 2);
        for (int later = axis + 1; later < layout->rank; later++) {
            add_term(&equation, layout->strides[later], layout->shape[later] - 1);
            add_term(&equation, -layout->strides[later], layout->shape[later] - 1);
        }
        if (is_solvable(equation.terms, equation.count, equation.target, &steps))
            return true;
    }
    return false;
}
