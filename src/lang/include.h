/* Finding and loading the files of a source. */
#ifndef LANG_INCLUDE_H
#define LANG_INCLUDE_H

#include "lang/dictionary.h"

/* A file is loaded once, whatever paths lead to it. */
struct source_file {
    const char *text; /* decoded */
    size_t size;      /* as it was saved */
    bool has_pragma_once;
    struct token guard; /* the macro whose #ifndef spans the whole file, or a TOKEN_END */

    /* For the preprocessor. */
    const char *once_macro; /* stands in for #pragma once */
    bool was_included;
    int included_in; /* the region of its latest inclusion */
};

struct includer {
    struct arena *arena;
    const struct source_request *request;
    struct dictionary files; /* by device and inode */
    struct dictionary paths;
    struct {
        struct spare_file *items;
        size_t count;
    } loaded; /* once for each path */
};

struct header_name {
    const char *name; /* NULL if the tokens do not name a header */
    bool is_quoted;
};

/* Reads "name" or <name>. */
struct header_name header_name_read(struct arena *arena, const struct token *first);
/* Whether every prelude provides it. */
bool header_is_built_in(struct header_name header);

/* Ours, for any of libCEED's headers that a QFunction includes; otherwise NULL. */
#define CEED_HEADER "<ceed.h>"
struct source_file *include_ceed(struct includer *includer, const char *name);

/* The path of a header that the file at `from` includes, or NULL if it is in none of the user's folders. */
const char *include_find(const struct includer *includer, struct header_name header, const char *from);
/* `where` is the #include; without one, a file that cannot be read is OMK_IO and not a fault. */
struct source_file *include_load(struct includer *includer, const char *path, const struct token *where);
/* For __has_include. The file is loaded if it can be, since the source depends on its being there. */
bool include_exists(struct includer *includer, struct header_name header, const char *from,
                    const struct token *where);
struct source_file *include_text(struct includer *includer, const char *name, const char *bytes, size_t size);

/* For a source that passes MAX_SOURCE_SIZE at that place. */
_Noreturn void include_refuse_size(struct arena *arena, const char *file, int line);

#endif
