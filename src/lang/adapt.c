/* The rewrites and refusals that a few neighbouring tokens decide. */
#include "lang/adapt.h"

#include "lang/adapter.h"
#include "lang/include.h"

enum { CUDA = 1 << DIALECT_CUDA, HIP = 1 << DIALECT_HIP, OPENCL = 1 << DIALECT_OPENCL };
enum { CPP = CUDA | HIP, ALL = CPP | OPENCL };

/* Headers whose useful part is in the preludes, or in the table of spellings. */
static const char provided_headers[] =
    "assert float inttypes iso646 limits math stdalign stdbool stddef stdint "
    "stdio stdlib stdnoreturn string tgmath";

static const struct {
    int dialects;
    const char *words, *instead;
    const char *header; /* that gives the words their meaning, or NULL */
} spellings[] = {
    {ALL, "register auto _Noreturn", "", NULL},
    {ALL, "noreturn", "", "stdnoreturn"},
    {ALL, "typeof", "__typeof__", NULL},
    {ALL, "__STDC_VERSION__", "OMK_STDC_VERSION", NULL},
    {CPP, "_Bool", "bool", NULL},
    {CPP, "_Static_assert static_assert", "static_assert", NULL},
    {CPP, "_Alignof", "alignof", NULL},
    {CPP, "alignof", "alignof", "stdalign"},
    {OPENCL, "static_assert", "_Static_assert", NULL},
    {OPENCL, "alignof", "_Alignof", "stdalign"},
    {OPENCL, "inline __inline __inline__", "", NULL}, /* alone, it would leave the function undefined */
    {ALL, "and", "&&", "iso646"},
    {ALL, "or", "||", "iso646"},
    {ALL, "not", "!", "iso646"},
    {ALL, "not_eq", "!=", "iso646"},
    {ALL, "bitand", "&", "iso646"},
    {ALL, "bitor", "|", "iso646"},
    {ALL, "xor", "^", "iso646"},
    {ALL, "compl", "~", "iso646"},
    {ALL, "and_eq", "&=", "iso646"},
    {ALL, "or_eq", "|=", "iso646"},
    {ALL, "xor_eq", "^=", "iso646"},
};

/* Names that C leaves to the user. */
static const struct {
    int dialects;
    bool only_as_macro; /* otherwise the user's meaning hides the dialect's */
    const char *words;
} reserved_names[] = {
    {CPP, false,
     "__cplusplus alignas alignof and and_eq bitand bitor catch char8_t class co_await co_return co_yield "
     "compl "
     "concept const_cast consteval constexpr constinit decltype delete dim3 dynamic_cast explicit export "
     "friend "
     "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
     "reinterpret_cast requires static_cast std template this thread_local throw try typeid typename using "
     "virtual xor xor_eq"},
    {OPENCL, false,
     "constant event_t generic global half image1d_array_t image1d_buffer_t image1d_t image2d_array_t "
     "image2d_t "
     "image3d_t kernel local pipe private read_only read_write sampler_t vec_step write_only"},
    {ALL, true,
     "all any bool clamp constant cross degrees distance dot false full length mad max min mix normalize "
     "radians rotate select sign smoothstep step true uchar uint ulong unroll ushort"},
};
static const char vector_elements[] =
    "char uchar short ushort int uint long ulong longlong ulonglong half float double";

static const struct {
    int dialects;
    const char *words, *problem, *advice;
} refused_words[] = {
    {ALL, "_Complex _Imaginary", "complex types", "use a struct of two reals"},
    {ALL, "__int128 __int128_t __uint128_t", "128-bit integers", "use two uint64_t"},
    {ALL, "__float128 _Float128", "128-bit reals", "use double"},
    {ALL, "_Atomic _Thread_local __thread", "atomic or thread-local variables", "use a local or a parameter"},
    {CPP, "_Generic", "_Generic", "call the function for the type by its name"},
};

static bool applies(const struct adapter *adapter, int dialects) { return dialects >> adapter->dialect & 1; }

