/* Help on the options of everything that has some. */
#include <string.h>

#include "array/result.h"
#include "base/error.h"
#include "bundle/compile.h"
#include "graph/graph.h"
#include "launch/ceed_ptx.h"
#include "launch/foreign.h"
#include "linalg/operator.h"
#include "runtime/bundle.h"

static const struct {
    const char *name;
    const struct option *table, *more;
} subjects[] = {
    {"array", array_options, NULL},       {"like", array_options, like_options},
    {"kernel", kernel_options, NULL},     {"explain", explain_options, NULL},
    {"operator", operator_options, NULL}, {"graph", graph_options, NULL},
    {"describe", describe_options, NULL}, {"bundle", bundle_options, NULL},
    {"compile", compile_options, NULL},   {"extract", extract_options, NULL},
    {"module", module_options, NULL},     {"ceed", ceed_options, NULL},
};

static omk_status find_options(const char *subject, struct options *options)
{
    for (size_t i = 0; subject && i < COUNT_OF(subjects); i++)
        if (strcmp(subject, subjects[i].name) == 0) {
            *options = (struct options){.tables = {subjects[i].table, subjects[i].more}};
            return OMK_OK;
        }
    const omk_backend *backend = backend_find(subject);
    if (backend) {
        *options = device_options(backend);
        return OMK_OK;
    }
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        text_add_item(&known, ", ", subjects[i].name);
    const omk_status status =
        failure(OMK_INVALID, "needs %s or a back end: %s", text_string(&known), error_draft());
    text_free(&known);
    return status;
}

char *omk_options_help(const char *subject)
{
    struct options options = {0};
    struct text help = {0};
    const omk_status status = find_options(subject, &options);
    if (status == OMK_OK)
        options_help(&options, &help);
    return report_object(__func__, text_to_handle(&help, status));
}
