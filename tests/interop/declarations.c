/* The library's own declarations of DLPack, against its makers' header. */
#include <dlpack/dlpack.h>

#include "interop/dlpack_api.h"

#define SAME_VALUE(name, value, theirs) _Static_assert((value) == (theirs), #name " has another value");
DL_CONSTANTS(SAME_VALUE)
_Static_assert(DL_MINOR_VERSION <= DLPACK_MINOR_VERSION, "there is no such version");

#define SAME_SIZE(ours, theirs) \
    _Static_assert(sizeof(struct ours) == sizeof(theirs), #ours " has another size")
#define SAME_MEMBER(ours, theirs, member)                                       \
    _Static_assert(offsetof(struct ours, member) == offsetof(theirs, member) && \
                       sizeof(__typeof__(((struct ours *)0)->member)) ==        \
                           sizeof(__typeof__(((theirs *)0)->member)),           \
                   #member " has another place or size")

SAME_SIZE(dl_tensor, DLTensor);
SAME_MEMBER(dl_tensor, DLTensor, data);
SAME_MEMBER(dl_tensor, DLTensor, device.device_type);
SAME_MEMBER(dl_tensor, DLTensor, device.device_id);
SAME_MEMBER(dl_tensor, DLTensor, ndim);
SAME_MEMBER(dl_tensor, DLTensor, dtype.code);
SAME_MEMBER(dl_tensor, DLTensor, dtype.bits);
SAME_MEMBER(dl_tensor, DLTensor, dtype.lanes);
SAME_MEMBER(dl_tensor, DLTensor, shape);
SAME_MEMBER(dl_tensor, DLTensor, strides);
SAME_MEMBER(dl_tensor, DLTensor, byte_offset);

SAME_SIZE(dl_legacy, DLManagedTensor);
SAME_MEMBER(dl_legacy, DLManagedTensor, dl_tensor);
SAME_MEMBER(dl_legacy, DLManagedTensor, manager_ctx);
SAME_MEMBER(dl_legacy, DLManagedTensor, deleter);

SAME_SIZE(dl_versioned, DLManagedTensorVersioned);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, version.major);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, version.minor);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, manager_ctx);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, deleter);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, flags);
SAME_MEMBER(dl_versioned, DLManagedTensorVersioned, dl_tensor);
