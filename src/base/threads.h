/* Threads for work that mostly waits for compilers. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include "base/common.h"

/* Calls `work` on this thread, and on one more for each other processor that the process may use, but on no
 * more than `most` in all. It returns when all have. */
void run_on_processors(int most, void *(*work)(void *context), void *context);

#endif
