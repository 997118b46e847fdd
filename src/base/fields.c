#include "base/fields.h"

#include <string.h>

#include "base/number.h"

struct bytes bytes_of_string(const char *string) { return (struct bytes){string, strlen(string)}; }

bool bytes_are(struct bytes bytes, const char *string)
{
    return bytes.size == strlen(string) && memcmp(bytes.data, string, bytes.size) == 0;
}

void fields_add_bytes(struct text *text, struct bytes bytes)
{
    text_printf(text, " %zu:", bytes.size);
    text_append(text, bytes.data, bytes.size);
}

void fields_add_string(struct text *text, const char *string)
{
    fields_add_bytes(text, bytes_of_string(string));
}

void fields_fail(struct fields *fields)
{
    fields->at = fields->end;
    fields->failed = true;
}

static bool is_blank(char c) { return c == ' ' || c == '\n'; }

bool fields_are_over(struct fields *fields)
{
    while (fields->at < fields->end && is_blank(*fields->at))
        fields->at++;
    return fields->at == fields->end;
}

/* All up to a blank or a colon. */
static struct bytes next_word(struct fields *fields)
{
    (void)fields_are_over(fields);
    struct bytes word = {fields->at, 0};
    for (; fields->at < fields->end && !is_blank(*fields->at) && *fields->at != ':'; fields->at++)
        word.size++;
    return word;
}

bool fields_take(struct fields *fields, const char *word)
{
    struct fields rest = *fields;
    if (!bytes_are(next_word(&rest), word))
        return false;
    *fields = rest;
    return true;
}

void fields_expect(struct fields *fields, const char *word)
{
    if (!fields_take(fields, word))
        fields_fail(fields);
}

struct bytes fields_word(struct fields *fields)
{
    const struct bytes word = next_word(fields);
    if (word.size == 0)
        fields_fail(fields);
    return word;
}

int64_t fields_integer(struct fields *fields, int64_t least, int64_t most)
{
    const struct bytes word = next_word(fields);
    char digits[sizeof "-9223372036854775808"] = "";
    if (word.size < sizeof digits)
        memcpy(digits, word.data, word.size);
    int64_t value = 0;
    if (number_parse_integer(digits, &value) && value >= least && value <= most)
        return value;
    fields_fail(fields);
    return least;
}

struct bytes fields_string(struct fields *fields)
{
    const int64_t size = fields_integer(fields, 0, INT32_MAX);
    if (fields->end - fields->at <= size || *fields->at != ':') {
        fields_fail(fields);
        return (struct bytes){"", 0};
    }
    const struct bytes string = {fields->at + 1, (size_t)size};
    fields->at += 1 + size;
    return string;
}

int fields_choice(struct fields *fields, size_t count, const char *const *words)
{
    for (size_t i = 0; i < count; i++)
        if (fields_take(fields, words[i]))
            return (int)i;
    fields_fail(fields);
    return 0;
}
