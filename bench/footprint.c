#include "footprint.h"

#include <omnikern.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number that follows the prefix, or -1 if the text starts otherwise. */
static int64_t number_after(const char *prefix, const char *text)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? strtoll(text + length, NULL, 10) : -1;
}

static void add_allocation(omk_log_level level, const char *message, void *total)
{
    (void)level;
    const int64_t size = number_after("allocating ", message);
    if (size > 0)
        *(size_t *)total += (size_t)size;
}

bool footprint_allocated(const struct contender *contender, size_t *bytes)
{
    *bytes = 0;
    omk_on_log(OMK_LOG_DEBUG, add_allocation, bytes);
    const bool ran = contender->run(contender->state, 1);
    omk_on_log(OMK_LOG_WARNING, NULL, NULL);
    return ran;
}

/* In bytes, or -1. */
static int64_t resident_peak(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    int64_t kibibytes = -1;
    for (char line[256]; status && kibibytes < 0 && fgets(line, sizeof line, status);)
        kibibytes = number_after("VmHWM:", line);
    if (status)
        fclose(status);
    return kibibytes < 0 ? -1 : 1024 * kibibytes;
}

/* Brings the peak down to what is resident now. */
static bool forget_resident_peak(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    const bool written = file && fputs("5", file) >= 0;
    return file && fclose(file) == 0 && written;
}

bool footprint_resident(const struct contender *contender, int64_t *bytes)
{
    const int64_t before = forget_resident_peak() ? resident_peak() : -1;
    const bool ran = contender->run(contender->state, 1);
    const int64_t rise = resident_peak() - before;
    *bytes = before < 0 ? -1 : rise > 0 ? rise : 0;
    return ran;
}
