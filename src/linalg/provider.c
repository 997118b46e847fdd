/* The user's own providers of matrix products. A device's list only grows, and at its end, so a reader needs
 * no lock. */
#include <stdatomic.h>

#include "base/error.h"
#include "base/object.h"
#include "linalg/matmul_product.h"

struct matmul_provider {
    struct matmul_provider *_Atomic next;
    omk_matmul_provider *function;
    void *user;
    void (*release)(void *user);
};

static void destroy_provider(void *object)
{
    struct matmul_provider *provider = object;
    omk_release(provider->next);
    if (provider->release)
        provider->release(provider->user);
}

omk_status omk_add_matmul_provider(omk_device *device, omk_matmul_provider *provider, void *user,
                                   void (*release)(void *user))
{
    if (!device)
        return report_null(__func__);
    if (!provider)
        return report(__func__, failure(OMK_INVALID, "needs a function, got NULL"));
    struct matmul_provider *added = object_new(sizeof *added, destroy_provider), *found = NULL;
    if (!added)
        return report(__func__, error_draft_status());
    *added = (struct matmul_provider){.function = provider, .user = user, .release = release};
    for (struct matmul_provider *_Atomic *link = &device->providers;
         !atomic_compare_exchange_strong(link, &found, added); found = NULL)
        link = &found->next;
    return OMK_OK;
}

static omk_status publish(omk_queue *queue, const struct matrices *matrices, omk_matrices *published)
{
    const omk_backend *backend = queue->device->backend;
    const struct allocation *allocation = &matrices->array->storage->allocation;
    const size_t offset = (size_t)(matrices->offset * array_element_size(matrices->array));
    void *start = allocation->address;
    if (backend->native_memory && backend->native_memory(queue->state, allocation, &start) != OMK_OK)
        return error_draft_status();
    *published = (omk_matrices){.data = allocation->native ? start : (char *)start + offset,
                                .offset = allocation->native ? offset : 0,
                                .row_stride = matrices->row_stride,
                                .column_stride = matrices->column_stride,
                                .batch_stride = matrices->batch_stride};
    return OMK_OK;
}

static omk_status describe(omk_queue *queue, const struct product *product, omk_product *described)
{
    const omk_backend *backend = queue->device->backend;
    const omk_native_queue native =
        backend->native_queue ? backend->native_queue(queue->state) : (omk_native_queue){0};
    *described = (omk_product){.type = product->type,
                               .count = product->count,
                               .rows = product->rows,
                               .columns = product->columns,
                               .depth = product->depth,
                               .alpha = product->alpha,
                               .beta = product->beta,
                               .native_queue = native.queue,
                               .native_context = native.context};
    omk_status status = backend->native_queue ? OMK_OK : queue_finish(queue);
    omk_matrices *const places[OPERANDS] = {&described->a, &described->b, &described->out};
    for (int i = 0; i < OPERANDS && status == OMK_OK; i++)
        status = publish(queue, &product->operands[i], places[i]);
    return status;
}

/* The error handler hears of a provider's failure once, from the call that it fails. */
static omk_status offer(const struct matmul_provider *provider, omk_queue *queue, const omk_product *product)
{
    const uint64_t errors = error_count();
    omk_enter();
    const omk_status status = provider->function(queue, product, provider->user);
    omk_leave(NULL, OMK_OK);
    if (status == OMK_OK || status == OMK_UNAVAILABLE)
        return status;
    return error_count() != errors ? failure(status, "a provider failed: %s", omk_last_error())
                                   : failure(status, "a provider failed with status %d", (int)status);
}

omk_status providers_multiply(omk_queue *queue, const struct product *product)
{
    omk_status status = OMK_UNAVAILABLE;
    for (const struct matmul_provider *provider = queue->device->providers;
         provider && status == OMK_UNAVAILABLE; provider = provider->next) {
        /* One that declines may have finished the queue, which takes back what the device was lent. */
        omk_product described;
        status = describe(queue, product, &described);
        if (status == OMK_OK)
            status = offer(provider, queue, &described);
    }
    return status;
}
