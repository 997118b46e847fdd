/* The face of libcublas. It needs no header, since those come only with a library of half a gigabyte. */
#include "blas.h"

enum { STATUS_SUCCESS = 0, STATUS_INVALID_VALUE = 7, STATUS_EXECUTION_FAILED = 13 };

static enum form form_of(int operation)
{
    return operation == 0 ? PLAIN : operation == 1 ? TRANSPOSED : UNKNOWN_FORM;
}

static int status_of(enum outcome outcome)
{
    return outcome == SUCCESS     ? STATUS_SUCCESS
           : outcome == BAD_VALUE ? STATUS_INVALID_VALUE
                                  : STATUS_EXECUTION_FAILED;
}

EXPORT const char *cublasGetStatusName(int status);
const char *cublasGetStatusName(int status)
{
    return status == STATUS_INVALID_VALUE ? "CUBLAS_STATUS_INVALID_VALUE" : "CUBLAS_STATUS_EXECUTION_FAILED";
}

DEFINE_BLAS(cublasCreate_v2, cublasDestroy_v2, cublasSetStream_v2, cublasSetMathMode, cublasSgemm_v2,
            cublasDgemm_v2, cublasSgemmStridedBatched, cublasDgemmStridedBatched)
