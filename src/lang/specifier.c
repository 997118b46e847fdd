/* The words that begin a declaration: its type, qualifiers, storage class and attributes. */
#include <limits.h>

#include "lang/arithmetic.h"

enum { DEFAULT_ALIGNMENT = 16, MAX_ALIGNMENT = 1 << 28 };

enum basic_word {
    VOID,
    BOOL,
    CHAR,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    SIGNED,
    UNSIGNED,
    COMPLEX,
    EXOTIC,
    WORDS
};

static const char *const basic_words[WORDS] = {
    [VOID] = "void",
    [BOOL] = "_Bool",
    [CHAR] = "char",
    [SHORT] = "short",
    [INT] = "int",
    [LONG] = "long",
    [FLOAT] = "float",
    [DOUBLE] = "double",
    [SIGNED] = "signed __signed __signed__",
    [UNSIGNED] = "unsigned",
    [COMPLEX] = "_Complex _Imaginary __complex__",
    [EXOTIC] = "__int128 __float128 __fp16 __bf16 _Float16 _Float32 _Float64 _Float128",
};

static const char const_words[] = "const __const __const__";
static const char volatile_words[] = "volatile __volatile __volatile__";
static const char restrict_words[] = "restrict __restrict __restrict__";
static const char storage_words[] =
    "typedef extern static auto register inline __inline __inline__ _Noreturn "
    "_Thread_local __thread __extension__";
static const char tag_words[] = "struct union enum";
static const char computed_words[] = "typeof __typeof __typeof__ _Atomic";
static const char attribute_words[] = "__attribute__ __attribute";

static enum basic_word basic_word_of(const struct token *token)
{
    enum basic_word word = VOID;
    while (word < WORDS && !token_is_one_of(token, basic_words[word]))
        word++;
    return word;
}

static const struct c_type *typedef_named(const struct parser *parser, const struct token *token)
{
    const struct symbol *symbol = scope_find(parser->scope, token);
    return symbol && symbol->kind == SYMBOL_TYPEDEF ? symbol->type : NULL;
}

bool starts_type(const struct parser *parser, const struct token *token)
{
    return token->kind == TOKEN_WORD &&
           (basic_word_of(token) != WORDS || typedef_named(parser, token) ||
            token_is_one_of(token, const_words) || token_is_one_of(token, volatile_words) ||
            token_is_one_of(token, storage_words) || token_is_one_of(token, tag_words) ||
            token_is_one_of(token, computed_words));
}

/* ---- Attributes ---- */

static void parse_alignment_of_type(struct parser *parser, void *context)
{
    const struct token *first = parser->at;
    const struct c_type *type = parse_type_name(parser);
    struct fault *fault = c_type_fault(parser->arena, type, first);
    if (fault)
        arena_raise(parser->arena, fault);
    ((struct constant *)context)->bits = (uint64_t)c_type_alignment(type);
}

static void read_alignment(struct parser *parser, const struct token *open, struct attributes *attributes)
{
    struct constant value = {.type = OMK_U64, .bits = DEFAULT_ALIGNMENT};
    struct fault *fault = NULL;
    if (token_is(open, "(") && open->span > 1) {
        parser->at = open + 1;
        fault = starts_type(parser, parser->at) ? parser_attempt(parser, parse_alignment_of_type, &value)
                                                : parse_integer_up_to(parser, open + open->span, &value);
    }
    if (!fault && (value.bits > MAX_ALIGNMENT || (value.bits & (value.bits - 1)) != 0))
        fault = fault_at(parser->arena, open, "an alignment must be a power of 2, up to %d", MAX_ALIGNMENT);
    if (fault)
        attributes->fault = fault;
    else
        attributes->alignment = larger(attributes->alignment, (int64_t)value.bits);
}

/* `open` is the inner parenthesis of __attribute__((...)). */
static void read_attribute_list(struct parser *parser, const struct token *open,
                                struct attributes *attributes)
{
    for (const struct token *name = open + 1; name < open + open->span; name = token_after(name)) {
        if (token_is_one_of(name, "packed __packed__"))
            attributes->is_packed = true;
        else if (token_is_one_of(name, "aligned __aligned__"))
            read_alignment(parser, name + 1, attributes);
        else if (token_is_one_of(name, "vector_size __vector_size__ ext_vector_type __ext_vector_type__ mode "
                                       "__mode__ ms_struct __ms_struct__ scalar_storage_order"))
            attributes->fault = fault_at(parser->arena, name,
                                         "the attribute %.*s is not supported; use plain numbers and arrays",
                                         TOKEN_TEXT(name));
    }
}

static bool parse_attribute(struct parser *parser, struct attributes *attributes)
{
    const struct token *word = parser->at, *open = word + 1;
    if (token_is(word, "OMK_OUT")) {
        attributes->out = parser->at++;
    } else if (token_is(word, "OMK_WHOLE")) {
        attributes->whole = parser->at++;
    } else if (token_is(word, "OMK_LOCAL")) {
        attributes->local = parser->at++;
    } else if (token_is(word, "[") && token_is(open, "[")) {
        parser_skip(parser);
    } else if (word->kind != TOKEN_WORD || !token_is(open, "(") || open->span == 0) {
        return false;
    } else {
        if (token_is_one_of(word, attribute_words))
            read_attribute_list(parser, open + 1, attributes);
        else if (token_is(word, "_Alignas"))
            read_alignment(parser, open, attributes);
        else if (!token_is_one_of(word, "asm __asm __asm__ __declspec"))
            return false;
        parser->at = token_after(open);
    }
    return true;
}

