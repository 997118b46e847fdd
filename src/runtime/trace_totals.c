/* Each kernel's calls, time and bytes on each device, and the summary that shows them. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/object.h"
#include "runtime/trace_parts.h"

/* Further names share one row, so the memory is bounded. */
enum { MAX_ROWS = 1024 };
static const char further_names[] = "(others)";

struct total {
    int64_t calls, duration, bytes;
};

struct row {
    struct total totals[LEDGER_COUNT];
    char name[];
};

/* Devices that differ in nothing that a title shows share an account, and it outlives them. */
struct account {
    struct account *next;
    char title[200];
    omk_device *device; /* the latest that did work, until it is closed; not retained */
    bool is_measured;
    struct bandwidth bandwidth;
    int row_count;
    struct row *slots[2 * MAX_ROWS]; /* a hash table */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct account *accounts;
static uint64_t latest_profile;

/* ---- Counting ---- */

/* NULL without memory, as for a row. */
static struct account *account_of(const omk_device *device)
{
    struct account **link = &accounts;
    for (struct account *account = accounts; account; account = account->next)
        if (account->device == device)
            return account;
    const struct device_info *info = &device->info;
    char title[sizeof accounts->title];
    const int length =
        snprintf(title, sizeof title, "%s:%d, %s", device->named->name, info->ordinal, info->name);
    if (device->backend->host && info->threads > 1)
        snprintf(title + length, sizeof title - (size_t)length, ", %d threads", info->threads);
    while (*link && strcmp((*link)->title, title) != 0)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        memcpy((*link)->title, title, sizeof title);
    if (*link)
        (*link)->device = (omk_device *)device;
    return *link;
}

static struct row **slot_of(struct account *account, const char *name)
{
    size_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    for (;; hash++) {
        struct row **slot = &account->slots[hash % COUNT_OF(account->slots)];
        if (!*slot || strcmp((*slot)->name, name) == 0)
            return slot;
    }
}

static struct row *row_of(struct account *account, const char *name)
{
    struct row **slot = slot_of(account, name);
    if (!*slot && account->row_count >= MAX_ROWS)
        slot = slot_of(account, name = further_names);
    if (!*slot && (*slot = calloc(1, sizeof **slot + strlen(name) + 1))) {
        memcpy((*slot)->name, name, strlen(name));
        account->row_count++;
    }
    return *slot;
}

static void add_call(struct total *total, const struct sample *sample)
{
    *total =
        (struct total){total->calls + 1, total->duration + sample->duration, total->bytes + sample->bytes};
}

void totals_add(const omk_device *device, const struct sample *sample)
{
    pthread_mutex_lock(&lock);
    struct account *account = account_of(device);
    struct row *row = account ? row_of(account, sample->name) : NULL;
    if (row)
        add_call(&row->totals[LEDGER_PROCESS], sample);
    if (row && sample->profile != 0 && sample->profile == latest_profile)
        add_call(&row->totals[LEDGER_PROFILE], sample);
    pthread_mutex_unlock(&lock);
}

static void clear(enum ledger ledger)
{
    for (struct account *account = accounts; account; account = account->next)
        for (size_t i = 0; i < COUNT_OF(account->slots); i++)
            if (account->slots[i])
                account->slots[i]->totals[ledger] = (struct total){0};
}

uint64_t totals_start_profile(void)
{
    pthread_mutex_lock(&lock);
    clear(LEDGER_PROFILE);
    const uint64_t profile = ++latest_profile;
    pthread_mutex_unlock(&lock);
    return profile;
}

void totals_fork(enum fork_step step)
{
    if (step == IN_CHILD) {
        clear(LEDGER_PROCESS);
        clear(LEDGER_PROFILE);
        for (struct account *account = accounts; account; account = account->next)
            account->device = NULL;
    }
    (step == BEFORE_FORK ? pthread_mutex_lock : pthread_mutex_unlock)(&lock);
}

/* ---- Bandwidth ---- */

/* The lock is held before and after, but not meanwhile, so other devices go on working. */
static void measure(struct account *account, omk_device *device)
{
    pthread_mutex_unlock(&lock);
    const struct bandwidth bandwidth = bandwidth_measure(device);
    pthread_mutex_lock(&lock);
    account->bandwidth = bandwidth;
    account->is_measured = true;
}

void totals_close_device(omk_device *device)
{
    pthread_mutex_lock(&lock);
    for (struct account *account = accounts; account; account = account->next) {
        if (account->device != device)
            continue;
        account->device = NULL;
        if (!account->is_measured)
            measure(account, device);
    }
    pthread_mutex_unlock(&lock);
}

static void measure_if_open(struct account *account)
{
    omk_device *device = account->device;
    if (account->is_measured || !device || !object_retain_if_alive(device))
        return;
    measure(account, device);
    pthread_mutex_unlock(&lock);
    omk_release(device);
    pthread_mutex_lock(&lock);
}

/* ---- The summary ---- */

struct line {
    struct total total;
    const char *name;
};

static int compare_lines(const void *first, const void *second)
{
    const struct line *a = first, *b = second;
    if (a->total.duration != b->total.duration)
        return a->total.duration < b->total.duration ? 1 : -1;
    return strcmp(a->name, b->name);
}

/* printf would follow the host's locale. */
static struct number_text fixed_text(double value, int decimals, const char *unit)
{
    const int64_t scale = llround(pow(10, decimals)), scaled = llround(value * (double)scale);
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%" PRId64 ".%0*d%s", scaled / scale, decimals,
             (int)(scaled % scale), unit);
    return number;
}

