/* "key=value,..." strings. One table per object drives parsing, defaults and help. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/text.h"

enum option_kind {
    OPTION_FLAG,    /* on or off; the key alone means on */
    OPTION_INTEGER, /* from 0 to INT32_MAX */
    OPTION_SIZE,    /* bytes, such as 64M */
    OPTION_CHOICE,  /* one of the words of `values`, in any letter case */
    OPTION_TEXT
};

/* A table ends with an entry whose key is NULL. */
struct option {
    const char *key;
    enum option_kind kind;
    const char *values;   /* for help, such as "DIR"; for a choice, "dense|tiled|planar" */
    const char *fallback; /* the value when the key is not given, or NULL */
    const char *help;
};

/* Start from {.tables = {table}}. Every value given is kept; the last one of a key wins. */
struct options {
    const struct option *tables[3];
    struct text given;  /* key, NUL, value, NUL, ... */
    bool takes_any_key; /* as text, where the keys are the user's own */
};

omk_status options_parse(struct options *options, const char *string);
omk_status options_set(struct options *options, const char *key, const char *value);
/* For a call that has no options yet. */
omk_status options_refuse(const char *string);
/* Drafts that there is no such key, and lists those that there are. */
omk_status options_refuse_key(const struct options *options, const char *key);
void options_free(struct options *options);
void options_help(const struct options *options, struct text *help);

/* The entry for a key, in any letter case, or NULL. */
const struct option *options_find(const struct options *options, const char *key);
/* The value as text, or NULL if it has none. */
const char *options_text(const struct options *options, const char *key);
/* A flag as 0 or 1, a number, or the position of a choice; -1 if it has no value. */
int64_t options_number(const struct options *options, const char *key);
/* Steps through the values of a repeated key: the one after `previous`, or the first if that is NULL. */
const char *options_next(const struct options *options, const char *key, const char *previous);

#endif
