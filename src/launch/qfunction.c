#include "launch/qfunction.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "array/array.h"
#include "base/error.h"
#include "codegen/general.h"
#include "launch/argument.h"
#include "launch/convention.h"

struct formed_kernel {
    struct formed_kernel *next;
    struct context_form context;
    omk_kernel *kernel;
};

/* Its arrays of two go by whether omk_real_t is float. */
struct qfunction {
    struct arena arena;
    struct qfunction_facts facts[2];
    struct field_sizes fields;
    struct text text, failure_text, guard_text;

    omk_kernel *usual;
    struct signature signatures[2];
    struct parameter parameters[2][OMK_MAX_ARGUMENTS];
    /* The list only grows, and at its head, so a reader needs no lock. */
    struct formed_kernel *_Atomic formed;
};

static const omk_type reals[] = {OMK_F64, OMK_F32};
static const struct context_form any_array = {CONTEXT_ARRAY, OMK_U8, 0};
static const char *const sides[] = {"input", "output"};

/* ---- Instances ---- */

static int count_flags(const struct qfunction *self, struct context_form context)
{
    return self->facts->can_fail + is_guarded(self->facts, context);
}

/* A reading finds the function by the kernel's name, so it comes before that is changed. */
static omk_status name_after_owner(omk_kernel *kernel, const omk_kernel *owner)
{
    struct reading *reading;
    const omk_status status = kernel_reading(kernel, OMK_F32, &reading);
    text_truncate(&kernel->function, 0);
    text_add(&kernel->function, owner->function.data);
    text_truncate(&kernel->label, 0);
    text_add(&kernel->label, owner->label.data);
    return status == OMK_OK ? text_status(&kernel->label) : status;
}

static omk_kernel *read_instance(const omk_kernel *owner, const struct qfunction_facts *facts,
                                 struct context_form context)
{
    const struct qfunction *self = owner->qfunction;
    struct text source = {0}, name = {0};
    text_add(&source, self->text.data);
    print_qfunction(owner->function.data, facts, &self->fields, context, &source);
    text_printf(&name, POINT_FUNCTION, owner->function.data);
    omk_kernel *kernel = text_status(&source) == OMK_OK && text_status(&name) == OMK_OK
                             ? kernel_new("<qfunction>", source.data, name.data, NULL)
                             : NULL;
    text_free(&source);
    text_free(&name);
    if (kernel)
        write_qfunction_convention(facts, &self->fields, context, &kernel->convention);
    if (!kernel || text_status(&kernel->convention) != OMK_OK || name_after_owner(kernel, owner) != OMK_OK)
        return omk_release(kernel), NULL;
    kernel->owner = (omk_kernel *)owner;
    kernel->math = owner->math;
    return kernel;
}

omk_kernel *qfunction_new_bare_instance(const omk_kernel *owner)
{
    struct qfunction_facts facts = *owner->qfunction->facts;
    facts.can_fail = false;
    return read_instance(owner, &facts, (struct context_form){CONTEXT_ARRAY, OMK_U8, 1});
}

static omk_kernel *make_kernel(const omk_kernel *owner, struct context_form context)
{
    const struct qfunction *self = owner->qfunction;
    omk_kernel *kernel = read_instance(owner, self->facts, context);
    if (!kernel)
        return NULL;
    kernel->runs_in_order = context.kind == CONTEXT_ARRAY && self->facts->context.write.file;
    kernel->hidden_end = count_flags(self, context);
    kernel->hidden_count = kernel->hidden_end - (context.kind == CONTEXT_IGNORED);
    return kernel;
}

/* Borrowed. Two threads may add the same form, which does no harm. */
static omk_kernel *find_kernel(const omk_kernel *owner, struct context_form context)
{
    struct qfunction *self = owner->qfunction;
    for (const struct formed_kernel *known = self->formed; known; known = known->next)
        if (known->context.kind == context.kind && known->context.type == context.type &&
            known->context.size == context.size)
            return known->kernel;

    struct formed_kernel *formed = malloc(sizeof *formed);
    if (!formed)
        return (void)out_of_memory(), NULL;
    *formed = (struct formed_kernel){self->formed, context, make_kernel(owner, context)};
    if (!formed->kernel)
        return free(formed), NULL;
    while (!atomic_compare_exchange_weak(&self->formed, &formed->next, formed))
        continue;
    return formed->kernel;
}

