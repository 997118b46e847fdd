/* Parses an expression by Python's grammar. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "lang/expression_lexer.h"

struct parser {
    struct expression *expression;
    const char *input;
    struct scanner scanner;
    int depth;
};

static const struct {
    const char *name;
    struct weak value;
} constants[] = {
    {"pi", {0, M_PI, WEAK_REAL}}, {"e", {0, M_E, WEAK_REAL}},  {"inf", {0, INFINITY, WEAK_REAL}},
    {"nan", {0, NAN, WEAK_REAL}}, {"True", {1, 0, WEAK_BOOL}}, {"False", {0, 0, WEAK_BOOL}},
};

/* For what Python, C or NumPy would take. */
static const char *advice_for(const struct parser *parser, const struct lexeme *lexeme)
{
    static const char conjunction[] = "; write (a < b) & (c < d), or logical_and(a, b)",
                      disjunction[] = "; write (a < b) | (c < d), or logical_or(a, b)",
                      negation[] = "; write ~(a < b), or logical_not(a)",
                      choice[] = "; write where(condition, a, b)",
                      module[] = "; write sin(x) for np.sin(x), and float32(x) for x.astype(float32)";
    static const struct {
        const char *spelling, *advice;
    } rows[] = {
        {"and", conjunction},
        {"&&", conjunction},
        {"or", disjunction},
        {"||", disjunction},
        {"not", negation},
        {"!", negation},
        {"if", choice},
        {"?", choice},
        {".", module},
        {"np", module},
        {"numpy", module},
        {"=", "; write == to compare, and leave out the name of a result"},
        {"[", "; pass a view in place of an index or a slice"},
        {"min", "; write minimum(a, b)"},
        {"max", "; write maximum(a, b)"},
        {"int", "; write int32(x) or int64(x)"},
        {"float", "; write float32(x) or float64(x)"},
        {"true", "; write True"},
        {"false", "; write False"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (scanner_spells(&parser->scanner, lexeme, rows[i].spelling))
            return rows[i].advice;
    return "";
}

static const char *spelling_of(const struct parser *parser, const struct lexeme *lexeme)
{
    return arena_copy(parser->scanner.arena, parser->scanner.text + lexeme->start,
                      (size_t)smaller(lexeme->length, MAX_NAME_LENGTH));
}

static _Noreturn void expected(const struct parser *parser, const char *what)
{
    const struct lexeme *next = &parser->scanner.next;
    if (next->kind == LEXEME_END)
        scanner_fail(&parser->scanner, next->start, "expected %s, got the end of the text", what);
    scanner_fail(&parser->scanner, next->start, "expected %s, got '%s'%s", what, spelling_of(parser, next),
                 advice_for(parser, next));
}

/* ---- Nodes ---- */

static bool nodes_are_equal(const struct node *a, const struct node *b)
{
    return a->operation == b->operation && a->parameters == b->parameters && a->is_call == b->is_call &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 && a->value.kind == b->value.kind &&
           a->value.integer == b->value.integer && a->value.real == b->value.real &&
           !signbit(a->value.real) == !signbit(b->value.real);
}

static int add_node(struct parser *parser, const struct lexeme *lexeme, struct node node)
{
    struct expression *expression = parser->expression;
    for (size_t i = 0; i < expression->nodes.count; i++)
        if (nodes_are_equal(&expression->nodes.items[i], &node))
            return (int)i;
    if (expression->nodes.count == MAX_EXPRESSION_NODES)
        scanner_fail(&parser->scanner, lexeme->start,
                     "the expression passes the limit of %d different numbers, names and operations",
                     MAX_EXPRESSION_NODES);
    node.start = lexeme->start;
    node.length = lexeme->length;
    expression->used |= node.parameters;
    arena_append(&expression->arena, &expression->nodes, node);
    return (int)expression->nodes.count - 1;
}

static int add_operation(struct parser *parser, const struct lexeme *lexeme, struct node node)
{
    const struct node *nodes = parser->expression->nodes.items;
    const struct operation *operation = node.operation;
    bool is_literal = !node.is_call;
    for (int i = 0; i < operation->arity; i++) {
        node.parameters |= nodes[node.operands[i]].parameters;
        is_literal &= node_is_literal(&nodes[node.operands[i]]);
    }
    if (!is_literal)
        return add_node(parser, lexeme, node);

    struct node literal = {0};
    const char *fault = weak_apply(operation->weak, &nodes[node.operands[0]].value,
                                   &nodes[node.operands[operation->arity - 1]].value, &literal.value);
    if (fault)
        scanner_fail(&parser->scanner, lexeme->start, "'%s' %s", operation->symbol, fault);
    return add_node(parser, lexeme, literal);
}

/* ---- The grammar ---- */

static int parse_above(struct parser *parser, int precedence);

static int find_parameter(const struct parser *parser, const struct lexeme *name)
{
    for (int i = 0; i < parser->expression->parameter_count; i++)
        if (scanner_spells(&parser->scanner, name, parser->expression->names[i]))
            return i;
    return -1;
}

static int parse_variable(struct parser *parser, const struct lexeme *name)
{
    const int parameter = find_parameter(parser, name);
    if (parameter >= 0)
        return add_node(parser, name, (struct node){.parameters = UINT64_C(1) << parameter});
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (scanner_spells(&parser->scanner, name, constants[i].name))
            return add_node(parser, name, (struct node){.value = constants[i].value});

    const char *spelling = spelling_of(parser, name);
    if (operation_named(spelling, strlen(spelling)))
        scanner_fail(&parser->scanner, name->start, "'%s' is a function; write %s(...)", spelling, spelling);
    struct text *known = arena_text(parser->scanner.arena);
    for (int i = 0; i < parser->expression->parameter_count; i++)
        text_add_item(known, ", ", parser->expression->names[i]);
    scanner_fail(&parser->scanner, name->start, "unknown name '%s' (%s%s)%s", spelling,
                 known->length > 0 ? "those given are " : "none is given", text_string(known),
                 advice_for(parser, name));
}

static int parse_call(struct parser *parser, const struct lexeme *name)
{
    struct scanner *scanner = &parser->scanner;
    struct node node = {.operation = operation_named(scanner->text + name->start, (size_t)name->length),
                        .is_call = true};
    if (!node.operation)
        scanner_fail(scanner, name->start, "unknown function '%s'%s", spelling_of(parser, name),
                     advice_for(parser, name));
    int count = 0;
    for (bool more = true; !scanner_accept(scanner, ")"); more = scanner_accept(scanner, ","), count++) {
        if (!more)
            expected(parser, "an operator, ',' or ')'");
        node.operands[smaller(count, MAX_OPERANDS - 1)] = parse_above(parser, 0);
    }
    const int arity = node.operation->arity;
    if (count != arity)
        scanner_fail(scanner, name->start, "%s needs %d argument%s, got %d", spelling_of(parser, name), arity,
                     arity == 1 ? "" : "s", count);
    return add_operation(parser, name, node);
}

static const struct operation *next_operator(const struct parser *parser, int arity)
{
    const struct scanner *scanner = &parser->scanner;
    return operation_with_symbol(scanner->text + scanner->next.start, (size_t)scanner->next.length, arity);
}

static int parse_operand(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (scanner_accept(scanner, "(")) {
        const int inside = parse_above(parser, 0);
        if (scanner_spells(scanner, &scanner->next, ","))
            scanner_fail(scanner, scanner->next.start,
                         "expected ')', got ','; several outputs take no parentheses");
        if (!scanner_accept(scanner, ")"))
            expected(parser, "an operator or ')'");
        return inside;
    }
    const struct operation *unary = next_operator(parser, 1);
    if (!unary && scanner->next.kind != LEXEME_NUMBER && scanner->next.kind != LEXEME_NAME)
        expected(parser, "a number, a name or '('");
    const struct lexeme first = scanner_take(scanner);
    if (unary)
        return add_operation(
            parser, &first,
            (struct node){.operation = unary, .operands = {parse_above(parser, BINDS_UNARY)}});
    if (first.kind == LEXEME_NUMBER)
        return add_node(parser, &first, (struct node){.value = first.value});
    return scanner_accept(scanner, "(") ? parse_call(parser, &first) : parse_variable(parser, &first);
}

/* An operand, and the operators after it that bind more tightly than `precedence`. */
static int parse_above(struct parser *parser, int precedence)
{
    struct scanner *scanner = &parser->scanner;
    if (parser->depth++ > MAX_EXPRESSION_DEPTH)
        scanner_fail(scanner, scanner->next.start, "the expression is nested deeper than the limit of %d",
                     MAX_EXPRESSION_DEPTH);
    int left = parse_operand(parser);
    bool has_compared = false;
    for (const struct operation *binary;
         (binary = next_operator(parser, 2)) && (int)binary->precedence > precedence;) {
        const struct lexeme symbol = scanner_take(scanner);
        if (has_compared)
            scanner_fail(scanner, symbol.start,
                         "comparisons cannot be chained; write (a < b) & (b < c), with the parentheses");
        has_compared = binary->precedence == BINDS_COMPARISON;
        /* Only ** groups from the right. */
        const int right = parse_above(parser, (int)smaller(binary->precedence, BINDS_UNARY));
        left = add_operation(parser, &symbol, (struct node){.operation = binary, .operands = {left, right}});
    }
    parser->depth--;
    return left;
}

/* Items with commas between them, and perhaps one after them. */
static void parse_list(struct parser *parser, void (*parse_item)(struct parser *parser), const char *between)
{
    const struct expression *expression = parser->expression;
    struct scanner *scanner = &parser->scanner;
    do {
        if (expression->parameter_count + expression->output_count == OMK_MAX_ARGUMENTS)
            scanner_fail(scanner, scanner->next.start, "the names and outputs together pass the limit of %d",
                         OMK_MAX_ARGUMENTS);
        parse_item(parser);
    } while (scanner_accept(scanner, ",") && scanner->next.kind != LEXEME_END);
    if (scanner->next.kind != LEXEME_END)
        expected(parser, between);
}

static void parse_name(struct parser *parser)
{
    const struct lexeme name = parser->scanner.next;
    if (name.kind != LEXEME_NAME)
        expected(parser, "a name");
    if (find_parameter(parser, &name) >= 0)
        scanner_fail(&parser->scanner, name.start, "'%s' comes twice", spelling_of(parser, &name));
    parser->expression->names[parser->expression->parameter_count++] = spelling_of(parser, &name);
    scanner_take(&parser->scanner);
}

static void parse_output(struct parser *parser)
{
    const int output = parse_above(parser, 0);
    parser->expression->outputs[parser->expression->output_count++] = output;
}

static void parse_names(void *context)
{
    struct parser *parser = context;
    parser->scanner = scanner_start(&parser->expression->arena, parser->input);
    if (parser->scanner.next.kind != LEXEME_END)
        parse_list(parser, parse_name, "','");
}

static void parse_outputs(void *context)
{
    struct parser *parser = context;
    parser->scanner = scanner_start(&parser->expression->arena, parser->input);
    parser->expression->text = parser->scanner.text;
    parse_list(parser, parse_output, "an operator");
}

omk_status expression_parse(struct expression *expression, const char *parameters, const char *text)
{
    struct parser parser = {.expression = expression, .input = parameters};
    const omk_status status = arena_run(&expression->arena, parse_names, &parser, OMK_COMPILE);
    if (status != OMK_OK)
        return failure(status, "in the list of names, %s", error_draft());
    parser.input = text;
    return arena_run(&expression->arena, parse_outputs, &parser, OMK_COMPILE);
}
