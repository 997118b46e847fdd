#include "lang/expression_types.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

/* The node that is being typed. */
struct typer {
    struct typing *typing;
    const struct inputs *inputs;
    int index;
    const struct node *node;
    struct typed_step *step, *operands[MAX_OPERANDS];
};

omk_status typing_failure(const struct typing *typing, omk_status status, int node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    expression_draft_failure(status, typing->expression->text, typing->expression->nodes.items[node].start,
                             format, arguments);
    va_end(arguments);
    return status;
}

#define refuse(typer, ...)                                                      \
    (typing_failure((typer)->typing, OMK_INVALID, (typer)->index, __VA_ARGS__), \
     arena_abandon(&(typer)->typing->arena))

/* ---- Promotion ---- */

static enum type_kind kind_of(omk_type type) { return type_table[type].kind; }
static bool is_integer(omk_type type)
{
    return kind_of(type) == KIND_SIGNED || kind_of(type) == KIND_UNSIGNED;
}
static bool is_weak_integer(const struct typed_step *step)
{
    return step->is_weak && step->value.kind == WEAK_INTEGER;
}

/* NumPy has float16 for 8 bits. */
static omk_type real_type_for(omk_type type) { return type_promote(type, OMK_F32); }

/* Whether a weak integer is below, within or above a range: -1, 0 or 1. The typing then depends on that. */
static int side_of(struct typed_step *step, wide low, wide high)
{
    const int side = step->value.integer < low ? -1 : step->value.integer > high;
    const wide from = side < 0 ? -WIDE_MAX : side > 0 ? high + 1 : low;
    const wide to = side < 0 ? low - 1 : side > 0 ? WIDE_MAX : high;
    step->low = from > step->low ? from : step->low;
    step->high = to < step->high ? to : step->high;
    return side;
}

/* What it would have as an array. */
static omk_type own_type(struct typed_step *step)
{
    if (!step->is_weak)
        return step->type;
    if (step->value.kind != WEAK_INTEGER)
        return step->value.kind == WEAK_REAL ? OMK_F64 : OMK_BOOL;
    return side_of(step, -WIDE_MAX, INT64_MAX) > 0 ? OMK_U64 : OMK_I64;
}

/* numpy.result_type. A weak operand counts only if it is of a later kind than all the others. */
static omk_type common_type(struct typed_step *const *operands, int count)
{
    /* Starting from float32 keeps int8 and uint16 from first meeting in an int32, which needs float64. */
    omk_type type = OMK_BOOL;
    for (int i = 0; i < count; i++)
        if (!operands[i]->is_weak && kind_of(operands[i]->type) == KIND_FLOAT)
            type = OMK_F32;
    enum weak_kind weak = WEAK_BOOL;
    for (int i = 0; i < count; i++)
        if (!operands[i]->is_weak)
            type = type_promote(type, operands[i]->type);
        else if (operands[i]->value.kind > weak)
            weak = operands[i]->value.kind;
    if (weak == WEAK_REAL && kind_of(type) != KIND_FLOAT)
        return OMK_F64;
    return weak == WEAK_INTEGER && type == OMK_BOOL ? OMK_I64 : type;
}

static omk_type common_type_of_operands(const struct typer *typer)
{
    const struct operation *operation = typer->node->operation;
    const omk_type type =
        operation->arity == 1 ? own_type(typer->operands[0]) : common_type(typer->operands, operation->arity);
    return type == OMK_BOOL ? operation->type : type;
}

/* ---- Operands ---- */

/* A number takes the place of a parameter that it comes from, if one is free. */
static int argument_for_number(const struct typer *typer, int node, omk_type type)
{
    struct typing *typing = typer->typing;
    const uint64_t parameters = typing->expression->nodes.items[node].parameters;
    int place = typing->argument_count;
    for (int i = typing->argument_count - 1; i >= 0; i--) {
        const struct typed_argument *argument = &typing->arguments[i];
        if (argument->holds == HOLDS_NUMBER && argument->node == node && argument->type == type)
            return i;
        if (argument->holds == HOLDS_NOTHING && (parameters >> i & 1))
            place = i;
    }
    if (place + typing->expression->output_count == OMK_MAX_ARGUMENTS)
        refuse(typer, "the names, the outputs and the values made of numbers alone pass the limit of %d",
               OMK_MAX_ARGUMENTS);
    typing->argument_count = (int)larger(typing->argument_count, place + 1);
    typing->arguments[place] = (struct typed_argument){HOLDS_NUMBER, type, node};
    return place;
}

