/* Help on the options of everything that has some. */
#include <string.h>

#include "array/result.h"
#include "base/error.h"
#include "bundle/compile.h"
#include "graph/graph.h"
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
    {"module", module_options, NULL},
};

static omk_status find_options(const char *subject, struct options *options)
{
    for (size_t i = 0; subject && i < COUNT_OF(subjects); i++)
        if (strcmp(subject, subjects[i].name) == 0) {
            *options = (struct options){.tables = {subjects[i].table, subjects[i].more}};
            return OMK_OK;
        }
    const omk_backend *backend = backend_find(subject);
    if (!backend)
        return failure(
            OMK_INVALID,
            "needs array, like, kernel, module, explain, operator, graph, describe, bundle, compile, extract " "or a back end: %s",
            error_draft());
    *options = device_options(backend);
    return OMK_OK;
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
