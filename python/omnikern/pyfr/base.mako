## PyFR's kernels inherit this template, and expect these names.
<%namespace module='pyfr.backends.base.makoutil' name='pyfr'/>
#include <math.h>
#include <omnikern/kernel.h>
#include <stdint.h>

typedef omk_real_t fpdtype_t;
typedef ${pyfr.npdtype_to_ctype(ixdtype)} ixdtype_t;

#define min(x, y) ((x) < (y) ? (x) : (y))
#define max(x, y) ((x) > (y) ? (x) : (y))

${next.body()}