static struct use use_of(const struct typer *typer, struct typed_step *step, omk_type type)
{
    struct typing *typing = typer->typing;
    const int index = (int)(step - typing->steps);
    const struct node *node = &typing->expression->nodes.items[index];
    struct use use = {
        .source = USE_STEP, .index = index, .own = step->is_weak ? type : step->type, .type = type};
    if ((use.own == OMK_F64 || type == OMK_F64) && typing->first_double < 0)
        typing->first_double = typer->index;
    if (step->is_weak && !weak_convert(&step->value, type, &use.value))
        refuse(typer, "the number %s is out of range for %s", weak_text(&step->value).text,
               omk_type_name(type));

    if (node_is_literal(node)) {
        use.source = USE_LITERAL;
    } else if (step->is_weak || !node->operation) {
        use.source = USE_ARGUMENT;
        use.index = step->is_weak ? argument_for_number(typer, index, type) : node_parameter(node);
    }
    return use;
}

static void use_operand(const struct typer *typer, int operand, omk_type type)
{
    typer->step->uses[operand] = use_of(typer, typer->operands[operand], type);
}

static _Noreturn void refuse_type(const struct typer *typer, omk_type type)
{
    const struct node *node = typer->node;
    const bool is_promoted = type == OMK_F64 && node->operation->arity == 2 && !typer->operands[0]->is_weak &&
                             !typer->operands[1]->is_weak && is_integer(typer->operands[0]->type) &&
                             is_integer(typer->operands[1]->type);
    refuse(typer, "'%.*s' does not take %s%s", node->length, typer->typing->expression->text + node->start,
           omk_type_name(type),
           type == OMK_BOOL ? "; use ~ or ^, or a cast such as int8(x)"
           : is_promoted    ? ", which is the common type of uint64 and a signed integer; cast one of them"
                            : "; it needs integers or bools, and binds more tightly than a comparison");
}

static void work_in(const struct typer *typer, omk_type type)
{
    typer->step->type = typer->step->work = type;
    if (!(typer->step->code = typer->node->operation->code[kind_of(type)]))
        refuse_type(typer, type);
}

static void work_on_operands_in(const struct typer *typer, omk_type type)
{
    work_in(typer, type);
    for (int i = 0; i < typer->node->operation->arity; i++)
        use_operand(typer, i, type);
}

/* ---- The rules ---- */

static void type_common(const struct typer *typer)
{
    work_on_operands_in(typer, common_type_of_operands(typer));
}
static void type_logical(const struct typer *typer) { work_on_operands_in(typer, OMK_BOOL); }

static void type_real(const struct typer *typer)
{
    const omk_type common = common_type_of_operands(typer);
    omk_type type = OMK_F32;
    for (int i = 0; i < typer->node->operation->arity; i++)
        if (real_type_for(typer->operands[i]->is_weak ? common : typer->operands[i]->type) == OMK_F64)
            type = OMK_F64;
    work_on_operands_in(typer, type);
}

static void type_divide(const struct typer *typer)
{
    work_on_operands_in(typer, common_type_of_operands(typer) == OMK_F32 ? OMK_F32 : OMK_F64);
}

static void type_test(const struct typer *typer)
{
    type_common(typer);
    typer->step->type = OMK_BOOL;
}

/* Integers compare exactly, even if no type holds both. */
static void type_compare(const struct typer *typer)
{
    const omk_type type = common_type_of_operands(typer);
    struct typed_step *step = typer->step;
    int sides[2] = {0, 0};
    for (int i = 0; i < 2; i++)
        if (is_weak_integer(typer->operands[i]) && is_integer(type))
            sides[i] = side_of(typer->operands[i], type_minimum(type), type_maximum(type));
    if (sides[0] != sides[1]) {
        step->known_order = sides[0] > sides[1] ? 1 : -1;
        step->code = step->known_order > 0 ? "1 $S 0" : "0 $S 1";
        return;
    }
    for (int i = 0; i < 2; i++) {
        const struct typed_step *one = typer->operands[i], *other = typer->operands[1 - i];
        if (!one->is_weak && !other->is_weak && kind_of(one->type) == KIND_SIGNED && other->type == OMK_U64) {
            step->code =
                i == 0 ? "$1 < 0 ? 0 $S 1 : (uint64_t)$1 $S $2" : "$2 < 0 ? 1 $S 0 : $1 $S (uint64_t)$2";
            use_operand(typer, i, OMK_I64);
            use_operand(typer, 1 - i, OMK_U64);
            return;
        }
    }
    work_on_operands_in(typer, sides[0] > 0 ? OMK_U64 : type);
    step->type = OMK_BOOL;
}

