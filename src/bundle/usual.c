#include "bundle/usual.h"

#include "base/error.h"
#include "bundle/phantom.h"
#include "launch/general/general.h"
#include "launch/instance.h"
#include "launch/qfunction.h"
#include "launch/recipe.h"
#include "launch/special.h"
#include "launch/transfer.h"

/* Copies to and from the host have a program for small arrays, and one for large. */
enum { POINTS = 4096, MANY_POINTS = 1 << 20, OPEN_EXTENT = 1024, FEW_SCALARS = 3 };

/* A launch on stand-ins, which it owns. */
struct stand_ins {
    omk_device *device;
    enum layout_kind layout;
    size_t count;
    omk_arg args[OMK_MAX_ARGUMENTS + 1];
    size_t array_count;
    omk_array *arrays[2 * OMK_MAX_ARGUMENTS];
};

static void free_stand_ins(const struct stand_ins *stand_ins)
{
    for (size_t i = 0; i < stand_ins->array_count; i++)
        omk_release(stand_ins->arrays[i]);
}

static omk_array *array_for(const struct stand_ins *stand_ins, const omk_parameter *parameter, int64_t points)
{
    const bool is_whole = parameter->role == OMK_WHOLE_ARRAY;
    int64_t shape[OMK_MAX_RANK + 1] = {points};
    int rank = !is_whole || parameter->rank == 0;
    for (int axis = 0; axis < parameter->rank; axis++)
        shape[rank++] = parameter->shape[axis] < 0 ? OPEN_EXTENT : parameter->shape[axis];
    if (check_type_and_shape(parameter->type, rank, shape) != OMK_OK)
        return NULL;
    const struct layout layout = choose_layout(is_whole ? LAYOUT_DENSE : stand_ins->layout,
                                               &stand_ins->device->info.target, parameter->type, rank, shape);
    return array_allocate(stand_ins->device, parameter->type, &layout, OMK_DEVICE, false);
}

static omk_status add_array(struct stand_ins *stand_ins, const omk_parameter *parameter)
{
    omk_array *array = stand_ins->arrays[stand_ins->array_count++] = array_for(stand_ins, parameter, POINTS);
    stand_ins->args[stand_ins->count++] = omk_arg_array(array);
    return array ? OMK_OK : error_draft_status();
}

static omk_status add_argument(struct stand_ins *stand_ins, const omk_parameter *parameter, bool is_number)
{
    static unsigned char zeros[MAX_STRUCT_SIZE]; /* never written, so it takes no memory */
    if (parameter->role != OMK_STRUCT && !is_number)
        return add_array(stand_ins, parameter);
    stand_ins->args[stand_ins->count++] = parameter->role == OMK_STRUCT ? omk_bytes(zeros, parameter->size)
                                          : type_table[parameter->type].kind == KIND_FLOAT ? omk_real(2)
                                                                                           : omk_integer(1);
    return OMK_OK;
}

/* Steps through the likely choices of which among some scalars are numbers, with a bit for each: every choice
 * of a few, and else none or all. */
static bool next_choice(uint64_t *choice, int scalars)
{
    const uint64_t all = (UINT64_C(1) << scalars) - 1;
    if (*choice == all)
        return false;
    *choice = scalars <= FEW_SCALARS ? *choice + 1 : all;
    return true;
}

/* ---- Functions ---- */

static bool is_scalar(const struct parameter *parameter)
{
    return parameter->public.role == OMK_PER_POINT && parameter->by_value && !parameter->is_result;
}

static omk_status launch_function(omk_device *device, omk_kernel *kernel, const struct signature *signature,
                                  enum layout_kind layout, uint64_t numbers)
{
    struct stand_ins stand_ins = {.device = device, .layout = layout};
    omk_status status = OMK_OK;
    for (int i = 0, scalar = 0; i < signature->parameter_count && status == OMK_OK; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        if (is_failure_flag(parameter))
            stand_ins.args[stand_ins.count++] = argument_failure_flag("");
        else
            status =
                add_argument(&stand_ins, &parameter->public, is_scalar(parameter) && numbers >> scalar & 1);
        scalar += is_scalar(parameter);
    }
    if (signature->group.rank > 0)
        stand_ins.args[stand_ins.count++] = omk_range(signature->group.rank, signature->group.shape);
    if (status == OMK_OK)
        status = launch(device->default_queue, kernel, stand_ins.count, stand_ins.args);
    free_stand_ins(&stand_ins);
    return status;
}

/* What omk_write and omk_read do for a tiled array. The host's memory is not touched. */
static omk_status transfer(omk_device *device, const omk_parameter *parameter, int64_t points)
{
    static _Alignas(64) char host[64];
    omk_array *array =
        array_for(&(struct stand_ins){.device = device, .layout = LAYOUT_TILED}, parameter, points);
    if (!array)
        return error_draft_status();
    const struct layout dense = layout_dense(array->layout.rank, array->layout.shape);
    omk_status status = OMK_OK;
    if (parameter->access & OMK_READ)
        status = array_transfer(device->default_queue, TO_ARRAY, array, host, &dense);
    if (status == OMK_OK && parameter->access & OMK_WRITE)
        status = array_transfer(device->default_queue, TO_HOST, array, host, &dense);
    omk_release(array);
    return status;
}

