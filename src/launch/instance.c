#include "launch/instance.h"

#include "base/error.h"

omk_status instantiate(const omk_queue *queue, omk_kernel *kernel, size_t count, const omk_arg *args,
                       size_t missing, struct instance *instance)
{
    (void)queue, (void)kernel, (void)count, (void)args, (void)missing, (void)instance;
    return failure(OMK_UNAVAILABLE, "no kernel is an expression yet");
}