/* NumPy takes x**2 as square(x), and x**0.5 as sqrt(x), which differs from pow at -0.0 and -inf. */
static void type_power(const struct typer *typer)
{
    struct typed_step *step = typer->step, *base = typer->operands[0], *exponent = typer->operands[1];
    const bool squares_bool = !typer->node->is_call && !base->is_weak && base->type == OMK_BOOL &&
                              is_weak_integer(exponent) && side_of(exponent, 2, 2) == 0;
    work_on_operands_in(typer, squares_bool ? OMK_I8 : common_type_of_operands(typer));
    if (!exponent->is_weak)
        return;
    if (is_integer(step->type) && side_of(exponent, 0, WIDE_MAX) < 0)
        refuse(typer, "an integer cannot have the negative integer power %s; make one of them real",
               weak_text(&exponent->value).text);
    if (is_integer(step->type))
        return;
    const double power = step->uses[1].value.real;
    step->code = step->uses[1].source != USE_LITERAL ? "power_of_number_T($1, $2)"
                 : power == 2                        ? "$1 * $1"
                 : power == 0.5                      ? "sqrt($1)"
                 : power == -1                       ? "1 / $1"
                                                     : step->code;
}

/* Here NumPy lets a weak integer wrap around. */
static void type_where(const struct typer *typer)
{
    const omk_type type = common_type(typer->operands + 1, 2);
    work_in(typer, type);
    use_operand(typer, 0, OMK_BOOL);
    for (int i = 1; i < 3; i++) {
        struct typed_step *operand = typer->operands[i];
        const bool wraps = is_weak_integer(operand) && is_integer(type) &&
                           side_of(operand, type_minimum(type), type_maximum(type)) != 0;
        use_operand(typer, i, wraps ? own_type(operand) : type);
        typer->step->uses[i].type = type;
    }
}

/* The first operand is never weak, and a weak bound that its integers cannot pass is left out. */
static void type_clip(const struct typer *typer)
{
    static const char *const codes[2][2] = {{NULL, "maximum_T($2, $1)"}, {"minimum_T($3, $1)", "$1"}};
    struct typed_step clipped = {.type = own_type(typer->operands[0])};
    struct typed_step *low = typer->operands[1], *high = typer->operands[2];
    const omk_type own = clipped.type, type = common_type((struct typed_step *[]){&clipped, low, high}, 3);
    const bool lacks_low =
        is_integer(own) && is_weak_integer(low) && side_of(low, type_minimum(own), WIDE_MAX) < 0;
    const bool lacks_high = is_integer(own) && is_weak_integer(high) &&
                            side_of(high, -WIDE_MAX, type_maximum(own) - (type != own)) > 0;
    work_in(typer, type);
    use_operand(typer, 0, type);
    if (!lacks_low)
        use_operand(typer, 1, type);
    if (!lacks_high)
        use_operand(typer, 2, type);
    if (lacks_low || lacks_high)
        typer->step->code = codes[lacks_low][lacks_high];
}

static void type_cast(const struct typer *typer)
{
    const struct typed_step *operand = typer->operands[0];
    const omk_type type = typer->node->operation->type;
    const bool truncates = !operand->is_weak && kind_of(operand->type) == KIND_FLOAT && is_integer(type);
    work_on_operands_in(typer, truncates ? operand->type : type);
    typer->step->type = type;
    if (truncates)
        typer->step->code = "truncate_T_R($1)";
}

static void (*const rules[])(const struct typer *typer) = {
    [RULE_COMMON] = type_common, [RULE_REAL] = type_real,       [RULE_DIVIDE] = type_divide,
    [RULE_TEST] = type_test,     [RULE_LOGICAL] = type_logical, [RULE_COMPARE] = type_compare,
    [RULE_POWER] = type_power,   [RULE_WHERE] = type_where,     [RULE_CLIP] = type_clip,
    [RULE_CAST] = type_cast,
};

/* ---- Nodes ---- */