static bool includes(const struct adapter *adapter, const char *header)
{
    const struct token name = token_word(header);
    return dictionary_find(&adapter->headers, &name);
}

static void adapt_include(struct adapter *adapter, const struct token *hash, const struct token *end)
{
    const char *header = header_name_read(adapter->arena, hash + 2).name;
    const struct token stem = {.text = header, .length = header ? (uint32_t)strcspn(header, ".") : 0};
    if (header && token_is_one_of(&stem, provided_headers)) {
        dictionary_set(adapter->arena, &adapter->headers, &stem, adapter);
    } else {
        refuse(adapter, hash, tokens_string(adapter->arena, hash + 2, end),
               "put the include, and the code that needs it, under #ifndef OMNIKERN");
    }
    put_instead(adapter, hash, end, "");
}

/* A special source is written for this dialect, and may use its vector types and its assembly. */
static bool is_special(const struct adapter *adapter)
{
    static const char *const macros[] = {[DIALECT_CUDA] = "OMK_SPECIAL_CUDA",
                                         [DIALECT_HIP] = "OMK_SPECIAL_HIP",
                                         [DIALECT_OPENCL] = "OMK_SPECIAL_OPENCL"};
    const struct token macro = token_word(macros[adapter->dialect]);
    return dictionary_find(&adapter->defined, &macro);
}

/* Such as float3. */
static bool is_vector_type(const struct token *token)
{
    struct token element = *token;
    while (element.length > 0 && strchr("0123456789", element.text[element.length - 1]))
        element.length--;
    const struct token width = {.text = token->text + element.length,
                                .length = token->length - element.length};
    return token_is_one_of(&width, "1 2 3 4 8 16") && token_is_one_of(&element, vector_elements);
}

static bool is_reserved(const struct adapter *adapter, const struct token *word)
{
    for (size_t i = 0; i < COUNT_OF(reserved_names); i++)
        if (applies(adapter, reserved_names[i].dialects) && token_is_one_of(word, reserved_names[i].words))
            return !reserved_names[i].only_as_macro ||
                   (dictionary_find(&adapter->defined, word) &&
                    !(token_is_one_of(word, "bool true false") && includes(adapter, "stdbool")));
    return is_vector_type(word) && !is_special(adapter);
}

static void respell(struct adapter *adapter, const struct token *word)
{
    const char *instead =
        is_reserved(adapter, word) ? arena_printf(adapter->arena, "omk_name_%.*s", TOKEN_TEXT(word)) : NULL;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (applies(adapter, spellings[i].dialects) && token_is_one_of(word, spellings[i].words) &&
            (!spellings[i].header || includes(adapter, spellings[i].header)) &&
            !dictionary_find(&adapter->defined, word))
            instead = spellings[i].instead;
    if (instead)
        put_instead(adapter, word, word + 1, instead);
}

/* OpenCL's long has 64 bits, and its long long has 128. */
static void shorten_suffix(struct adapter *adapter, const struct token *token)
{
    for (uint32_t i = 1; i < token->length; i++)
        if ((token->text[i] | 0x20) == 'l' && token->text[i - 1] == token->text[i])
            put_instead(adapter, token, token + 1,
                        arena_printf(adapter->arena, "%.*s%.*s", (int)i, token->text,
                                     (int)(token->length - i - 1), token->text + i + 1));
}

/* These macros of omnikern/group.h have a version for each number of arguments. */
static void spell_rank(struct adapter *adapter, const struct token *name)
{
    const struct token *close = token_after(name + 1) - 1;
    int rank = 1;
    for (const struct token *comma = name + 1; (comma = find_word(comma + 1, close, ","));)
        rank++;
    put_instead(adapter, name, name + 1, arena_printf(adapter->arena, "%.*s_%d", TOKEN_TEXT(name), rank));
}

