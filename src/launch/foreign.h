/* Kernels whose code comes from another compiler. Their source is an empty function with the described
 * parameters, so they are bound, planned and recorded as any others are. Failures are drafted. */
#ifndef LAUNCH_FOREIGN_H
#define LAUNCH_FOREIGN_H

#include "launch/launch.h"

extern const struct option module_options[];

void foreign_free(struct foreign *foreign);

/* What a bound call must also meet. */
omk_status foreign_check(const struct call *call);
/* In place of loop_words: the words of a struct foreign_code. */
void foreign_words(const struct call *call, struct words *words);
/* Its one program on the call's device, which is loaded if need be. */
omk_status foreign_program(const struct call *call, void **program);
omk_status foreign_describe(const struct call *call, struct text *text);

#endif
