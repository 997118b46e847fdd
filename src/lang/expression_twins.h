/* When the code for one typing of an expression gives NumPy's result for another's inputs too. */
#ifndef LANG_EXPRESSION_TWINS_H
#define LANG_EXPRESSION_TWINS_H

#include "lang/expression_types.h"

enum widening { WIDEN_AS_USED, WIDEN_TO_FLOAT64 };

/* Changes the kinds of its arrays to others that are worth trying. */
void typing_widen(const struct typing *typing, enum widening widening, uint8_t *kinds);

/* Whether `twin` gives the same values and types as `own`, once own's arrays are converted as C does. */
bool typing_stands_for(const struct typing *twin, const struct typing *own);

#endif
