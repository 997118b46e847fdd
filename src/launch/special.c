#include "launch/special.h"

#include <strings.h>

#include "array/layout.h"
#include "base/error.h"

/* The back end check has none: it runs the portable source, against which the others are compared. */
static const struct place_of_special {
    const char *backend, *macro;
    enum dialect dialect;
} places[] = {
    {"cpu", "OMK_SPECIAL_CPU", DIALECT_HOST},
    {"cuda", "OMK_SPECIAL_CUDA", DIALECT_CUDA},
    {"hip", "OMK_SPECIAL_HIP", DIALECT_HIP},
    {"opencl", "OMK_SPECIAL_OPENCL", DIALECT_OPENCL},
};

/* ---- Comparing signatures ---- */

static bool have_same_members(const struct parameter *a, const struct parameter *b)
{
    bool same = a->public.size == b->public.size && a->member_count == b->member_count;
    for (size_t i = 0; same && i < a->member_count; i++) {
        const struct member *own = &a->members[i], *other = &b->members[i];
        same = own->offset == other->offset && own->size == other->size &&
               own->has_pointer == other->has_pointer &&
               strcmp(own->path ? own->path : "", other->path ? other->path : "") == 0;
    }
    return same;
}

static bool are_alike(const struct parameter *a, const struct parameter *b)
{
    const omk_parameter *own = &a->public, *other = &b->public;
    if (own->role != other->role || own->access != other->access || a->is_result != b->is_result)
        return false;
    if (own->role == OMK_STRUCT)
        return have_same_members(a, b);
    return own->type == other->type && own->rank == other->rank &&
           (own->rank == 0 || shapes_are_equal(own->rank, own->shape, other->rank, other->shape));
}

static omk_status compare(const struct signature *portable, const struct signature *special)
{
    if (special->parameter_count != portable->parameter_count)
        return failure(OMK_COMPILE, "%s:%d: %s takes %d arguments, and the portable %s takes %d",
                       special->file, special->line, special->function, special->parameter_count,
                       portable->function, portable->parameter_count);
    const struct group *own_group = &special->group, *group = &portable->group;
    if (!shapes_are_equal(own_group->rank, own_group->shape, group->rank, group->shape))
        return failure(OMK_COMPILE, "%s:%d: %s has the work group %s, and the portable %s has %s",
                       special->file, special->line, special->function,
                       shape_text(own_group->rank, own_group->shape).text, portable->function,
                       shape_text(group->rank, group->shape).text);
    for (int i = 0; i < portable->parameter_count; i++) {
        const struct parameter *own = &special->parameters[i], *model = &portable->parameters[i];
        const bool are_structs = own->public.role == OMK_STRUCT && model->public.role == OMK_STRUCT;
        if (!are_alike(own, model))
            return failure(OMK_COMPILE, "%s:%d: parameter %d of %s is %s, and the portable %s has %s%s",
                           special->file, special->line, i + 1, special->function, own->public.declaration,
                           portable->function, model->public.declaration,
                           are_structs ? ", whose members differ" : "");
    }
    return OMK_OK;
}

static omk_status compare_at(omk_kernel *kernel, omk_kernel *special, omk_type real)
{
    struct reading *portable, *own;
    omk_status status = kernel_reading(kernel, real, &portable);
    if (status == OMK_OK)
        status = kernel_reading(special, real, &own);
    if (status == OMK_OK)
        status = compare(portable->signature, own->signature);
    return status == OMK_OK || real == OMK_F64
               ? status
               : failure(status, "%s, where omk_real_t is float", error_draft());
}

/* ---- Reading ---- */

static const struct place_of_special *find_place(const char *value)
{
    const size_t length = strcspn(value, ":");
    for (size_t i = 0; value[length] && value[length + 1] && i < COUNT_OF(places); i++)
        if (strlen(places[i].backend) == length && strncasecmp(value, places[i].backend, length) == 0)
            return &places[i];
    (void)failure(OMK_INVALID,
                  "option special needs cpu, cuda, hip or opencl, a colon, and FILE, FUNCTION or "
                  "FILE:FUNCTION, got '%.200s'",
                  value);
    return NULL;
}

static void add_quoted_option(struct text *out, const char *key, const char *value)
{
    text_printf(out, "%s='", key);
    for (; *value; value++)
        text_printf(out, "%c%s", *value, *value == '\'' ? "'" : "");
    text_add(out, "',");
}

static void write_options(const struct options *options, const char *macro, struct text *out)
{
    static const char *const inherited[] = {"define", "include", "math"};
    add_quoted_option(out, "define", macro);
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        for (const char *value = NULL; (value = options_next(options, inherited[i], value));)
            add_quoted_option(out, inherited[i], value);
}

struct owner {
    omk_kernel *kernel;
    const char *path, *text;
    const struct options *options;
};

/* `where` is FILE, FUNCTION or FILE:FUNCTION. What it leaves out is as the owner has it. */
static omk_kernel *read_special(const struct owner *owner, const char *macro, const char *where)
{
    const char *colon = strrchr(where, ':'), *last = colon ? colon + 1 : where;
    const bool has_function = string_is_identifier(last), has_file = !has_function || last > where;
    struct text file = {0}, options = {0};
    text_append(&file, where, has_function && has_file ? (size_t)(colon - where) : strlen(where));
    write_options(owner->options, macro, &options);
    omk_kernel *special = NULL;
    if (text_status(&file) == OMK_OK && text_status(&options) == OMK_OK)
        special = kernel_new(has_file ? text_string(&file) : owner->path, has_file ? NULL : owner->text,
                             has_function ? last : owner->kernel->function.data, options.data);
    text_free(&file);
    text_free(&options);
    return special;
}

const char *special_backend(enum dialect dialect)
{
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].dialect == dialect)
            return places[i].backend;
    return NULL;
}

omk_status special_adopt(omk_kernel *kernel, enum dialect dialect, omk_kernel *special)
{
    kernel->specials[dialect] = special;
    omk_status status = special ? compare_at(kernel, special, OMK_F64) : error_draft_status();
    if (status == OMK_OK)
        status = compare_at(kernel, special, OMK_F32);
    if (special)
        special->identity = kernel->identity;
    if (status != OMK_OK)
        return failure(status, "the special source for %s: %s", special_backend(dialect), error_draft());
    return OMK_OK;
}

static omk_status add_special(const struct owner *owner, const char *value)
{
    const struct place_of_special *place = find_place(value);
    if (!place)
        return OMK_INVALID;
    if (owner->kernel->specials[place->dialect])
        return failure(OMK_INVALID, "option special names %s twice", place->backend);
    return special_adopt(owner->kernel, place->dialect,
                         read_special(owner, place->macro, strchr(value, ':') + 1));
}

omk_status specials_read(omk_kernel *kernel, const struct source_request *request,
                         const struct options *options)
{
    const struct owner owner = {kernel, request->path, request->text, options};
    if (request->includes_ceed)
        return failure(OMK_INVALID,
                       "a QFunction cannot have the option special; use #ifdef __CUDA_ARCH__ in it");
    /* A fault of its own is not to be blamed on a special source. */
    struct reading *reading;
    omk_status status = kernel_reading(kernel, OMK_F64, &reading);
    for (const char *value = NULL; status == OMK_OK && (value = options_next(options, "special", value));)
        status = add_special(&owner, value);
    return status;
}
