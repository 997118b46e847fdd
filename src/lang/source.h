/* A kernel's source: a file or a string, with its defines and all of its includes. Read once, it needs no
 * file and no compiler again. It never changes afterwards, so threads may share it. */
#ifndef LANG_SOURCE_H
#define LANG_SOURCE_H

#include "base/common.h"

/* Stands in for the file at its path, if there is none. */
struct spare_file {
    const char *path, *text;
};

struct source_request {
    const char *path; /* of the file; with `text`, only the name that messages use */
    const char *text; /* or NULL to read the file */
    size_t define_count, include_count;
    const char *const *defines;  /* "NAME", "NAME=VALUE" or "NAME(a)=VALUE" */
    const char *const *includes; /* folders */
    size_t spare_count;
    const struct spare_file *spares;
    bool is_whole;      /* neither options nor bundles add to it */
    bool includes_ceed; /* <ceed.h> comes first, as libCEED's types do for a QFunction */
};

struct names {
    size_t count;
    const char *const *items; /* each once, in order of first appearance */
};

struct source;

/* A fault in the text is OMK_COMPILE, and its message starts with "file:line: ". */
omk_status source_read(const struct source_request *request, struct source **source);
void source_free(struct source *source);

/* A request that gives this source again with no file there: its spares are all that were read, in order. */
const struct source_request *source_origin(const struct source *source);

/* One translation unit for a real compiler: the defines, then the user's own text with each include in its
 * place, and #line directives that keep every diagnostic on the user's file and line. It ends in a newline.
 * Conditionals and macros are still in it. Includes of <math.h>, <tgmath.h> and <omnikern/kernel.h> are
 * gone, since every prelude provides those; includes of other system headers remain. */
const char *source_text(const struct source *source);

/* The ordinary names that the source defines at file scope: functions with a body, variables, typedefs and
 * enumerators. A function or variable that it only declares belongs to a library, and is not listed. */
struct names source_names(const struct source *source);
/* The struct, union and enum tags that it defines at file scope. */
struct names source_tags(const struct source *source);
/* Every macro that it defines, in any branch of any conditional, and the request's defines. The text
 * has markers of its own, omk_branch_N and omk_once_N, and they are listed too. */
struct names source_macros(const struct source *source);

#endif