static void adapt_words(struct adapter *adapter)
{
    for (const struct token *token = adapter->tokens.items; token->kind != TOKEN_END; token++) {
        if (token->starts_line && token_is(token, "#") &&
            token_is_one_of(token + 1, "include pragma error warning")) {
            const struct token *end = end_of_directive(token);
            if (end > token + 2 && token_is(token + 1, "include"))
                adapt_include(adapter, token, end);
            token = end - 1;
        } else if (applies(adapter, OPENCL) &&
                   (token->kind == TOKEN_NUMBER || (token_is_one_of(token, "LL ULL LLU ll ull llu") &&
                                                    token_is(token - !token->starts_line, "##")))) {
            shorten_suffix(adapter, token);
        } else if (applies(adapter, OPENCL) && token_is(token + 1, "(") &&
                   token_is_one_of(token, "OMK_GROUP OMK_EACH_ITEM omk_in_range")) {
            spell_rank(adapter, token);
        } else if (token->kind == TOKEN_WORD) {
            respell(adapter, token);
        }
    }
}

static bool is_long_double_constant(const struct token *token)
{
    if (token->kind != TOKEN_NUMBER || (token->text[token->length - 1] | 0x20) != 'l')
        return false;
    const char *marks = (token->text[1] | 0x20) == 'x' ? "pP" : ".eE";
    return strcspn(token->text, marks) < token->length;
}

static void adapt_long(struct adapter *adapter, const struct token *token)
{
    const struct token *next = token + 1;
    while (token_is_one_of(next, "int unsigned signed const volatile"))
        next++;
    if (token_is(next, "double") || token_is(token - 1, "double"))
        refuse(adapter, token, "long double", "use double");
    else if (token_is(next, "long") && applies(adapter, OPENCL))
        put_instead(adapter, token, token + 1, "");
}

static bool is_type(const struct adapter *adapter, const struct token *word)
{
    const struct meaning *meaning = meanings_of(adapter, word);
    return token_is_one_of(word,
                           "bool _Bool char short int long signed unsigned float double struct union") ||
           (meaning && meaning->item->kind == ITEM_TYPE) ||
           (word->length > 2 && memcmp(word->text + word->length - 2, "_t", 2) == 0);
}

/* The attribute may stand anywhere among the specifiers, which the alignas of C++ may not. */
static void adapt_alignment(struct adapter *adapter, const struct token *token)
{
    put_instead(adapter, token, token + 1,
                is_type(adapter, token + 2) ? "__attribute__((__aligned__(__alignof__"
                                            : "__attribute__((__aligned__(");
    put_after(adapter, token + 1 + token[1].span, ")))");
}

/* Whether the nearest declaration of a name in this function is of a parameter or a mutable variable. */
static bool is_variable(struct adapter *adapter, const struct item *function, const struct token *name)
{
    for (const struct token *at = name - 1; at > function->first && !is_macro(adapter, name); at--) {
        if (!token_equals(at, name) || !may_end_type(at - 1))
            continue;
        for (const struct token *word = at - 1; word->kind == TOKEN_WORD; word--)
            if (at > function->body && (token_is(word, "const") || name_hides(adapter, word, "const")))
                return false;
        return true;
    }
    return false;
}

static bool is_variable_extent(struct adapter *adapter, const struct item *function, const struct token *open)
{
    const struct token *close = open + open->span;
    for (const struct token *token = open + 1; token < close && !token_is(token, "sizeof");
         token = token_after(token))
        if (token->kind == TOKEN_WORD && is_variable(adapter, function, token))
            return true;
    return false;
}

static void adapt_bracket(struct adapter *adapter, const struct item *item, const struct token *open)
{
    for (const struct token *token = open + 1;
         token_is_one_of(token, "static const volatile restrict __restrict __restrict__"); token++)
        put_instead(adapter, token, token + 1, "");
    if (!item->body || open[-1].kind != TOKEN_WORD || !may_end_type(open - 2) || is_macro(adapter, open - 2))
        return;
    for (const struct token *extent = open; token_is(extent, "["); extent = token_after(extent)) {
        if (!is_variable_extent(adapter, item, extent))
            continue;
        if (extent == open && open < item->body) /* C ignores a parameter's first extent */
            put_instead(adapter, open + 1, open + open->span, "");
        else
            refuse(adapter, extent, "an array of variable length", "give its extent by a macro or an enum");
    }
}

