/* The syntax of what bundles and recordings hold: words, decimal integers and strings, with blanks or
 * newlines between them. A string is its length, a colon and its bytes, so it needs no escapes. */
#ifndef BASE_FIELDS_H
#define BASE_FIELDS_H

#include "base/text.h"

/* Bytes that belong to something else, with no NUL after them. */
struct bytes {
    const char *data;
    size_t size;
};
/* The two arguments of "%.*s". */
#define BYTES_TEXT(bytes) (int)(bytes).size, (bytes).data

struct bytes bytes_of_string(const char *string);
static inline struct bytes bytes_of_text(const struct text *text)
{
    return (struct bytes){text_string(text), text->length};
}
bool bytes_are(struct bytes bytes, const char *string);

/* Both add a blank first. */
void fields_add_bytes(struct text *text, struct bytes bytes);
void fields_add_string(struct text *text, const char *string);

/* A reader. After a field that is not as asked for it has failed, is at its end, and gives the least values,
 * so a caller reads freely and checks once. */
struct fields {
    const char *at, *end;
    bool failed;
};

static inline struct fields fields_of(struct bytes bytes)
{
    return (struct fields){bytes.data, bytes.data + bytes.size, false};
}
void fields_fail(struct fields *fields);
bool fields_are_over(struct fields *fields);
/* Takes the next field only if it is that word. */
bool fields_take(struct fields *fields, const char *word);
void fields_expect(struct fields *fields, const char *word);
struct bytes fields_word(struct fields *fields);
struct bytes fields_string(struct fields *fields);
int64_t fields_integer(struct fields *fields, int64_t least, int64_t most);
/* The place of the next word among those. */
int fields_choice(struct fields *fields, size_t count, const char *const *words);

#endif
