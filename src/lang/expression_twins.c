#include "lang/expression_twins.h"

/* A bit for each type that an array is converted to, by an operation or as an output. */
static unsigned types_used_of(const struct typing *typing, int parameter)
{
    const struct expression *expression = typing->expression;
    unsigned types = 0;
    for (size_t node = 0; node < expression->nodes.count; node++)
        for (int i = 0; i < MAX_OPERANDS; i++) {
            const struct use *use = &typing->steps[node].uses[i];
            types |= use->source == USE_ARGUMENT && use->index == parameter ? 1U << use->type : 0;
        }
    for (int i = 0; i < expression->output_count; i++) {
        const struct use *use = &typing->outputs[i];
        types |= use->source == USE_ARGUMENT && use->index == parameter ? 1U << use->type : 0;
    }
    return types;
}

void typing_widen(const struct typing *typing, enum widening widening, uint8_t *kinds)
{
    for (int i = 0; i < typing->expression->parameter_count; i++) {
        if (typing->kinds[i] >= TYPE_COUNT)
            continue;
        const unsigned types = widening == WIDEN_AS_USED ? types_used_of(typing, i) : 1U << OMK_F64;
        kinds[i] = __builtin_popcount(types) == 1 ? (uint8_t)__builtin_ctz(types) : kinds[i];
    }
}

static bool uses_agree(const struct use *a, const struct use *b)
{
    return a->source == b->source && a->index == b->index && a->type == b->type;
}

static bool steps_agree(const struct typed_step *a, const struct typed_step *b)
{
    bool agree = a->code == b->code && (!a->code || (a->type == b->type && a->work == b->work));
    for (int i = 0; i < MAX_OPERANDS; i++)
        agree &= uses_agree(&a->uses[i], &b->uses[i]);
    return agree;
}

/* An array may take a detour through float64 if that holds all its values, and they then become reals or
 * bools: an integer would have wrapped around. */
static bool argument_agrees(const struct typing *twin, const struct typing *own, int index)
{
    const struct typed_argument *a = &twin->arguments[index], *b = &own->arguments[index];
    if (a->holds != b->holds || a->node != b->node)
        return false;
    if (a->type == b->type || a->holds != HOLDS_INPUT)
        return a->type == b->type;
    const unsigned used = types_used_of(own, index), safe = 1U << OMK_BOOL | 1U << OMK_F32 | 1U << OMK_F64;
    return used == 1U << a->type || (a->type == OMK_F64 && type_table[b->type].size < 8 && !(used & ~safe));
}

bool typing_stands_for(const struct typing *twin, const struct typing *own)
{
    const struct expression *expression = own->expression;
    bool stands = twin->argument_count == own->argument_count;
    for (int i = 0; i < own->argument_count && stands; i++)
        stands = argument_agrees(twin, own, i);
    for (size_t node = 0; node < expression->nodes.count && stands; node++)
        stands = steps_agree(&twin->steps[node], &own->steps[node]);
    for (int i = 0; i < expression->output_count && stands; i++)
        stands = uses_agree(&twin->outputs[i], &own->outputs[i]);
    return stands;
}
