#include "runtime/failures.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

enum { PAGE_FLAGS = 64 };

struct page {
    struct page *next;
    struct allocation allocation;
    int count;
    char *texts[PAGE_FLAGS];
};

struct failures {
    pthread_mutex_t lock;
    struct page *_Atomic pages; /* the newest first */
};

struct failures *failures_new(void)
{
    struct failures *failures = calloc(1, sizeof *failures);
    if (failures)
        pthread_mutex_init(&failures->lock, NULL);
    else
        (void)out_of_memory();
    return failures;
}

void failures_free(omk_device *device, struct failures *failures)
{
    if (!failures)
        return;
    for (struct page *page = failures->pages, *next; page; page = next) {
        next = page->next;
        device->backend->free(device->state, &page->allocation);
        for (int i = 0; i < page->count; i++)
            free(page->texts[i]);
        free(page);
    }
    pthread_mutex_destroy(&failures->lock);
    free(failures);
}

static omk_status add_page(omk_device *device, struct failures *failures)
{
    struct page *page = calloc(1, sizeof *page);
    if (!page)
        return out_of_memory();
    page->next = failures->pages;
    page->allocation = (struct allocation){.size = PAGE_FLAGS * sizeof(uint32_t), .memory = OMK_DEVICE};
    const omk_status status = device->backend->allocate(device->state, &page->allocation, true);
    if (status == OMK_OK)
        failures->pages = page;
    else
        free(page);
    return status;
}

static omk_status find_flag(omk_device *device, struct failures *failures, const char *text,
                            struct flag *flag)
{
    for (const struct page *page = failures->pages; page; page = page->next)
        for (int i = 0; i < page->count; i++)
            if (strcmp(page->texts[i], text) == 0) {
                *flag = (struct flag){page->allocation.handle, i};
                return OMK_OK;
            }
    const bool has_room = failures->pages && failures->pages->count < PAGE_FLAGS;
    const omk_status status = has_room ? OMK_OK : add_page(device, failures);
    if (status != OMK_OK)
        return status;
    struct page *page = failures->pages;
    page->texts[page->count] = strdup(text);
    if (!page->texts[page->count])
        return out_of_memory();
    *flag = (struct flag){page->allocation.handle, page->count++};
    return OMK_OK;
}

omk_status queue_find_flag(const omk_queue *queue, const char *text, struct flag *flag)
{
    pthread_mutex_lock(&queue->failures->lock);
    const omk_status status = find_flag(queue->device, queue->failures, text, flag);
    pthread_mutex_unlock(&queue->failures->lock);
    return status;
}

static omk_status take_page(const omk_queue *queue, const struct page *page, struct text *message)
{
    const omk_backend *backend = queue->device->backend;
    int32_t codes[PAGE_FLAGS];
    omk_status status = backend->copy(queue->state, (struct place){.host = codes},
                                      (struct place){.allocation = &page->allocation}, sizeof codes);
    for (int i = 0; i < page->count && status == OMK_OK; i++) {
        if (codes[i] == 0)
            continue;
        text_printf(message, "%s%s %d", message->length > 0 ? "; " : "", page->texts[i], codes[i]);
        status =
            backend->copy(queue->state, (struct place){&page->allocation, (size_t)i * sizeof *codes, NULL},
                          (struct place){.host = &(int32_t){0}}, sizeof *codes);
    }
    return status;
}

omk_status queue_take_failures(omk_queue *queue)
{
    struct failures *failures = queue->failures;
    if (!failures || !failures->pages)
        return OMK_OK;
    struct text message = {0};
    omk_status status = OMK_OK;
    pthread_mutex_lock(&failures->lock);
    for (const struct page *page = failures->pages; page && status == OMK_OK; page = page->next)
        status = take_page(queue, page, &message);
    pthread_mutex_unlock(&failures->lock);
    if (status == OMK_OK)
        status = message.length > 0 ? failure(OMK_KERNEL, "%s", message.data) : text_status(&message);
    text_free(&message);
    return status;
}
