#include "lang/source.h"

#include <stdlib.h>

#include "base/error.h"
#include "lang/reader.h"

struct job {
    const struct source_request *request;
    struct source *source;
};

static void read_source(void *context)
{
    const struct job *job = context;
    struct source *source = job->source;
    preprocess(&source->arena, job->request, &source->preprocessed);
    source->scope = parse_file_scope(&source->arena, source->preprocessed.tokens.items, OMK_F64);
}

omk_status source_read(const struct source_request *request, struct source **source)
{
    *source = NULL;
    if (!request->path && !request->text)
        return failure(OMK_INVALID, "needs a path or a source, got NULL");
    struct job job = {request, calloc(1, sizeof *job.source)};
    if (!job.source)
        return out_of_memory();

    const omk_status status = arena_run(&job.source->arena, read_source, &job, OMK_COMPILE);
    if (status == OMK_OK)
        *source = job.source;
    else
        source_free(job.source);
    return status;
}

void source_free(struct source *source)
{
    if (source)
        arena_free(&source->arena);
    free(source);
}

const struct source_request *source_origin(const struct source *source)
{
    return &source->preprocessed.origin;
}

const char *source_text(const struct source *source) { return source->preprocessed.text; }

struct names source_names(const struct source *source)
{
    return name_set_names(&source->scope->defined_names);
}

struct names source_tags(const struct source *source) { return name_set_names(&source->scope->defined_tags); }

struct names source_macros(const struct source *source)
{
    return name_set_names(&source->preprocessed.macro_names);
}