static void type_weak_node(const struct typer *typer)
{
    const struct node *node = typer->node;
    const struct operation *operation = node->operation;
    struct typed_step *step = typer->step;
    *step = (struct typed_step){.value = node->value, .low = -WIDE_MAX, .high = WIDE_MAX, .is_weak = true};
    if (node_is_literal(node))
        return;
    arena_append(&typer->typing->arena, &typer->typing->varying, typer->index);
    if (!operation) {
        step->value = typer->inputs->numbers[node_parameter(node)];
        return;
    }
    const char *fault = weak_apply(operation->weak, &typer->operands[0]->value,
                                   &typer->operands[operation->arity - 1]->value, &step->value);
    if (fault)
        refuse(typer, "'%s' %s", operation->symbol, fault);
}

static void type_node(struct typer *typer)
{
    struct typing *typing = typer->typing;
    const struct node *node = typer->node = &typing->expression->nodes.items[typer->index];
    typer->step = &typing->steps[typer->index];
    bool is_weak = node->operation
                       ? !node->is_call
                       : node_is_literal(node) || typing->kinds[node_parameter(node)] == INPUT_NUMBER;
    for (int i = 0; i < MAX_OPERANDS; i++) {
        typer->operands[i] = &typing->steps[node->operands[i]];
        if (node->operation && i < node->operation->arity)
            is_weak &= typer->operands[i]->is_weak;
    }
    if (is_weak) {
        type_weak_node(typer);
    } else if (node->operation) {
        rules[node->operation->rule](typer);
    } else {
        typer->step->type = typing->kinds[node_parameter(node)];
        typing->arguments[node_parameter(node)] = (struct typed_argument){HOLDS_INPUT, typer->step->type, 0};
    }
}

static void type_expression(void *context)
{
    struct typer *typer = context;
    struct typing *typing = typer->typing;
    const struct expression *expression = typing->expression;
    typing->steps = arena_new(&typing->arena, expression->nodes.count * sizeof *typing->steps);
    for (typer->index = 0; typer->index < (int)expression->nodes.count; typer->index++)
        type_node(typer);
    for (int i = 0; i < expression->output_count; i++) {
        struct typed_step *step = &typing->steps[typer->index = expression->outputs[i]];
        typing->outputs[i] = use_of(typer, step, own_type(step));
    }
}

omk_status typing_make(struct typing *typing, const struct expression *expression,
                       const struct inputs *inputs)
{
    typing->expression = expression;
    typing->argument_count = expression->parameter_count;
    typing->first_double = -1;
    memcpy(typing->kinds, inputs->kinds, (size_t)expression->parameter_count);
    return arena_run(&typing->arena, type_expression, &(struct typer){.typing = typing, .inputs = inputs},
                     OMK_INVALID);
}

/* ---- Other numbers ---- */

static const struct weak *value_of(const struct node *nodes, int index, const struct weak *values)
{
    return node_is_literal(&nodes[index]) ? &nodes[index].value : &values[index];
}

static bool work_out(const struct typing *typing, const struct inputs *inputs, int index, struct weak *values)
{
    const struct node *nodes = typing->expression->nodes.items, *node = &nodes[index];
    const struct operation *operation = node->operation;
    struct weak *value = &values[index];
    if (!operation)
        *value = inputs->numbers[node_parameter(node)];
    else if (weak_apply(operation->weak, value_of(nodes, node->operands[0], values),
                        value_of(nodes, node->operands[operation->arity - 1], values), value))
        return false;
    const struct typed_step *step = &typing->steps[index];
    return value->kind == step->value.kind && value->integer >= step->low && value->integer <= step->high;
}

bool typing_serves(const struct typing *typing, const struct inputs *inputs, struct weak *numbers)
{
    if (memcmp(typing->kinds, inputs->kinds, (size_t)typing->expression->parameter_count) != 0)
        return false;
    struct weak values[MAX_EXPRESSION_NODES];
    for (size_t i = 0; i < typing->varying.count; i++)
        if (!work_out(typing, inputs, typing->varying.items[i], values))
            return false;
    for (int i = 0; i < typing->argument_count; i++) {
        const struct typed_argument *argument = &typing->arguments[i];
        if (argument->holds == HOLDS_NUMBER &&
            !weak_convert(&values[argument->node], argument->type, &numbers[i]))
            return false;
    }
    return true;
}
