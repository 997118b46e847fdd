/* The options of the calls that make bundles and take them apart. */
#ifndef BUNDLE_COMPILE_H
#define BUNDLE_COMPILE_H

#include "base/options.h"

extern const struct option compile_options[], extract_options[];

#endif
