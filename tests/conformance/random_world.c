/* The arrays of a random graph, and the steps that use them. */
#include "random_graph.h"

#include <math.h>

enum { NODES = 2, BLOCK_STEP = 64 };

/* The two sources give the same names different meanings. */
static const char first_source[] =
    "#include <omnikern/kernel.h>\n"
    "#define SHARE 0.375\n"
    "struct law { double rate; int shift; };\n"
    "static double bend(double x) { return x * SHARE + 0.1; }\n"
    "void f(const double u[3], const struct law *law, OMK_OUT double v[3]) {\n"
    "    for (int i = 0; i < 3; i++) v[i] = bend(u[(i + 1) % 3]) - law->rate * u[i] + law->shift;\n"
    "}\n"
    "void g(const double u[3], long row, OMK_OUT double *p, OMK_OUT double v[3]) {\n"
    "    *p = bend(u[0]) - u[1] * 0.3;\n"
    "    for (int i = 0; i < 3; i++) v[i] = u[2 - i] * 0.7 + 0.001 * row;\n"
    "}\n";
static const char second_source[] = "#include <omnikern/kernel.h>\n"
                                    "#define SHARE 0.6\n"
                                    "struct law { float weights[2]; };\n"
                                    "static double bend(double x) { const struct law law = {{1, 3}}; return "
                                    "law.weights[1] * x / (SHARE + x * x); }\n"
                                    "void f(const double u[3], double factor, double s, double v[3]) {\n"
                                    "    v[0] = v[0] * SHARE + factor * u[1] + s;\n"
                                    "    v[2] += bend(u[0]);\n"
                                    "}\n"
                                    "double g(double x, long row, OMK_WHOLE const double *table) { return x "
                                    "* SHARE + bend(table[row % 3]); }\n";

struct tools make_tools(void)
{
    return (struct tools){
        .blend = keep(omk_kernel_from_source(first_source, "f", "math=exact")),
        .split = keep(omk_kernel_from_source(first_source, "g", "math=exact")),
        .relax = keep(omk_kernel_from_source(second_source, "f", "math=exact")),
        .look_up = keep(omk_kernel_from_source(second_source, "g", "math=exact")),
        .expression = keep(omk_kernel_from_expression("x, y, a", "a*x - y/3", "math=exact")),
        .mix = keep(omk_operator_new(COMPONENTS, COMPONENTS, VALUES(0.3, 0, -0.7, 1, 0.1, 0, 0.2, 0.6, -0.4),
                                     "provider=sparse")),
        .interpolate = keep(omk_operator_new(NODES, NODES, VALUES(0.9, 0.1, -0.3, 1.3), "provider=dense"))};
}

/* ---- Steps ---- */

#define STEP(name) static omk_status name(struct world *world, omk_array **views)
#define FACTOR omk_variable(&world->factor)

STEP(blend) { return TRY_LAUNCH(world->tools->blend, views[0], omk_variable(&world->law), views[1]); }
STEP(split) { return TRY_LAUNCH(world->tools->split, views[0], omk_index(0), views[1], views[2]); }
STEP(relax) { return TRY_LAUNCH(world->tools->relax, views[0], FACTOR, views[1], views[2]); }
STEP(look_up) { return TRY_LAUNCH(world->tools->look_up, views[0], omk_index(0), world->totals, views[1]); }
STEP(express) { return TRY_LAUNCH(world->tools->expression, views[0], views[1], FACTOR, views[2]); }
STEP(broadcast) { return TRY_LAUNCH(world->tools->expression, views[0], world->totals, 0.8, views[1]); }
STEP(fill) { return omk_fill(queue, views[0], FACTOR); }
STEP(axpby) { return omk_axpby(queue, views[2], OMK_ARGS(FACTOR, views[0], 0.7, views[1])); }
STEP(mix) { return omk_multiply(queue, world->tools->mix, -1, 1, views[0], 0, views[1]); }

STEP(copy)
{
    (void)world;
    return omk_copy(queue, views[1], views[0]);
}

STEP(add_product)
{
    omk_operator *matrix = world->script->has_nodes ? world->tools->interpolate : world->tools->mix;
    return omk_multiply(queue, matrix, 1, 0.3, views[0], 1, views[1]);
}

