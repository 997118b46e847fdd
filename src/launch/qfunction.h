/* A QFunction runs as an ordinary kernel, its instance, of which it has one for each form of its context. All
 * of these draft their failures. */
#ifndef LAUNCH_QFUNCTION_H
#define LAUNCH_QFUNCTION_H

#include "codegen/qfunction.h"
#include "launch/instance.h"

/* The request and the options are as for kernel_with_source. The sizes have been checked. */
omk_kernel *qfunction_kernel_new(const struct source_request *request, const char *function,
                                 const struct field_sizes *fields, const char *options);
const struct field_sizes *qfunction_fields(const struct qfunction *self);

/* The instance for a context of the type that the function takes it for, or for none if it uses none. It is
 * borrowed. Where the type is not known it stands for the others, and is not meant to run. */
omk_kernel *qfunction_usual_instance(const struct qfunction *self);
/* As the user sees it, without the failure flags. */
const struct signature *qfunction_signature(const struct qfunction *self, omk_type real);
omk_status qfunction_parse_context(const struct qfunction *self, omk_type real, const char *initializer,
                                   void *bytes);
/* See instantiate. */
omk_status qfunction_instantiate(const omk_queue *queue, omk_kernel *kernel, size_t count,
                                 const omk_arg *args, size_t missing, struct instance *instance);
/* See instance_twin. */
omk_kernel *qfunction_twin(const omk_kernel *instance, const struct target *target);
/* With the usual instance, their general variants serve other contexts too: any array, and none. They are
 * borrowed, and NULL where they are not needed. */
enum { SPARE_INSTANCES = 2 };
omk_status qfunction_spare_instances(const omk_kernel *kernel, const struct target *target,
                                     omk_kernel *spares[SPARE_INSTANCES]);
/* A new instance for another library to launch: its context is any memory, and its return value is dropped.
 */
omk_kernel *qfunction_new_bare_instance(const omk_kernel *owner);
void qfunction_free(struct qfunction *self);

#endif
