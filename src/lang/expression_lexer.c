#include "lang/expression_lexer.h"

#include <string.h>

#include "base/error.h"
#include "base/number.h"

#define BLANKS " \t\r\n\f"
#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { SHOWN_EACH_WAY = 50 };

/* ---- Messages ---- */

/* Each byte takes one column, so that the caret lines up. */
static void add_excerpt(const char *line, int column, struct text *message)
{
    const int length = (int)larger((int64_t)strcspn(line, "\r\n"), column);
    const int first = (int)larger(column - SHOWN_EACH_WAY, 0),
              end = (int)smaller(column + SHOWN_EACH_WAY, length);
    const char *lead = first > 0 ? "..." : "";
    text_printf(message, "\n  %s", lead);
    for (int i = first; i < end; i++)
        text_append(message,
                    strchr(BLANKS, line[i])          ? " "
                    : line[i] < ' ' || line[i] > '~' ? "?"
                                                     : line + i,
                    1);
    text_printf(message, "%s\n  %*s^", end < length ? "..." : "", (int)strlen(lead) + column - first, "");
}

void expression_draft_failure(omk_status status, const char *text, int at, const char *format,
                              va_list arguments)
{
    int line = 1, line_start = 0;
    for (int i = 0; i < at; i++)
        if (text[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    struct text message = {0};
    if (line > 1)
        text_printf(&message, "line %d, ", line);
    text_printf(&message, "column %d: ", at - line_start + 1);
    text_vprintf(&message, format, arguments);
    add_excerpt(text + line_start, at - line_start, &message);
    error_write_draft(status, "%s", text_string(&message));
    text_free(&message);
}

void scanner_fail(const struct scanner *scanner, int at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    expression_draft_failure(OMK_COMPILE, scanner->text, at, format, arguments);
    va_end(arguments);
    arena_abandon(scanner->arena);
}

/* Word processors and web pages put these in place of their ASCII twins. */
static _Noreturn void refuse_character(const struct scanner *scanner, int at)
{
    static const struct {
        const char *bytes, *advice;
    } twins[] = {
        {"\xc2\xa0", "a no-break space; write a plain one"},
        {"\xe2\x88\x92", "a minus sign; write -"},
        {"\xe2\x80\x93", "a dash; write -"},
        {"\xc3\x97", "a multiplication sign; write *"},
        {"\xc2\xb7", "a middle dot; write *"},
        {"\xc3\xb7", "a division sign; write /"},
    };
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (strncmp(scanner->text + at, twins[i].bytes, strlen(twins[i].bytes)) == 0)
            scanner_fail(scanner, at, "expected printable ASCII, got %s", twins[i].advice);
    scanner_fail(scanner, at, "expected printable ASCII, got the byte 0x%02x",
                 (unsigned char)scanner->text[at]);
}

/* ---- Numbers ---- */

static bool is_among(char character, const char *set) { return character != '\0' && strchr(set, character); }

static int digit_value(char character)
{
    static const char digits[] = DIGITS "abcdef" DIGITS "ABCDEF";
    return is_among(character, digits) ? (int)(strchr(digits, character) - digits) % 16 : 16;
}

static int base_of(const char *number)
{
    return number[0] != '0'            ? 10
           : is_among(number[1], "xX") ? 16
           : is_among(number[1], "oO") ? 8
           : is_among(number[1], "bB") ? 2
                                       : 10;
}

/* With any letters that follow, so that 2x and 1.0f are refused as a whole. */
static int number_length(const char *number)
{
    int length = 1;
    while (is_among(number[length], NAME_CHARACTERS ".") ||
           (is_among(number[length], "+-") && is_among(number[length - 1], "eE") && base_of(number) == 10))
        length++;
    return length;
}

/* Less the prefix, and the underscores that come between digits. */
static const char *plain_digits(const struct scanner *scanner, const struct lexeme *lexeme, int base)
{
    const char *number = scanner->text + lexeme->start;
    char *digits = arena_new(scanner->arena, (size_t)lexeme->length + 1), *end = digits;
    for (int i = base == 10 ? 0 : 2; i < lexeme->length; i++)
        if (number[i] != '_' || digit_value(number[i + 1]) >= base ||
            (end > digits && digit_value(number[i - 1]) >= base))
            *end++ = number[i];
    return digits;
}

static _Noreturn void refuse_number(const struct scanner *scanner, const struct lexeme *lexeme,
                                    const char *why)
{
    scanner_fail(scanner, lexeme->start, "'%.*s' %s", (int)smaller(lexeme->length, MAX_NAME_LENGTH),
                 scanner->text + lexeme->start, why);
}

static struct weak read_number(const struct scanner *scanner, const struct lexeme *lexeme)
{
    static const char malformed[] =
        "is not a number; write one such as 2, 0.5, 1e-3 or 0xff, and * for a product";
    const int base = base_of(scanner->text + lexeme->start);
    const char *digits = plain_digits(scanner, lexeme, base);
    if (base == 10 && strpbrk(digits, ".eE")) {
        char *end;
        const double value = number_parse_real(digits, &end);
        if (*end != '\0' || strpbrk(digits, "xX"))
            refuse_number(scanner, lexeme, malformed);
        return weak_real(value);
    }
    wide value = 0;
    for (const char *digit = digits; *digit || digit == digits; digit++) {
        if (digit_value(*digit) >= base)
            refuse_number(scanner, lexeme, malformed);
        if (value > (WIDE_MAX - digit_value(*digit)) / base)
            refuse_number(scanner, lexeme, "is past the limit of 127 bits for an integer; add .0 for a real");
        value = value * base + digit_value(*digit);
    }
    if (base == 10 && digits[0] == '0' && value != 0)
        refuse_number(scanner, lexeme, "has a leading zero; leave that out, or write 0o for octal");
    return weak_integer(value);
}

/* ---- Words ---- */

static int symbol_length(const char *symbol)
{
    const bool is_doubled = is_among(symbol[0], "*/<>&|") && symbol[1] == symbol[0];
    return is_doubled || (is_among(symbol[0], "<>=!") && symbol[1] == '=') ? 2 : 1;
}

static struct lexeme read_lexeme(const struct scanner *scanner, int after)
{
    struct lexeme lexeme = {.start = after + (int)strspn(scanner->text + after, BLANKS)};
    const char *at = scanner->text + lexeme.start;
    if (*at == '\0') {
        lexeme.start = after;
    } else if (is_among(at[0], DIGITS) || (at[0] == '.' && is_among(at[1], DIGITS))) {
        lexeme.kind = LEXEME_NUMBER;
        lexeme.length = number_length(at);
        lexeme.value = read_number(scanner, &lexeme);
    } else if (is_among(*at, NAME_CHARACTERS)) {
        lexeme.kind = LEXEME_NAME;
        lexeme.length = (int)strspn(at, NAME_CHARACTERS);
        if (lexeme.length > MAX_NAME_LENGTH)
            scanner_fail(scanner, lexeme.start, "a name may have up to %d characters, got %d",
                         MAX_NAME_LENGTH, lexeme.length);
    } else if (*at > ' ' && *at <= '~') {
        lexeme.kind = LEXEME_SYMBOL;
        lexeme.length = symbol_length(at);
    } else {
        refuse_character(scanner, lexeme.start);
    }
    return lexeme;
}

struct scanner scanner_start(struct arena *arena, const char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    const size_t length = strnlen(text, MAX_EXPRESSION_LENGTH + 1);
    if (length > MAX_EXPRESSION_LENGTH)
        arena_check(arena, failure(OMK_COMPILE, "the text is longer than the limit of %d bytes",
                                   MAX_EXPRESSION_LENGTH));
    struct scanner scanner = {.arena = arena, .text = arena_copy(arena, text, length)};
    scanner.next = read_lexeme(&scanner, 0);
    return scanner;
}

struct lexeme scanner_take(struct scanner *scanner)
{
    const struct lexeme taken = scanner->next;
    scanner->next = read_lexeme(scanner, taken.start + taken.length);
    return taken;
}

bool scanner_spells(const struct scanner *scanner, const struct lexeme *lexeme, const char *spelling)
{
    return strlen(spelling) == (size_t)lexeme->length &&
           memcmp(scanner->text + lexeme->start, spelling, (size_t)lexeme->length) == 0;
}

bool scanner_accept(struct scanner *scanner, const char *spelling)
{
    const bool found = scanner_spells(scanner, &scanner->next, spelling);
    if (found)
        scanner_take(scanner);
    return found;
}