/* Outside OpenCL, a point function does nothing with its context's address but hand it on. */
omk_kernel *qfunction_twin(const omk_kernel *instance, const struct target *target)
{
    const struct qfunction *self = instance->owner->qfunction;
    const struct formed_kernel *formed = self->formed;
    while (formed->kernel != instance)
        formed = formed->next;
    if (target->dialect == DIALECT_OPENCL)
        return NULL;
    if (formed->context.kind == CONTEXT_ARRAY)
        return find_kernel(instance->owner, any_array);
    const bool is_used_in_place = !is_guarded(self->facts, formed->context) &&
                                  self->facts->context.alignment <= GENERAL_STRUCT_ALIGNMENT;
    return formed->context.kind == CONTEXT_WORDS && is_used_in_place ? self->usual : NULL;
}

omk_status qfunction_spare_instances(const omk_kernel *kernel, const struct target *target,
                                     omk_kernel *spares[SPARE_INSTANCES])
{
    const struct context_use *use = &kernel->qfunction->facts->context;
    const struct context_form forms[SPARE_INSTANCES] = {any_array, {.kind = CONTEXT_IGNORED}};
    const bool are_needed[SPARE_INSTANCES] = {use->is_used && target->dialect != DIALECT_OPENCL,
                                              use->is_used && use->is_tested};
    for (int i = 0; i < SPARE_INSTANCES; i++) {
        spares[i] = are_needed[i] ? find_kernel(kernel, forms[i]) : NULL;
        if (are_needed[i] && !spares[i])
            return error_draft_status();
    }
    return OMK_OK;
}

/* ---- The kernel ---- */

static omk_status take_fields(struct field_sizes *fields, int side, int count, const int64_t *sizes)
{
    if (count < 0 || count > MAX_FIELDS)
        return failure(OMK_INVALID, "a QFunction has from 0 to %d %ss, got %d", MAX_FIELDS, sides[side],
                       count);
    if (count > 0 && !sizes)
        return failure(OMK_INVALID, "needs the sizes of %d %s%s, got NULL", count, sides[side],
                       count == 1 ? "" : "s");
    fields->counts[side] = count;
    for (int i = 0; i < count; i++) {
        if (sizes[i] < 1 || sizes[i] > MAX_COMPONENTS)
            return failure(OMK_INVALID, "%s %d needs a size from 1 to %d, got %" PRId64, sides[side], i,
                           MAX_COMPONENTS, sizes[i]);
        fields->sizes[side][i] = sizes[i];
    }
    return OMK_OK;
}

static omk_status read_function(omk_kernel *kernel)
{
    struct qfunction *self = kernel->qfunction;
    const struct qfunction_facts *facts = self->facts;
    const char *name = kernel->function.data;
    for (size_t r = 0; r < COUNT_OF(reals); r++) {
        const omk_status status =
            qfunction_read(kernel->source, name, reals[r], &self->arena, &self->facts[r]);
        if (status != OMK_OK)
            return status;
    }
    for (int side = 0; side < 2; side++)
        if (facts->field_counts[side] > self->fields.counts[side])
            return failure(OMK_INVALID, "%s:%d: %s takes %s %d, so it needs the sizes of %d %ss, got %d",
                           facts->last_fields[side].file, facts->last_fields[side].line, name, sides[side],
                           facts->field_counts[side] - 1, facts->field_counts[side], sides[side],
                           self->fields.counts[side]);

    text_printf(&self->failure_text, "%s returned the error code", name);
    if (facts->context.write.file)
        text_printf(
            &self->guard_text,
            "%s wrote to its context (see %s:%d), and omk_bytes cannot keep that; give the context as "
            "an array. Counted from 1, it changed byte",
            name, facts->context.write.file, facts->context.write.line);
    return self->failure_text.failed || self->guard_text.failed
               ? out_of_memory()
               : qfunction_add_text(kernel->source, &self->text);
}

static omk_status make_usual_instance(omk_kernel *kernel)
{
    struct qfunction *self = kernel->qfunction;
    const struct context_use *use = &self->facts->context;
    const bool is_unknown = use->is_used && !use->spelling;
    const struct context_form context = is_unknown     ? (struct context_form){CONTEXT_WORDS, .size = 8}
                                        : use->is_used ? (struct context_form){.kind = CONTEXT_STRUCT}
                                                       : (struct context_form){.kind = CONTEXT_NONE};
    self->usual = find_kernel(kernel, context);
    if (!self->usual)
        return error_draft_status();
    for (size_t r = 0; r < COUNT_OF(reals); r++) {
        const struct signature *whole = self->usual->readings[r].signature;
        const int count = whole->parameter_count - self->usual->hidden_end;
        memcpy(self->parameters[r], whole->parameters + self->usual->hidden_end,
               (size_t)count * sizeof *whole->parameters);
        if (use->is_used) {
            self->parameters[r]->public.type = self->facts[r].context.element;
            self->parameters[r]->public.access = use->write.file ? OMK_READ_WRITE : OMK_READ;
        }
        if (is_unknown) {
            self->parameters[r]->public.size = 0;
            self->parameters[r]->public.declaration = "void *ctx";
        }
        self->signatures[r] = (struct signature){
            .function = kernel->function.data, .parameter_count = count, .parameters = self->parameters[r]};
    }
    return OMK_OK;
}