STEP(combine)
{
    return TRY_LAUNCH(world->tools->blend, views[0], omk_variable(&world->law),
                      omk_combine(OMK_MAX, world->totals));
}

STEP(scatter)
{
    return TRY_LAUNCH(world->tools->blend, views[0], omk_variable(&world->law),
                      omk_combine(OMK_SUM, views[1]));
}

STEP(reduce)
{
    return omk_reduce_into(queue, OMK_SUM, views[0], 1 + world->script->has_nodes, (int64_t[]){0, 1},
                           world->totals);
}

STEP(accumulate)
{
    (void)world;
    return omk_cumulative_sum_into(queue, views[0], 0, views[1]);
}

STEP(discard)
{
    return world->mode == ONE_BY_ONE ? omk_fill(queue, views[0], omk_real(NAN))
                                     : omk_discard(queue, views[0]);
}

/* It runs on the test's own thread. */
static omk_status add_neighbours(void *array)
{
    double *values = values_of(array);
    for (int64_t i = 0; i + 1 < omk_array_count(array); i++)
        values[i] = 0.5 * values[i] + 0.25 * values[i + 1];
    write_values(array, values);
    return OMK_OK;
}

STEP(call)
{
    (void)world;
    return omk_call(queue, add_neighbours, views[0], OMK_ARGS(views[0]));
}

#define ACTION(name, operands, weight, manner) \
    {                                          \
#name, operands, name, weight, manner  \
    }
const struct action actions[] = {ACTION(blend, "IO", 10, PLAIN),    ACTION(split, "IoO", 7, KEEPS_APART),
                                 ACTION(relax, "IiU", 7, PLAIN),    ACTION(express, "iio", 3, PLAIN),
                                 ACTION(express, "IIO", 3, PLAIN),  ACTION(copy, "IO", 3, PLAIN),
                                 ACTION(copy, "io", 2, PLAIN),      ACTION(look_up, "io", 2, PLAIN),
                                 ACTION(broadcast, "IO", 1, PLAIN), ACTION(fill, "O", 1, PLAIN),
                                 ACTION(fill, "o", 1, PLAIN),       ACTION(axpby, "IIO", 4, PLAIN),
                                 ACTION(mix, "IO", 5, KEEPS_APART), ACTION(add_product, "IU", 4, KEEPS_APART),
                                 ACTION(combine, "I", 1, PLAIN),    ACTION(scatter, "IU", 3, SCATTERS),
                                 ACTION(reduce, "I", 2, PLAIN),     ACTION(accumulate, "io", 1, PLAIN),
                                 ACTION(discard, "O", 2, DISCARDS), ACTION(discard, "o", 1, DISCARDS),
                                 ACTION(call, "U", 2, PLAIN)};
const int action_count = COUNT_OF(actions);

void take_step(struct world *world, int index)
{
    const struct action *action = world->script->steps[index].action;
    if (action->take(world, world->views[index]) != OMK_OK)
        fail_at(HERE, "step %d: %s\n%s", index + 1, omk_last_error(), describe_world(world));
}

/* ---- Arrays ---- */

static omk_array *make_array(const struct world *world, int64_t rows, bool is_state, bool is_temporary)
{
    const bool has_nodes = world->script->has_nodes;
    const int64_t shape[] = {rows, has_nodes ? NODES : COMPONENTS, COMPONENTS};
    const char *flag = is_temporary && world->mode != ONE_BY_ONE ? ",temporary" : "";
    return zeros(1 + has_nodes + is_state, shape, formatted("%s%s", world->script->layout, flag));
}

static omk_array *part_of_block(const struct world *world, int64_t part)
{
    return slice(world->block, 0, part * BLOCK_STEP, part * BLOCK_STEP + 2 * world->half, 1);
}

static omk_array *bank_of(omk_array *first, omk_array *second, omk_array *third)
{
    return keep(omk_bank_new(BANK_MEMBERS, (omk_array *[]){first, second, third}));
}

