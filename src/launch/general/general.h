/* Work for which there is no specialised program, and none can be compiled. It runs on the general programs
 * (codegen/general.h). All of these draft their failures, and OMK_UNAVAILABLE means that those are missing
 * too.
 */
#ifndef LAUNCH_GENERAL_GENERAL_H
#define LAUNCH_GENERAL_GENERAL_H

#include "launch/launch.h"

/* ---- program.c. Its kernels have no instances. ---- */

/* Whether the search for a specialised program, which ended so, leaves the work to the general ones. */
bool general_takes_over(const omk_device *device, omk_status status);
/* Loads all that a launch of the kernel may need. */
omk_status general_load(omk_device *device, omk_kernel *kernel);
omk_status general_load_built_ins(omk_device *device);

/* These give programs to the device's collector. */
omk_status general_collect(omk_device *device, omk_kernel *kernel);
omk_status general_collect_built_ins(omk_device *device);

/* ---- The work ---- */

/* launch.c: in place of the call's loop. It does all the work of the combines, which have no temporaries.
 * The queue is not recording. */
omk_status general_launch(const struct call *call);

/* scan.c: submits the cumulative sums of an array, worked out as `type` in chunks of that length. The two
 * have one shape, are not empty, and coincide if they overlap. */
omk_status general_scan(omk_queue *queue, omk_array *in, int axis, omk_type type, int64_t chunk,
                        omk_array *out);

/* multiply.c: a kernel's matrix, as it lies on some devices. */
void general_tables_free(struct general_tables *tables);

#endif
