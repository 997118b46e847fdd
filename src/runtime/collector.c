#include "runtime/collector.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/bundle.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct collected *)a)->entry.name.data,
                  ((const struct collected *)b)->entry.name.data);
}

static void free_collected(void *item)
{
    container_entry_free(&((struct collected *)item)->entry);
    free(item);
}

/* Gives the one that stands, or NULL. Hold the lock. */
static struct collected *insert(struct collector *collector, struct collected *item)
{
    struct collected **items = realloc(collector->items, (collector->count + 1) * sizeof(struct collected *));
    if (!items)
        return NULL;
    collector->items = items;
    struct collected *const *place = tsearch(item, &collector->by_name, compare_names);
    if (place && *place == item)
        items[collector->count++] = item;
    return place ? *place : NULL;
}

static omk_status add(struct collector *collector, struct collected model, const char *name,
                      const char *label, struct bytes content)
{
    struct collected *item = malloc(sizeof *item), *standing = NULL;
    if (!item)
        return out_of_memory();
    *item = model;
    text_add(&item->entry.name, name);
    text_add(&item->entry.label, label);
    text_append(&item->entry.content, content.data, content.size);
    pthread_mutex_lock(&collector->lock);
    if (!item->entry.name.failed && !item->entry.label.failed && !item->entry.content.failed)
        standing = insert(collector, item);
    /* The least label stands, so that the order of threads does not reach the file. */
    if (standing && strcmp(label, text_string(&standing->entry.label)) < 0) {
        const struct container_entry earlier = standing->entry;
        standing->entry = item->entry;
        item->entry = earlier;
    }
    if (standing)
        standing->is_optional &= model.is_optional;
    pthread_mutex_unlock(&collector->lock);
    if (standing != item)
        free_collected(item);
    return standing ? OMK_OK : out_of_memory();
}

omk_status collector_add(struct collector *collector, const char *name, const char *label,
                         struct bytes content)
{
    return add(collector, (struct collected){0}, name, label, content);
}

omk_status program_collect(omk_device *device, const char *name, const char *label,
                           const struct compilation *compilation)
{
    struct text whole = {0};
    text_printf(&whole, CODE_ENTRY, device->info.target.name, name);
    const struct collected model = {
        .device = device, .math = compilation->math, .is_optional = device->collector->takes_optional};
    omk_status status = text_status(&whole);
    if (status == OMK_OK)
        status = add(device->collector, model, whole.data, label, bytes_of_string(compilation->source));
    text_free(&whole);
    return status;
}

const struct container_entry *collector_find(struct collector *collector, const char *name)
{
    pthread_mutex_lock(&collector->lock);
    struct collected *const *place =
        tfind(&(struct collected){.entry.name.data = (char *)name}, &collector->by_name, compare_names);
    const struct container_entry *entry = place ? &(*place)->entry : NULL;
    pthread_mutex_unlock(&collector->lock);
    return entry;
}

void collector_free(struct collector *collector)
{
    tdestroy(collector->by_name, free_collected);
    free(collector->items);
    pthread_mutex_destroy(&collector->lock);
}
