/* Draws steps. Most read what a recent one wrote, as a solver's do, and none reads what has no value. */
#include "random_graph.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { TRIES = 200 };

/* A bit for the even and for the odd rows of each half: those that a view may meet, and those that it fills.
 */
static const struct {
    const char *name;
    unsigned meets, fills;
} row_kinds[ROWS_COUNT] = {{"all", 15, 15}, {"reversed", 15, 15}, {"shuffled", 15, 15},
                           {"front", 3, 3}, {"back", 12, 12},     {"even", 5, 5},
                           {"odd", 10, 10}, {"shifted", 15, 0},   {"gathered", 15, 0}};

struct draft {
    unsigned known[SOURCE_COUNT]; /* the rows of each column that have values */
    bool is_on_halves;
    int oddity;  /* the chance of an unusual view, in percent */
    int merging; /* that of choosing only among actions that can merge */
    struct operand written[MAX_STEPS * MAX_OPERANDS];
    int written_count;
};

static bool chance(int percent) { return random_below(100) < percent; }
static bool is_temporary(enum source source) { return source >= TEMPORARY_A && source <= TEMPORARY_SCALAR; }
static bool is_scalar(enum source source)
{
    return source == SCALAR_A || source == SCALAR_B || source == TEMPORARY_SCALAR;
}
static bool may_have_an_alias(enum source source) { return source <= STATE_C || source >= STATE_IN_BLOCK; }

static unsigned in_columns(unsigned rows, int column)
{
    return column < 0 ? rows * 0x111 : rows << 4 * column;
}

static enum rows draw_rows(const struct draft *draft)
{
    if (draft->is_on_halves)
        return (enum rows)(FRONT + random_below(chance(2 * draft->oddity) ? ROWS_COUNT - FRONT : 2));
    return chance(draft->oddity) ? (enum rows)random_below(FRONT) : ALL;
}

static struct operand draw_any(const struct draft *draft, char role)
{
    struct operand operand = {.column = -1};
    if (draft->written_count > 0 && chance(tolower(role) == 'o' ? 15 : 75)) {
        const int recent = draft->written_count < 3 ? draft->written_count : 3;
        operand = draft->written[draft->written_count - 1 - random_below(chance(50) ? 1 : recent)];
    } else {
        operand.source =
            (enum source)(chance(40) ? TEMPORARY_A + random_below(4) : random_below(SOURCE_COUNT));
        operand.rows = draw_rows(draft);
    }
    if (chance(draft->oddity) || (operand.rows >= FRONT) != draft->is_on_halves)
        operand.rows = draw_rows(draft);
    if (isupper(role))
        operand.column = -1;
    else if (!is_scalar(operand.source) && operand.column < 0 && chance(draft->oddity))
        operand.column = (int)random_below(COMPONENTS);
    return operand;
}

/* With KEEPS_APART the last two operands must not overlap, whatever the banks select. */
static bool suits(const struct draft *draft, const struct step *step, int index)
{
    const struct operand *operand = &step->operands[index];
    const char *role = &step->action->operands[index];
    const unsigned needed = in_columns(row_kinds[operand->rows].meets, operand->column);
    const bool is_last = !role[1];
    if ((islower(*role) != 0) != (is_scalar(operand->source) || operand->column >= 0) ||
        (tolower(*role) != 'o' && (draft->known[operand->source] & needed) != needed))
        return false;
    if (is_last && step->action->manner == KEEPS_APART &&
        (operand[-1].source == operand->source ||
         (may_have_an_alias(operand[-1].source) && may_have_an_alias(operand->source))))
        return false;
    return tolower(*role) == 'i' || (operand->rows == GATHERED) == (step->action->manner == SCATTERS);
}

static const struct action *draw_action(const struct draft *draft)
{
    const int choices = chance(draft->merging) ? MERGING_ACTIONS : action_count;
    for (;;) {
        const struct action *action = &actions[random_below(choices)];
        if (chance(10 * action->weight))
            return action;
    }
}

static bool draw_step(const struct draft *draft, struct step *step)
{
    step->action = draw_action(draft);
    for (int i = 0; step->action->operands[i]; i++) {
        int tries = 0;
        do {
            if (++tries > TRIES)
                return false;
            step->operands[i] = draw_any(draft, step->action->operands[i]);
        } while (!suits(draft, step, i));
    }
    return true;
}

static void note_writes(struct draft *draft, const struct step *step)
{
    for (int i = 0; step->action->operands[i]; i++) {
        const struct operand *operand = &step->operands[i];
        if (step->action->manner == DISCARDS) {
            draft->known[operand->source] &= ~in_columns(row_kinds[operand->rows].meets, operand->column);
        } else if (tolower(step->action->operands[i]) != 'i') {
            draft->known[operand->source] |= in_columns(row_kinds[operand->rows].fills, operand->column);
            draft->written[draft->written_count++] = *operand;
        }
    }
}

void draw_script(int number, struct script *script)
{
    random_seed((uint64_t)number);
    struct draft draft = {.oddity = (int)random_below(30)};
    draft.is_on_halves = chance(30);
    draft.merging = (int)random_below(90);
    *script = (struct script){.layout = layouts[number % LAYOUT_COUNT], .has_nodes = chance(35)};
    for (int source = 0; source < SOURCE_COUNT; source++)
        draft.known[source] = is_temporary(source) ? 0 : ~0U;
    for (const int64_t count = 5 + random_below(chance(50) ? 6 : MAX_STEPS - 4); script->count < count;) {
        draft.is_on_halves ^= chance(draft.oddity);
        if (draw_step(&draft, &script->steps[script->count]))
            note_writes(&draft, &script->steps[script->count++]);
    }
    script->nested_first = (int)random_below(script->count);
    script->nested_end = script->nested_first + (int)random_below(script->count - script->nested_first + 1);
    script->changes_law = chance(20);
}

const char *describe_world(const struct world *world)
{
    const struct script *script = world->script;
    const char *text = formatted("%s, %" PRId64 " rows%s\n", script->layout, 2 * world->half,
                                 script->has_nodes ? " of nodes" : "");
    for (int s = 0; s < script->count; s++) {
        const struct step *step = &script->steps[s];
        text = formatted("%s%s:", text, step->action->name);
        for (size_t i = 0; i < strlen(step->action->operands); i++) {
            const struct operand *operand = &step->operands[i];
            text = formatted("%s %c=%d", text, step->action->operands[i], (int)operand->source);
            text = operand->source < BANK_A ? text
                                            : formatted("%s(%zu)", text, world->selections[operand->source]);
            text = formatted("%s[%s%s]", text, row_kinds[operand->rows].name,
                             operand->column < 0 ? "" : formatted(", %d", operand->column));
        }
        text = formatted("%s\n", text);
    }
    return text;
}