static bool is_in_record(const struct adapter *adapter, const struct token *token)
{
    const struct token *open = edit_of(adapter, token)->enclosing;
    return open && token_is(open, "{") && open[-1].kind == TOKEN_WORD &&
           (token_is_one_of(open - 1, "struct union") || token_is_one_of(open - 2, "struct union"));
}

static bool is_plain_type(struct adapter *adapter, const struct token *word)
{
    return is_type(adapter, word) && !token_is_one_of(word, "struct union") &&
           !name_hides(adapter, word, "struct union");
}

/* Whether the user's code may ask for the size of a struct. */
static bool measures_struct(struct adapter *adapter)
{
    for (size_t i = 0; i < adapter->items.count; i++) {
        const struct item *item = adapter->items.items[i];
        for (const struct token *token = item->first; token < item->end; token++) {
            const struct token *operand = token + 1 + token_is(token + 1, "(");
            if (token_is(token, "sizeof") && !is_plain_type(adapter, operand) &&
                !(operand->length > 4 && memcmp(operand->text, "omk_", 4) == 0))
                return true;
        }
    }
    return false;
}

/* NVRTC has no array without elements. One element moves no member, but makes the struct larger. */
static void adapt_flexible_member(struct adapter *adapter, const struct token *open)
{
    if (measures_struct(adapter))
        refuse(adapter, open, "a flexible array member in code that uses sizeof", "give it the extent 1");
    else
        put_instead(adapter, open, open + 1 + open->span, "[1]");
}

static void adapt_token(struct adapter *adapter, const struct item *item, const struct token *token)
{
    for (size_t i = 0; i < COUNT_OF(refused_words); i++)
        if (applies(adapter, refused_words[i].dialects) && token_is_one_of(token, refused_words[i].words) &&
            !dictionary_find(&adapter->defined, token))
            refuse(adapter, token, refused_words[i].problem, refused_words[i].advice);
    if (token_is_one_of(token, "asm __asm__") && !dictionary_find(&adapter->defined, token) &&
        !is_special(adapter))
        refuse(adapter, token, "assembly", "write it in C, or in a special source");
    else if (is_long_double_constant(token))
        refuse(adapter, token, "a long double constant", "drop the L");
    else if (token_is(token, "long"))
        adapt_long(adapter, token);
    else if (applies(adapter, CUDA) && token_is(token, "[") && is_in_record(adapter, token) &&
             (token->span == 1 || (token->span == 2 && token_is(token + 1, "0"))))
        adapt_flexible_member(adapter, token);
    else if (token_is(token, "["))
        adapt_bracket(adapter, item, token);
    else if (token[1].span > 0 &&
             (token_is(token, "_Alignas") || (token_is(token, "alignas") && includes(adapter, "stdalign"))))
        adapt_alignment(adapter, token);
    else if (applies(adapter, OPENCL) && token_is(token, ":") && is_in_record(adapter, token))
        refuse(adapter, token, "a bit-field", "use a whole integer, with shifts and masks");
    else if (applies(adapter, OPENCL) && token_is(token, "(") && token_is(token + 1, "*") &&
             token_is(token_after(token), "(") && !token_is_one_of(token - 1, "if while for") &&
             !is_macro(adapter, token - 1))
        refuse(adapter, token, "a function pointer",
               "call the function by its name, or choose with a switch");
}

static bool is_array_type(const struct adapter *adapter, const struct token *name)
{
    for (const struct meaning *meaning = meanings_of(adapter, name); meaning; meaning = meaning->next)
        if (meaning->item->kind == ITEM_TYPE && meaning->item->name && token_is(meaning->item->name + 1, "["))
            return true;
    return false;
}