static omk_status transfer_all(omk_device *device, const struct signature *signature)
{
    omk_status status = OMK_OK;
    for (int i = 0; i < signature->parameter_count && status == OMK_OK; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        if (parameter->components > 1 && (status = transfer(device, &parameter->public, POINTS)) == OMK_OK)
            status = transfer(device, &parameter->public, MANY_POINTS);
    }
    return status;
}

/* Where points have inputs with components, a scalar is most likely a coefficient. */
static omk_status collect_function(omk_device *device, omk_kernel *kernel)
{
    struct reading *reading;
    omk_status status = kernel_reading(kernel, device->real, &reading);
    if (status != OMK_OK || (status = general_collect(device, kernel)) != OMK_OK)
        return status;
    const struct signature *signature = reading->signature;
    int scalars = 0;
    bool has_components = false;
    for (int i = 0; i < signature->parameter_count; i++) {
        scalars += is_scalar(&signature->parameters[i]);
        has_components |= signature->parameters[i].components > 1 && is_read(&signature->parameters[i]);
    }
    uint64_t numbers = has_components || signature->group.rank > 0 ? (UINT64_C(1) << scalars) - 1 : 0;
    do {
        status = launch_function(device, kernel, signature, LAYOUT_TILED, numbers);
        if (status == OMK_OK)
            status = launch_function(device, kernel, signature, LAYOUT_DENSE, numbers);
    } while (status == OMK_OK && next_choice(&numbers, scalars));
    return status == OMK_OK ? transfer_all(device, signature) : status;
}

/* ---- Expressions ---- */

static omk_status launch_instance(struct stand_ins *stand_ins, const struct instance *instance)
{
    struct reading *reading;
    omk_status status = kernel_reading(instance->kernel, stand_ins->device->real, &reading);
    for (stand_ins->count = 0; stand_ins->count < instance->count; stand_ins->count++)
        stand_ins->args[stand_ins->count] = instance->args[stand_ins->count];
    while (status == OMK_OK && (int)stand_ins->count < reading->signature->parameter_count)
        status = add_array(stand_ins, &reading->signature->parameters[stand_ins->count].public);
    return status == OMK_OK
               ? launch(stand_ins->device->default_queue, instance->kernel, stand_ins->count, stand_ins->args)
               : status;
}

/* Types that the expression or the target refuses are left out. */
static omk_status collect_typing(omk_device *device, omk_kernel *kernel, int inputs, omk_type type,
                                 uint64_t numbers)
{
    const int outputs = expression_kernel_signature(kernel->expression)->parameter_count - inputs;
    struct stand_ins stand_ins = {.device = device};
    struct instance instance;
    omk_status status = OMK_OK;
    for (int i = 0; i < inputs && status == OMK_OK; i++)
        status = add_argument(&stand_ins, &(omk_parameter){.type = type}, numbers >> i & 1);
    if (status == OMK_OK)
        status = instantiate(device->default_queue, kernel, stand_ins.count, stand_ins.args, (size_t)outputs,
                             &instance);
    if (status == OMK_OK) {
        status = general_collect(device, instance.kernel);
        if (status == OMK_OK && type_table[type].kind == KIND_FLOAT)
            status = launch_instance(&stand_ins, &instance);
    } else if (status != OMK_NO_MEMORY) {
        status = OMK_OK;
    }
    free_stand_ins(&stand_ins);
    return status;
}

static omk_status collect_expression(omk_device *device, omk_kernel *kernel)
{
    static const omk_type types[] = {OMK_F64, OMK_F32, OMK_I64, OMK_I32};
    const struct signature *signature = expression_kernel_signature(kernel->expression);
    int inputs = 0;
    while (is_read(&signature->parameters[inputs]))
        inputs++;
    omk_status status = OMK_OK;
    for (size_t t = 0; t < COUNT_OF(types) && status == OMK_OK; t++) {
        uint64_t numbers = 0;
        do
            status = collect_typing(device, kernel, inputs, types[t], numbers);
        while (status == OMK_OK && next_choice(&numbers, inputs));
    }
    return status;
}

omk_status collect_usual_programs(omk_device *phantom, omk_kernel *kernel)
{
    const bool has_fp64 = phantom->info.target.fp64;
    phantom->collector->bakes_no_struct = true;
    phantom_set_real(phantom, has_fp64 ? OMK_F64 : OMK_F32);
    if (kernel->expression)
        return collect_expression(phantom, kernel);
    kernel = kernel->qfunction ? qfunction_usual_instance(kernel->qfunction)
                               : kernel_for_target(kernel, &phantom->info.target);
    const omk_status status = collect_function(phantom, kernel);
    if (status != OMK_OK || !has_fp64 || !kernel_uses_real(kernel))
        return status;
    phantom_set_real(phantom, OMK_F32);
    return collect_function(phantom, kernel);
}