#define COLUMNS "%9s %11s %11s %11s %8s %9s  %s\n"

static void print_line(const struct line *line, double bandwidth, struct text *out)
{
    const struct total *total = &line->total;
    const bool has_rate = total->bytes > 0 && total->duration > 0;
    const double time = (double)total->duration, rate = has_rate ? 1e9 * (double)total->bytes / time : 0;
    struct number_text calls;
    snprintf(calls.text, sizeof calls.text, "%" PRId64, total->calls);
    text_printf(out, COLUMNS, calls.text, fixed_text(time / 1e6, 3, "").text,
                fixed_text(time / 1e3 / (double)total->calls, 1, "").text,
                total->bytes > 0 ? number_size_text((uint64_t)total->bytes).text : "-",
                has_rate ? fixed_text(rate / 1e9, 1, "").text : "-",
                has_rate && bandwidth > 0 ? fixed_text(100 * rate / bandwidth, 1, "%").text : "-",
                line->name);
}

static void print_heading(const struct account *account, struct text *out)
{
    const struct bandwidth *bandwidth = &account->bandwidth;
    text_printf(out, "%s\n", account->title);
    if (bandwidth->bytes_per_second > 0)
        text_printf(out,
                    "Its bandwidth is %s GB/s read and written, measured for this summary by copying %s.\n",
                    fixed_text(bandwidth->bytes_per_second / 1e9, 1, "").text,
                    number_size_text(bandwidth->size).text);
    else
        text_add(out, "Its bandwidth could not be measured.\n");
    text_printf(out, COLUMNS, "calls", "total ms", "each us", "bytes", "GB/s", "bandwidth", "kernel");
}

static size_t list_lines(const struct account *account, enum ledger ledger, struct line *lines)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(account->slots); i++) {
        const struct row *row = account->slots[i];
        if (row && row->totals[ledger].calls > 0)
            lines[count++] = (struct line){row->totals[ledger], row->name};
    }
    qsort(lines, count, sizeof *lines, compare_lines);
    return count;
}

void totals_print(enum ledger ledger, struct text *out)
{
    struct line *lines = malloc((MAX_ROWS + 1) * sizeof *lines);
    out->failed |= !lines;
    pthread_mutex_lock(&lock);
    for (struct account *account = accounts; lines && account; account = account->next) {
        const size_t count = list_lines(account, ledger, lines);
        if (count == 0)
            continue;
        measure_if_open(account);
        text_add(out, out->length > 0 ? "\n" : "");
        print_heading(account, out);
        for (size_t i = 0; i < count; i++)
            print_line(&lines[i], account->bandwidth.bytes_per_second, out);
    }
    pthread_mutex_unlock(&lock);
    text_add(out, out->length > 0 ? "" : "No work was counted.\n");
    free(lines);
}