/* The name of a parameter, or NULL where a prototype leaves it out. `last` is its last word before any [. */
static const struct token *parameter_name(const struct adapter *adapter, const struct item *function,
                                          const struct token *last)
{
    const bool may_be_type = is_type(adapter, last) || is_macro(adapter, last) || token_is(last, "const") ||
                             token_is_one_of(last - 1, "( , struct union enum");
    return last->kind == TOKEN_WORD && (function->body || !may_be_type) ? last : NULL;
}

static void adapt_array_parameter(struct adapter *adapter, const struct item *function,
                                  const struct token *first, const struct token *end)
{
    const struct token *open = find_word(first, end, "["), *last = (open ? open : end) - 1;
    const struct token *name = parameter_name(adapter, function, last), *type = name ? name - 1 : last;
    if (type < first || (!open && !is_array_type(adapter, type)) ||
        find_word(first, end, "( OMK_WHOLE OMK_LOCAL") ||
        edit_of(adapter, first)->branch != edit_of(adapter, type)->branch)
        return;
    put_before(adapter, first, "__typeof__(*(");
    put_after(adapter, type, " *)0) ");
}

/* NVIDIA's OpenCL takes a pointer for generic but an array parameter for private, and refuses to pass the one
 * as the other. So the elements get the type that a pointer to them gives, with its address space. */
static void adapt_array_parameters(struct adapter *adapter, const struct item *function)
{
    const struct token *open = function->name + 1, *close = open + open->span;
    for (const struct token *first = open + 1, *end; token_is(open, "(") && first < close; first = end + 1) {
        end = find_word(first, close, ",");
        end = end ? end : close;
        if (end > first)
            adapt_array_parameter(adapter, function, first, end);
    }
}

/* A compound literal lasts as long as its block in C, but only as long as its expression in C++, and OpenCL C
 * gives it no address space. */
static void adapt_literal(struct adapter *adapter, const struct item *item, const struct token *open)
{
    const struct token *close = open + open->span;
    if (!token_is(open, "(") || open->span < 2 || !token_is(close + 1, "{") || close[1].span == 0 ||
        may_end_type(open - 1) || (item->body ? open < item->body : token_is(open - 1, ")")))
        return;
    if (token_is(open - 1, "&") || token_is(close - 1, "]") || is_array_type(adapter, close - 1)) {
        refuse(adapter, open, "a pointer to a compound literal", "declare a local, and use that");
    } else if (applies(adapter, CPP)) {
        put_instead(adapter, open, open + 1, " omk_type<");
        put_instead(adapter, close, close + 1, ">");
    }
}

struct job {
    struct adapter adapter;
    const char *text;
    struct text *out;
};

static void adapt(void *context)
{
    struct job *job = context;
    struct adapter *adapter = &job->adapter;
    outline_text(adapter, job->text);
    keep_what_is_reached(adapter);
    adapt_words(adapter);
    for (size_t i = 0; i < adapter->items.count; i++) {
        const struct item *item = adapter->items.items[i];
        for (const struct token *token = item->first; token < item->end; token++) {
            adapt_token(adapter, item, token);
            adapt_literal(adapter, item, token);
        }
        if (applies(adapter, OPENCL) && item->kind == ITEM_FUNCTION)
            adapt_array_parameters(adapter, item);
    }
    adapt_storage(adapter);
    text_add(job->out, "#define OMK_STDC_VERSION 201112L\n");
    if (applies(adapter, CPP)) {
        adapt_to_cpp(adapter);
        text_add(job->out, cpp_helpers);
    }
    print_edited(adapter, job->text, job->out);
}

omk_status adapt_text(const char *text, const struct target *target, struct text *out)
{
    struct arena arena = {0};
    struct job job = {{.arena = &arena, .dialect = target->dialect}, text, out};
    const omk_status status = arena_run(&arena, adapt, &job, OMK_COMPILE);
    arena_free(&arena);
    return status == OMK_OK ? text_status(out) : status;
}
