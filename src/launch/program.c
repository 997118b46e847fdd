/* From a loop to its program. */
#include "runtime/program.h"

#include <string.h>

#include "base/error.h"
#include "launch/foreign.h"
#include "launch/general/general.h"

static void write_key(const struct call *call, struct text *key)
{
    const struct loop *loop = &call->loop;
    text_append(key, &loop->variant,
                offsetof(struct variant, forms) + (size_t)call->count * sizeof(struct form));
    for (int i = 0; i < call->count; i++) {
        const struct operand *operand = &loop->operands[i];
        const size_t size =
            loop->variant.forms[i].baking != BAKED_NONE ? value_size(&call->parameters[i]) : 0;
        for (size_t at = 0; at < size; at++)
            text_append(key, (unsigned char[]){operand->mask[at], operand->bytes[at] & operand->mask[at]}, 2);
    }
}

static bool contains(const char *line, size_t length, const char *part)
{
    return memmem(line, length, part, strlen(part));
}

static void add_with_user_names(const char *line, size_t length, struct text *out)
{
    const char *end = line + length;
    for (const char *prefix; (prefix = memmem(line, (size_t)(end - line), USER_PREFIX, strlen(USER_PREFIX)));
         line = prefix + strlen(USER_PREFIX))
        text_append(out, line, (size_t)(prefix - line));
    text_append(out, line, (size_t)(end - line));
}

/* Notes about the inside of our own macros would only hide the user's mistake. */
void tidy_messages(const char *messages, struct text *out)
{
    for (size_t length; *messages; messages += length + (messages[length] == '\n')) {
        length = strcspn(messages, "\n");
        const bool is_ours = strncmp(messages, "<omnikern>", strlen("<omnikern>")) == 0 &&
                             !contains(messages, length, "error");
        if (is_ours || contains(messages, length, "some warnings being treated as errors"))
            continue;
        text_add(out, out->length > 0 ? "\n" : "");
        add_with_user_names(messages, length, out);
    }
}

omk_status explain_refusal(void)
{
    struct text messages = {0};
    tidy_messages(error_draft(), &messages);
    const omk_status status = failure(OMK_COMPILE, "cannot compile:\n%s", text_string(&messages));
    text_free(&messages);
    return status;
}

omk_status call_source(const struct call *call, struct text *source)
{
    const struct generation generation = {call->kernel->source, &call->loop, call->target,
                                          call->queue->device->real, call->kernel->math};
    const omk_status status = generate(&generation, source);
    return status == OMK_COMPILE ? explain_refusal() : status;
}

static struct program_key key_of(const struct build *build)
{
    return (struct program_key){build->device, build->kernel->identity, build->key.data, build->key.length};
}

omk_status build_look_up(const struct call *call, struct build *build)
{
    *build = (struct build){.kernel = call->kernel, .device = call->queue->device};
    if (call->kernel->foreign)
        return foreign_program(call, &build->program);
    write_key(call, &build->key);
    const struct program_key key = key_of(build);
    const omk_status status = text_status(&build->key);
    if (status == OMK_OK)
        build->program = program_find_loaded(&key);
    if (status != OMK_OK || build->program)
        return status;
    const bool is_known_missing =
        build->device->is_general ||
        (general_takes_over(build->device, OMK_UNAVAILABLE) && program_is_missing(&key));
    return is_known_missing ? failure(OMK_UNAVAILABLE, "it has no specialised program") : OMK_OK;
}

omk_status build_from_bundles(const struct call *call, struct build *build)
{
    const struct program_key key = key_of(build);
    if (program_is_unbundled(&key) || call_source(call, &build->source) != OMK_OK)
        return OMK_OK;
    const struct compilation compilation = {.source = build->source.data, .math = build->kernel->math};
    return program_try_bundles(&key, &compilation, text_string(&build->kernel->label), &build->program);
}

omk_status build_run(struct build *build)
{
    const struct program_key key = key_of(build);
    const struct compilation compilation = {.source = build->source.data, .math = build->kernel->math};
    omk_status status =
        program_build(&key, &compilation, text_string(&build->kernel->label), &build->program);
    if (general_takes_over(build->device, status))
        program_note_missing(&key);
    return status == OMK_COMPILE ? explain_refusal() : status;
}

void build_free(struct build *build)
{
    text_free(&build->key);
    text_free(&build->source);
}

omk_status find_program(const struct call *call, void **program)
{
    struct build build;
    omk_status status = build_look_up(call, &build);
    if (status == OMK_OK && !build.program && (status = call_source(call, &build.source)) == OMK_OK)
        status = build_run(&build);
    *program = build.program;
    build_free(&build);
    return status;
}

bool launch_lacks_program(omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args)
{
    if (device_specialises(queue->device))
        return false;
    struct call *call = call_prepare(queue, kernel, count, args, NULL);
    if (!call)
        return false;
    const bool lacks = general_takes_over(queue->device, find_program(call, &(void *){NULL}));
    call_free(call);
    return lacks;
}