static omk_status set_up(omk_kernel *kernel, const struct field_sizes *fields)
{
    kernel->qfunction = calloc(1, sizeof *kernel->qfunction);
    if (!kernel->qfunction)
        return out_of_memory();
    kernel->qfunction->fields = *fields;
    const omk_status status = read_function(kernel);
    return status == OMK_OK ? make_usual_instance(kernel) : status;
}

omk_kernel *qfunction_kernel_new(const struct source_request *request, const char *function,
                                 const struct field_sizes *fields, const char *options)
{
    omk_kernel *kernel = kernel_with_source(request, function, options);
    if (kernel && set_up(kernel, fields) != OMK_OK)
        return omk_release(kernel), NULL;
    return kernel;
}

omk_kernel *omk_kernel_from_qfunction(const char *path, const char *function, int inputs,
                                      const int64_t *input_sizes, int outputs, const int64_t *output_sizes,
                                      const char *options)
{
    if (!path || !function)
        return report(__func__, failure(OMK_INVALID, "needs a path and a function's name, got NULL")), NULL;
    struct field_sizes fields;
    if (take_fields(&fields, 0, inputs, input_sizes) != OMK_OK ||
        take_fields(&fields, 1, outputs, output_sizes) != OMK_OK)
        return report(__func__, OMK_INVALID), NULL;
    const struct source_request request = {.path = path, .includes_ceed = true};
    return report_object(NULL, qfunction_kernel_new(&request, function, &fields, options));
}

void qfunction_free(struct qfunction *self)
{
    if (!self)
        return;
    for (struct formed_kernel *formed = self->formed, *next; formed; formed = next) {
        next = formed->next;
        omk_release(formed->kernel);
        free(formed);
    }
    text_free(&self->text);
    text_free(&self->failure_text);
    text_free(&self->guard_text);
    arena_free(&self->arena);
    free(self);
}

const struct field_sizes *qfunction_fields(const struct qfunction *self) { return &self->fields; }
omk_kernel *qfunction_usual_instance(const struct qfunction *self) { return self->usual; }

const struct signature *qfunction_signature(const struct qfunction *self, omk_type real)
{
    return &self->signatures[real == OMK_F32];
}

omk_status qfunction_parse_context(const struct qfunction *self, omk_type real, const char *initializer,
                                   void *bytes)
{
    return self->facts->context.spelling
               ? signature_parse_struct(self->usual->readings[real == OMK_F32].signature,
                                        self->usual->hidden_end, initializer, bytes)
               : failure(OMK_INVALID, "the context is not of one struct type, so it has no initializer");
}

/* ---- Arguments ---- */

static omk_status check_count(const struct qfunction *self, size_t count, const omk_arg *args, size_t missing,
                              bool *has_context)
{
    const int inputs = self->fields.counts[0], outputs = self->fields.counts[1];
    const struct context_use *use = &self->facts->context;
    if (missing > (size_t)outputs)
        return failure(OMK_INVALID, "has %d output%s, so %zu results cannot be made", outputs,
                       outputs == 1 ? "" : "s", missing);
    const size_t fields = (size_t)(inputs + outputs) - missing;
    const bool starts_with_bytes = count > 0 && args[0].kind == ARGUMENT_BYTES;
    *has_context = use->is_used || starts_with_bytes;
    if (count == fields + *has_context)
        return OMK_OK;
    const bool lacks_context = use->is_used && !starts_with_bytes && count == fields;
    return failure(OMK_INVALID, "%sneeds %zu argument%s (%s%d input%s, %zu output%s), got %zu",
                   lacks_context ? "its context is missing: it " : "", fields + *has_context,
                   fields + *has_context == 1 ? "" : "s", *has_context ? "the context, " : "", inputs,
                   inputs == 1 ? "" : "s", (size_t)outputs - missing,
                   (size_t)outputs - missing == 1 ? "" : "s", count);
}

