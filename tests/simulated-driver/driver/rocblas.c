/* The face of librocblas, whose headers Debian 12 lacks. */
#include "blas.h"

enum { STATUS_SUCCESS = 0, STATUS_INTERNAL_ERROR = 6, STATUS_INVALID_VALUE = 11 };

static enum form form_of(int operation)
{
    return operation == 111 ? PLAIN : operation == 112 ? TRANSPOSED : UNKNOWN_FORM;
}

static int status_of(enum outcome outcome)
{
    return outcome == SUCCESS     ? STATUS_SUCCESS
           : outcome == BAD_VALUE ? STATUS_INVALID_VALUE
                                  : STATUS_INTERNAL_ERROR;
}

EXPORT const char *rocblas_status_to_string(int status);
const char *rocblas_status_to_string(int status)
{
    return status == STATUS_INVALID_VALUE ? "rocblas_status_invalid_value" : "rocblas_status_internal_error";
}

DEFINE_BLAS(rocblas_create_handle, rocblas_destroy_handle, rocblas_set_stream, rocblas_set_atomics_mode,
            rocblas_sgemm, rocblas_dgemm, rocblas_sgemm_strided_batched, rocblas_dgemm_strided_batched)
