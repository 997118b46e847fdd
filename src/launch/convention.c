#include "launch/convention.h"

#include <inttypes.h>
#include <string.h>

#include "base/fields.h"

/* ---- Expressions ---- */

static bool is_blank(char c) { return strchr(" \t\r\n", c); }

/* Blanks do not count. */
static int column_of(const struct expression *expression, const struct node *node)
{
    int column = 0;
    for (int at = 0; at < node->start; at++)
        column += !is_blank(expression->text[at]);
    return column;
}

static void write_texts(const struct expression *expression, struct text *out)
{
    for (int i = 0; i < expression->parameter_count; i++) {
        text_add(out, "name");
        fields_add_string(out, expression->names[i]);
        text_add(out, "\n");
    }
    struct text text = {0};
    for (const char *c = expression->text; *c; c++)
        text_append(&text, c, !is_blank(*c));
    text_add(out, "expression");
    fields_add_bytes(out, bytes_of_text(&text));
    text_add(out, "\n");
    out->failed |= text.failed;
    text_free(&text);
}

/* A number that is used as it is given is as an array of its type, so one program serves both. */
static void write_input(const struct typing *typing, int index, struct text *out)
{
    const struct typed_argument *argument = &typing->arguments[index];
    const struct node *node = &typing->expression->nodes.items[argument->node];
    text_printf(out, "input %s ", omk_type_name(argument->type));
    if (argument->holds == HOLDS_NOTHING)
        text_add(out, "unused\n");
    else if (argument->holds == HOLDS_INPUT || !node->operation)
        text_printf(out, "name %d\n", argument->holds == HOLDS_INPUT ? index : node_parameter(node));
    else
        text_printf(out, "part %d\n", column_of(typing->expression, node));
}

/* The ways in which a number decides what an operation does, apart from its types. */
static const char *effect_of_numbers(const struct typing *typing, const struct node *node,
                                     const struct typed_step *step)
{
    const struct operation *operation = node->operation;
    if (operation->rule == RULE_POWER && typing->steps[node->operands[1]].is_weak &&
        type_table[step->type].kind == KIND_FLOAT)
        return " of-number";
    return step->known_order > 0 ? " greater" : step->known_order < 0 ? " less" : "";
}

static void write_step(const struct typing *typing, size_t index, struct text *out)
{
    const struct node *node = &typing->expression->nodes.items[index];
    const struct typed_step *step = &typing->steps[index];
    text_printf(out, "step %d %s", column_of(typing->expression, node), omk_type_name(step->type));
    for (int i = 0; i < node->operation->arity; i++)
        text_printf(out, " %s %s", omk_type_name(step->uses[i].own), omk_type_name(step->uses[i].type));
    text_printf(out, "%s\n", effect_of_numbers(typing, node, step));
}

void write_expression_convention(const struct typing *typing, struct text *out)
{
    const struct expression *expression = typing->expression;
    write_texts(expression, out);
    for (int i = 0; i < typing->argument_count; i++)
        write_input(typing, i, out);
    for (size_t i = 0; i < expression->nodes.count; i++)
        if (typing->steps[i].code)
            write_step(typing, i, out);
    for (int i = 0; i < expression->output_count; i++)
        text_printf(out, "output %s\n", omk_type_name(typing->outputs[i].type));
}

/* ---- QFunctions ---- */

void write_field_sizes(const struct field_sizes *sizes, struct text *out)
{
    text_add(out, "qfunction");
    for (int side = 0; side < 2; side++) {
        text_printf(out, " %d", sizes->counts[side]);
        for (int i = 0; i < sizes->counts[side]; i++)
            text_printf(out, " %" PRId64, sizes->sizes[side][i]);
    }
    text_add(out, "\n");
}

void write_qfunction_convention(const struct qfunction_facts *facts, const struct field_sizes *sizes,
                                struct context_form context, struct text *out)
{
    write_field_sizes(sizes, out);
    text_add(out, facts->can_fail ? "flag failure\n" : "");
    text_add(out, is_guarded(facts, context) ? "flag context\n" : "");
    if (context.kind == CONTEXT_STRUCT)
        text_add(out, "context struct\n");
    else if (context.kind == CONTEXT_WORDS)
        text_printf(out, "context bytes %zu\n", context.size);
    else if (context.kind == CONTEXT_ARRAY)
        text_printf(out, "context array %s %zu\n", omk_type_name(context.type), context.size);
}