static void make_sources(struct world *world)
{
    omk_array **sources = world->sources;
    for (int i = 0; i <= TEMPORARY_SCALAR; i++)
        sources[i] = make_array(world, 2 * world->half,
                                i != SCALAR_A && i != SCALAR_B && i != TEMPORARY_SCALAR, i >= TEMPORARY_A);
    world->totals = zeros(OMK_SHAPE(COMPONENTS), NULL);
    world->block = make_array(world, 2 * (world->half + BLOCK_STEP), true, false);
    omk_array *parts[] = {part_of_block(world, 0), part_of_block(world, 1), part_of_block(world, 2)};
    sources[STATE_IN_BLOCK] = part_of_block(world, 1);
    sources[BANK_A] = bank_of(sources[STATE_A], sources[STATE_B], sources[STATE_C]);
    sources[BANK_B] = bank_of(sources[STATE_B], sources[STATE_C], sources[STATE_A]);
    sources[BLOCK_BANK_A] = bank_of(parts[0], parts[1], parts[2]);
    sources[BLOCK_BANK_B] = bank_of(parts[2], parts[0], parts[1]);
}

static void draw_maps(struct world *world)
{
    const int64_t rows = 2 * world->half;
    world->shuffle = zeroed(rows, sizeof(int64_t));
    world->gather = zeroed(world->half, sizeof(int64_t));
    for (int64_t i = 0; i < rows; i++) {
        const int64_t other = random_below(i + 1);
        world->shuffle[i] = world->shuffle[other];
        world->shuffle[other] = i;
        world->gather[i / 2] = i / 2 == 1 ? world->gather[0] : random_below(rows);
    }
}

static omk_array *make_view(const struct world *world, const struct operand *operand)
{
    const int64_t half = world->half;
    const int64_t bounds[ROWS_COUNT][3] = {
        [REVERSED] = {-1, OMK_END, -1}, [FRONT] = {0, half, 1},  [BACK] = {half, OMK_END, 1},
        [EVEN] = {0, OMK_END, 2},       [ODD] = {1, OMK_END, 2}, [SHIFTED] = {1, half + 1, 1}};
    const int64_t *own = bounds[operand->rows];
    omk_array *view = world->sources[operand->source];
    view = operand->column < 0 ? view : keep(omk_select(view, -1, operand->column));
    if (operand->rows == SHUFFLED)
        return keep(omk_indexed(view, 2 * half, 1, world->shuffle));
    if (operand->rows == GATHERED)
        return keep(omk_indexed(view, half, 1, world->gather));
    return operand->rows == ALL ? view : slice(view, 0, own[0], own[1], own[2]);
}

void make_world(struct world *world, enum mode mode, const struct script *script, const struct tools *tools,
                int64_t half)
{
    *world = (struct world){
        .mode = mode, .script = script, .tools = tools, .half = half, .law = {0.3, 1}, .factor = 0.5};
    make_sources(world);
    draw_maps(world);
    for (int s = 0; s < script->count; s++)
        for (int i = 0; script->steps[s].action->operands[i]; i++)
            world->views[s][i] = make_view(world, &script->steps[s].operands[i]);
}

omk_array *lasting_array(const struct world *world, int index)
{
    return index < TEMPORARY_A ? world->sources[index] : index == TEMPORARY_A ? world->block : world->totals;
}

void renew_values(const struct world *world)
{
    for (int i = 0; i < LASTING_COUNT; i++)
        write_values(lasting_array(world, i), random_values(omk_array_count(lasting_array(world, i)), -1, 1));
}

void prepare_run(struct world *world, bool selects)
{
    world->factor = random_below(5) == 0 ? 0 : random_between(-1, 1);
    if (world->script->changes_law) {
        world->law.rate = random_between(-1, 1);
        world->law.shift = (int)random_below(3) - 1;
    }
    for (int bank = BANK_A; bank < SOURCE_COUNT && selects; bank++) {
        world->selections[bank] = (size_t)random_below(BANK_MEMBERS);
        assert_ok(omk_bank_select(world->sources[bank], world->selections[bank]));
    }
    for (int i = TEMPORARY_A; i <= TEMPORARY_SCALAR && world->mode == ONE_BY_ONE; i++)
        assert_ok(omk_fill(queue, world->sources[i], omk_real(NAN)));
}