bool parse_attributes(struct parser *parser, struct attributes *attributes)
{
    const struct token *first = parser->at;
    parser_descend(parser);
    while (parse_attribute(parser, attributes))
        continue;
    parser_ascend(parser);
    return parser->at != first;
}

bool parse_qualifier(struct parser *parser, struct c_type *type)
{
    if (token_is_one_of(parser->at, const_words))
        type->is_const = true;
    else if (token_is_one_of(parser->at, volatile_words))
        type->is_volatile = true;
    else if (!token_is_one_of(parser->at, restrict_words))
        return false;
    parser->at++;
    return true;
}

/* ---- Types ---- */

static struct c_type *integer_type(struct arena *arena, const int counts[WORDS])
{
    static const struct {
        const char *signed_name, *unsigned_name;
        omk_type signed_type, unsigned_type;
    } sizes[] = {
        {"signed char", "unsigned char", OMK_I8, OMK_U8},
        {"short", "unsigned short", OMK_I16, OMK_U16},
        {"int", "unsigned int", OMK_I32, OMK_U32},
        {"long", "unsigned long", OMK_I64, OMK_U64},
        {"long long", "unsigned long long", OMK_I64, OMK_U64},
    };
    if (counts[CHAR] && !counts[SIGNED] && !counts[UNSIGNED])
        return c_type_number(arena, CHAR_MIN < 0 ? OMK_I8 : OMK_U8, "char");
    const int64_t size = counts[CHAR] ? 0 : counts[SHORT] ? 1 : 2 + smaller(counts[LONG], 2);
    if (counts[UNSIGNED])
        return c_type_number(arena, sizes[size].unsigned_type, sizes[size].unsigned_name);
    return c_type_number(arena, sizes[size].signed_type, sizes[size].signed_name);
}

static struct c_type *basic_type(struct arena *arena, const int counts[WORDS], const struct token *where)
{
    const char *refusal = NULL;
    if (counts[COMPLEX])
        refusal = "complex numbers are not supported; use an array of two, such as double z[2]";
    else if (counts[LONG] && counts[DOUBLE])
        refusal = "long double is not supported; use double";
    else if (counts[EXOTIC])
        refusal = "this type is not supported; use bool, an integer of up to 64 bits, float or double";
    if (refusal)
        return c_type_unknown(arena, fault_at(arena, where, "%s", refusal));

    if (counts[VOID])
        return c_type_copy(arena, &(struct c_type){.kind = C_VOID, .spelling = "void"});
    if (counts[BOOL])
        return c_type_number(arena, OMK_BOOL, "_Bool");
    if (counts[FLOAT])
        return c_type_number(arena, OMK_F32, "float");
    return counts[DOUBLE] ? c_type_number(arena, OMK_F64, "double") : integer_type(arena, counts);
}

static bool type_follows(const struct parser *parser)
{
    const struct token *token = parser->at;
    while (token_is_one_of(token, const_words) || token_is_one_of(token, attribute_words))
        token = token_is(token + 1, "(") ? token_after(token + 1) : token + 1;
    return starts_type(parser, token);
}

/* A word that is no keyword, where the type has not been named yet. NULL if the type comes after it: then it
 * is some compiler's extension, such as __device__. */
static const struct c_type *parse_named_type(struct parser *parser)
{
    const struct token *name = parser->at++;
    const struct c_type *type = typedef_named(parser, name);
    if (type || type_follows(parser))
        return type;
    return c_type_unknown(
        parser->arena, fault_at(parser->arena, name,
                                "the type %.*s is unknown; define it in the source or in a header of yours",
                                TOKEN_TEXT(name)));
}

static const struct c_type *parse_computed_type(struct parser *parser)
{
    const struct token *word = parser->at++;
    if (token_is(parser->at, "("))
        parser_skip(parser);
    return c_type_unknown(
        parser->arena,
        fault_at(parser->arena, word, "%.*s is not supported; use a plain type", TOKEN_TEXT(word)));
}

struct specifiers parse_specifiers(struct parser *parser)
{
    const struct token *first = parser->at;
    struct specifiers result = {0};
    struct c_type qualifiers = {0};
    int counts[WORDS] = {0};
    bool is_basic = false;
    for (;;) {
        if (parse_attributes(parser, &result.attributes) || parse_qualifier(parser, &qualifiers))
            continue;
        const struct token *token = parser->at;
        const enum basic_word word = basic_word_of(token);
        if (word != WORDS) {
            counts[word]++;
            is_basic = true;
            parser->at++;
        } else if (token_is_one_of(token, storage_words)) {
            result.is_typedef |= token_is(token, "typedef");
            result.is_extern |= token_is(token, "extern");
            parser->at++;
        } else if (token_is_one_of(token, tag_words)) {
            result.type = parse_tagged_type(parser);
        } else if (token_is_one_of(token, computed_words)) {
            result.type = parse_computed_type(parser);
        } else if (token->kind == TOKEN_WORD && !is_basic && !result.type) {
            result.type = parse_named_type(parser);
        } else {
            break;
        }
    }
    if (!result.type && !is_basic)
        parser_fail_expecting(parser, "a type");

    struct c_type *type =
        result.type ? c_type_copy(parser->arena, result.type) : basic_type(parser->arena, counts, first);
    type->is_const |= qualifiers.is_const;
    type->is_volatile |= qualifiers.is_volatile;
    result.type = type;
    return result;
}
