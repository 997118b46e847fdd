/* What a QFunction needs of libCEED's headers. Kernels get this text for <ceed.h> and <ceed/types.h>. A
 * program without libCEED can put this folder on its include path, to fill a context or call a QFunction. */
#ifndef OMNIKERN_LIBCEED_CEED_H
#define OMNIKERN_LIBCEED_CEED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef OMNIKERN
#define CEED_RUNNING_JIT_PASS 1
#define CEED_Q_VLA 1
typedef omk_real_t CeedScalar;
#else
#define CEED_Q_VLA Q
typedef double CeedScalar;
#endif

#define CEED_QFUNCTION(name) static inline int name
#define CEED_QFUNCTION_HELPER static inline
#define CEED_QFUNCTION_ATTR
#define CEED_QFUNCTION_HELPER_ATTR
#define CeedPragmaSIMD

typedef int32_t CeedInt;
typedef int8_t CeedInt8;
typedef ptrdiff_t CeedSize;
#define CeedInt_FMT "d"
#define CeedInt8_FMT "d"
#define CeedSize_FMT "td"

typedef enum { CEED_SCALAR_FP32, CEED_SCALAR_FP64 } CeedScalarType;
#define CEED_SCALAR_TYPE (sizeof(CeedScalar) == sizeof(float) ? CEED_SCALAR_FP32 : CEED_SCALAR_FP64)
#define CEED_EPSILON (sizeof(CeedScalar) == sizeof(float) ? (CeedScalar)6e-8F : (CeedScalar)1e-16)

typedef enum {
    CEED_ERROR_UNSUPPORTED = -3,
    CEED_ERROR_BACKEND,
    CEED_ERROR_MAJOR,
    CEED_ERROR_SUCCESS,
    CEED_ERROR_MINOR,
    CEED_ERROR_DIMENSION,
    CEED_ERROR_INCOMPLETE,
    CEED_ERROR_INCOMPATIBLE,
    CEED_ERROR_ACCESS
} CeedErrorType;

typedef enum { CEED_NOTRANSPOSE, CEED_TRANSPOSE } CeedTransposeMode;

static inline CeedInt CeedIntMin(CeedInt first, CeedInt second) { return second < first ? second : first; }
static inline CeedInt CeedIntMax(CeedInt first, CeedInt second) { return second > first ? second : first; }

static inline CeedInt CeedIntPow(CeedInt factor, CeedInt count)
{
    CeedInt product = 1;
    for (CeedInt done = 0; done < count; done++)
        product *= factor;
    return product;
}

#endif