#define context_failure(...) failure(OMK_INVALID, "argument 1 (ctx) " __VA_ARGS__)

/* A context may be larger than its type, since a table may follow. */
static omk_status check_size(const struct qfunction *self, omk_type real, size_t size)
{
    const struct context_use *use = &self->facts[real == OMK_F32].context,
                             *other = &self->facts[real != OMK_F32].context;
    if (use->spelling && size != use->size && size == other->size)
        return context_failure("needs a %s of %zu bytes, got %zu; CeedScalar is %s on this device",
                               use->spelling, use->size, size, type_table[real].c_name);
    if (size == 0 || size < use->size)
        return context_failure("needs a context of at least %zu bytes, got %zu",
                               use->size > 0 ? use->size : 1, size);
    return OMK_OK;
}

static omk_status form_of_bytes(const struct qfunction *self, omk_type real, const omk_arg *arg,
                                struct context_form *context)
{
    const struct context_use *use = &self->facts[real == OMK_F32].context;
    const size_t size = arg->payload[1];
    if (!argument_pointer(arg) && size > 0)
        return context_failure("needs %zu bytes, got NULL", size);
    if (!use->is_used || (use->is_tested && size == 0)) {
        *context = (struct context_form){.kind = CONTEXT_IGNORED};
        return OMK_OK;
    }
    if (size == 0)
        return context_failure("is the context, which is missing: got 0 bytes");
    if (size > MAX_STRUCT_SIZE)
        return context_failure("has %zu bytes, and omk_bytes may have %d; give it as an array", size,
                               MAX_STRUCT_SIZE);
    if (use->write.file && size > MAX_COPIED_CONTEXT)
        return context_failure(
            "may be written at %s:%d, so with over %d bytes it needs to be an array, got %zu "
            "as omk_bytes",
            use->write.file, use->write.line, MAX_COPIED_CONTEXT, size);
    *context = use->spelling && size == use->size ? (struct context_form){.kind = CONTEXT_STRUCT}
                                                  : (struct context_form){CONTEXT_WORDS, .size = size};
    return check_size(self, real, size);
}

static omk_status form_of_array(const struct qfunction *self, const omk_device *device, const omk_arg *arg,
                                struct context_form *context)
{
    const struct context_use *use = &self->facts[device->real == OMK_F32].context;
    const omk_array *array = array_current(argument_pointer(arg));
    const size_t offset = (size_t)(array->layout.offset * array_element_size(array));
    if (use->alignment > 0 && offset % use->alignment != 0)
        return context_failure("needs to start at a multiple of %zu bytes, got a view at %zu", use->alignment,
                               offset);
    if (use->update.file && !runs_on_host(&device->info.target))
        return failure(OMK_UNAVAILABLE,
                       "%s:%d: each point writes a part of the context that it also reads, and %s runs its "
                       "points at once; use a CPU back end, or an output with omk_combine",
                       use->update.file, use->update.line, device->named->name);
    *context = (struct context_form){CONTEXT_ARRAY, array->type, array_size(array)};
    return check_size(self, device->real, context->size);
}

static omk_status form_of_context(const struct qfunction *self, const omk_device *device, const omk_arg *arg,
                                  struct context_form *context)
{
    return arg->kind == ARGUMENT_BYTES   ? form_of_bytes(self, device->real, arg, context)
           : arg->kind == ARGUMENT_ARRAY ? form_of_array(self, device, arg, context)
                                         : context_failure("is the context, and needs omk_bytes or an array");
}

omk_status qfunction_instantiate(const omk_queue *queue, omk_kernel *kernel, size_t count,
                                 const omk_arg *args, size_t missing, struct instance *instance)
{
    const struct qfunction *self = kernel->qfunction;
    struct context_form context = {.kind = CONTEXT_NONE};
    bool has_context = false;
    omk_status status = check_count(self, count, args, missing, &has_context);
    if (status == OMK_OK && has_context)
        status = form_of_context(self, queue->device, args, &context);
    if (status != OMK_OK)
        return status;
    instance->kernel = find_kernel(kernel, context);
    if (!instance->kernel)
        return error_draft_status();

    instance->count = 0;
    if (self->facts->can_fail)
        instance->args[instance->count++] = argument_failure_flag(self->failure_text.data);
    if (is_guarded(self->facts, context))
        instance->args[instance->count++] = argument_failure_flag(self->guard_text.data);
    for (size_t i = context.kind == CONTEXT_IGNORED; i < count; i++)
        instance->args[instance->count++] = args[i];
    return OMK_OK;
}
