#include "backend/selection.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/number.h"

/* Slurm comes last, since an MPI launcher inside one of its jobs inherits the job's own value. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                             "MPI_LOCALRANKID", "PMI_LOCAL_RANK", "SLURM_LOCALID"};

static omk_status find_local_rank(const struct options *options, int64_t *rank)
{
    *rank = options_number(options, "local-rank");
    if (*rank >= 0)
        return OMK_OK;
    *rank = 0;
    for (size_t i = 0; i < COUNT_OF(rank_variables); i++) {
        const char *value = getenv(rank_variables[i]);
        if (!value || !*value)
            continue;
        if (number_parse_integer(value, rank) && *rank >= 0)
            break;
        return failure(OMK_INVALID, "device-id=local-rank needs a rank in %s, got '%.100s'",
                       rank_variables[i], value);
    }
    return OMK_OK;
}

/* As vendors' tools print one: dashes anywhere, and perhaps "GPU-" in front. */
static bool is_uuid_of(const char *id, const struct candidate *candidate)
{
    char digits[33];
    for (size_t i = 0; i < sizeof candidate->uuid; i++)
        snprintf(digits + 2 * i, 3, "%02x", candidate->uuid[i]);
    if (strncasecmp(id, "GPU-", 4) == 0 || strncasecmp(id, "MIG-", 4) == 0)
        id += 4;
    const char *expected = digits;
    for (; *id; id++)
        if (*id != '-' && tolower((unsigned char)*id) != *expected++)
            return false;
    return candidate->has_uuid && *expected == '\0';
}

/* A whole name wins over a part of another. */
static int find_named(const char *id, int count, const struct candidate *candidates)
{
    for (int i = 0; i < count; i++)
        if (strcasecmp(id, candidates[i].name) == 0 || is_uuid_of(id, &candidates[i]))
            return i;
    for (int i = 0; i < count && *id; i++)
        if (strcasestr(candidates[i].name, id))
            return i;
    return -1;
}

static omk_status no_such_device(const char *id, int count, const struct candidate *candidates)
{
    struct text choices = {0};
    for (int i = 0; i < count; i++)
        text_printf(&choices, "%s%d (%s)", i > 0 ? ", " : "", i, candidates[i].name);
    const omk_status status = failure(OMK_INVALID, "there is no device '%.100s' among the %d here: %s", id,
                                      count, text_string(&choices));
    text_free(&choices);
    return status;
}

omk_status select_device(const struct options *options, int count, const struct candidate *candidates,
                         omk_status (*open)(int ordinal, void *context), void *context)
{
    const char *id = options_text(options, "device-id");
    int64_t ordinal;
    if (strcasecmp(id, "round-robin") == 0) {
        for (int i = 0; i < count; i++)
            if (open(i, context) == OMK_OK)
                return OMK_OK;
        return failure(error_draft_status(), "none of the %d devices opens; the last said: %s", count,
                       error_draft());
    }
    if (strcasecmp(id, "local-rank") == 0) {
        const omk_status status = find_local_rank(options, &ordinal);
        return status == OMK_OK ? open((int)(ordinal % count), context) : status;
    }
    if (strlen(id) == 32 || !number_parse_integer(id, &ordinal))
        ordinal = find_named(id, count, candidates);
    return ordinal >= 0 && ordinal < count ? open((int)ordinal, context)
                                           : no_such_device(id, count, candidates);
}

static omk_status accept_device(int ordinal, void *context)
{
    (void)ordinal;
    (void)context;
    return OMK_OK;
}

omk_status select_only_device(const struct options *options, const char *name)
{
    struct candidate candidate = {.has_uuid = false};
    snprintf(candidate.name, sizeof candidate.name, "%s", name);
    return select_device(options, 1, &candidate, accept_device, NULL);
}
