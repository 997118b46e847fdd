/* Copies into another type, layout or memory kind, and between views and dense buffers. */
#include <inttypes.h>

#include "array/result.h"
#include "base/error.h"
#include "builtin/checks.h"
#include "launch/builtin.h"
#include "launch/launch.h"

/* ---- Conversions ---- */

/* C leaves the cast undefined for NaN and beyond the integer's range, and devices differ there. The range's
 * ends are compared as powers of two, which every real type holds exactly. */
static omk_kernel *saturating_kernel(const struct type_info *to, const struct type_info *from)
{
    const bool is_signed = to->kind == KIND_SIGNED;
    const int bits = 8 * to->size - is_signed;
    return builtin_kernel("convert",
                          "typedef %s whole;\n"
                          "whole convert(%s x)\n"
                          "{\n"
                          "    const whole highest = (whole)(UINT64_MAX >> %d), lowest = (whole)~highest;\n"
                          "    const float limit = 0x1p%df;\n"
                          "    const whole inside = (whole)(x > %s && x < limit ? x : 0);\n"
                          "    return x >= limit ? highest : x <= -limit ? lowest : inside;\n"
                          "}",
                          to->c_name, from->c_name, 64 - bits, bits, is_signed ? "-limit" : "0");
}

static omk_kernel *casting_kernel(const struct type_info *to, const struct type_info *from)
{
    if (from->kind == KIND_FLOAT && to->kind != KIND_BOOL)
        return saturating_kernel(to, from);
    return builtin_kernel("convert", "%s convert(%s x) { return (%s)x; }", to->c_name, from->c_name,
                          to->c_name);
}

static omk_status copy_converted(omk_queue *queue, omk_array *to, omk_array *from)
{
    if (type_converts(from->type, to->type))
        return array_copy(queue, to, from);
    omk_kernel *kernel = casting_kernel(&type_table[to->type], &type_table[from->type]);
    return kernel ? launch(queue, kernel, OMK_ARGS(from, to)) : error_draft_status();
}

static omk_array *convert(omk_queue *queue, omk_array *array, const char *option_text)
{
    struct options options = {.tables = {array_options, like_options}};
    omk_array *result = NULL;
    if (check_use(queue, "the array", array, OMK_READ) == OMK_OK &&
        options_parse(&options, option_text) == OMK_OK && options_set(&options, "init", "none") == OMK_OK)
        result = array_like(array, &options);
    options_free(&options);
    if (!result || copy_converted(queue, result, array) == OMK_OK)
        return result;
    omk_release(result);
    return NULL;
}

omk_array *omk_convert(omk_queue *queue, omk_array *array, const char *options)
{
    return or_null(queue && array, report_object(__func__, convert(queue, array_current(array), options)));
}

/* ---- Packing ---- */

static omk_status check_buffer(const omk_array *buffer, const omk_array *view)
{
    if (array_count(buffer) != array_count(view))
        return failure(OMK_INVALID, "a view of shape %s needs a buffer of %" PRId64 " elements, got shape %s",
                       shape_text(view->layout.rank, view->layout.shape).text, array_count(view),
                       shape_text(buffer->layout.rank, buffer->layout.shape).text);
    if (array_count(buffer) > 0 && !array_is_dense(buffer))
        return failure(OMK_INVALID, "the buffer must be dense, and it is %s", omk_array_layout(buffer));
    return OMK_OK;
}

/* A buffer that has the shape already stays the same handle, so that a repeated launch finds its plan. */
static omk_array *buffer_with_shape(omk_array *buffer, const struct layout *shape)
{
    omk_array model = *buffer;
    model.layout = layout_dense(shape->rank, shape->shape);
    model.layout.offset = buffer->layout.offset;
    return layouts_are_equal(&model.layout, &buffer->layout) ? omk_retain(buffer) : array_from_model(&model);
}

static omk_status exchange(omk_queue *queue, omk_array *buffer, omk_array *view, bool packs)
{
    if (check_use(queue, "the buffer", buffer, packs ? OMK_WRITE : OMK_READ) != OMK_OK ||
        check_use(queue, "the view", view, packs ? OMK_READ : OMK_WRITE) != OMK_OK ||
        check_buffer(buffer, view) != OMK_OK)
        return error_draft_status();
    if (array_count(view) == 0)
        return OMK_OK;
    omk_array *shaped = buffer_with_shape(buffer, &view->layout);
    if (!shaped)
        return error_draft_status();
    const omk_status status = packs ? array_copy(queue, shaped, view) : array_copy(queue, view, shaped);
    omk_release(shaped);
    return status;
}

omk_status omk_pack(omk_queue *queue, omk_array *buffer, omk_array *view)
{
    if (!queue || !buffer || !view)
        return report_null(__func__);
    return report(__func__, exchange(queue, array_current(buffer), array_current(view), true));
}

omk_status omk_unpack(omk_queue *queue, omk_array *view, omk_array *buffer)
{
    if (!queue || !view || !buffer)
        return report_null(__func__);
    return report(__func__, exchange(queue, array_current(buffer), array_current(view), false));
}
