/* Where the outputs of a call go: to the files that -o names, or else to the terminal. */
#ifndef CLI_DELIVERY_H
#define CLI_DELIVERY_H

#include <stdio.h>

#include "call.h"
#include "destination.h"

/* Start from {0}. */
struct delivery {
    int count;
    const struct argument *arguments[OMK_MAX_ARGUMENTS];
    struct destination destinations[OMK_MAX_ARGUMENTS];
};

/* Plans to save an output, once. Fails if the path cannot be written, or is an input's or another output's.
 */
bool delivery_add(struct delivery *delivery, const struct call *call, const struct argument *output,
                  const char *path);

/* `values` is the output as text. */
typedef void output_printer(FILE *stream, const struct argument *output, const char *values);
/* Prints the outputs that are not to be saved, and then saves the others. */
bool delivery_finish(struct delivery *delivery, const struct call *call, output_printer *print);
void delivery_free(struct delivery *delivery);

#endif
