#include "sources.h"

#include "failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct bench_source *source_named(const char *name)
{
    for (const struct bench_source *source = bench_sources; source->name; source++)
        if (strcmp(source->name, name) == 0)
            return source;
    return NULL;
}

/* The embedded file that a line includes, or NULL. */
static const struct bench_source *included_by(const char *line, enum paste which)
{
    char name[64];
    const bool includes = sscanf(line, "#include \"%63[^\"]", name) == 1 ||
                          (which != PASTE_QUOTED && sscanf(line, "#include <%63[^>]", name) == 1);
    return includes ? source_named(name) : NULL;
}

/* A baseline needs only the marks of omnikern's header, and a device's compiler may not take the rest. */
static bool is_left_out(const struct bench_source *source, const char *line, enum paste which)
{
    return (strcmp(source->name, "omnikern/kernel.h") == 0 && strncmp(line, "#include", 8) == 0) ||
           (which == PASTE_FOR_DEVICE && strncmp(line, "#include <math.h>", 17) == 0);
}

static void paste(const struct bench_source *source, enum paste which, FILE *text)
{
    fprintf(text, "#line 1 \"%s\"\n", source->name);
    int number = 1;
    for (const char *line = source->text; *line; number++) {
        const int length = (int)strcspn(line, "\n");
        const struct bench_source *header = included_by(line, which);
        if (header) {
            paste(header, which, text);
            fprintf(text, "#line %d \"%s\"\n", number + 1, source->name);
        } else if (is_left_out(source, line, which)) {
            fputc('\n', text);
        } else {
            fprintf(text, "%.*s\n", length, line);
        }
        line += length + (line[length] == '\n');
    }
}

char *source_with_headers(const char *name, enum paste which)
{
    const struct bench_source *source = source_named(name);
    if (!source) {
        bench_complain("%s is not among the embedded files", name);
        return NULL;
    }

    char *whole = NULL;
    size_t size;
    FILE *text = open_memstream(&whole, &size);
    if (text)
        paste(source, which, text);
    if (text && fclose(text) == 0)
        return whole;
    free(whole);
    bench_complain("out of memory for the text of %s", name);
    return NULL;
}
