/* The checking dialect. It is compiled without optimisation and with -fsanitize=kernel-address, which makes
 * the compiler call a function before each access to memory and brings no library: those functions are here.
 */

#ifdef __clang__
#define OMK_KEPT __attribute__((__used__))
#else
#define OMK_KEPT __attribute__((__used__, __externally_visible__))
#endif
#define OMK_UNWATCHED __attribute__((__no_sanitize__("kernel-address")))
#define OMK_EXPORTED OMK_KEPT __attribute__((__visibility__("default")))
/* A host that was built with AddressSanitizer has functions of the same names. */
#define OMK_CALLBACK OMK_KEPT OMK_UNWATCHED __attribute__((__visibility__("hidden")))
#undef OMK_ENTRY
#define OMK_ENTRY OMK_EXPORTED OMK_UNWATCHED

static struct omk_watcher *omk_watcher;
/* The linker defines this. */
extern const char omk_image_begin[] __asm__("__ehdr_start") __attribute__((__visibility__("hidden")));

#define OMK_CALLER __builtin_return_address(0)
#define OMK_ACCESS(address, size, kind) omk_watcher->access(omk_watcher, address, size, kind, OMK_CALLER)
#define OMK_ACCESSES(suffix, size, ...)                                                               \
    OMK_CALLBACK void __asan_load##suffix##_noabort(__VA_ARGS__) { OMK_ACCESS(at, size, OMK_READS); } \
    OMK_CALLBACK void __asan_store##suffix##_noabort(__VA_ARGS__) { OMK_ACCESS(at, size, OMK_WRITES); }

OMK_ACCESSES(1, 1, void *at)
OMK_ACCESSES(2, 2, void *at)
OMK_ACCESSES(4, 4, void *at)
OMK_ACCESSES(8, 8, void *at)
OMK_ACCESSES(16, 16, void *at)
OMK_ACCESSES(N, size, void *at, long size)
OMK_CALLBACK void __asan_handle_no_return(void) {}

/* The C library's own would go unseen. Compilers also call these to copy a struct. */
OMK_CALLBACK void *memmove(void *to, const void *from, size_t size)
{
    OMK_ACCESS(from, size, OMK_READS);
    OMK_ACCESS(to, size, OMK_WRITES);
    for (size_t done = 0; done < size; done++) {
        const size_t at = (uintptr_t)to < (uintptr_t)from ? done : size - 1 - done;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

OMK_CALLBACK void *memset(void *to, int byte, size_t size)
{
    OMK_ACCESS(to, size, OMK_WRITES);
    for (size_t at = 0; at < size; at++)
        ((volatile char *)to)[at] = (char)byte;
    return to;
}

#define OMK_OTHER_NAME(name) OMK_KEPT __attribute__((__visibility__("hidden"), __alias__(#name)))
OMK_OTHER_NAME(memmove) void *memcpy(void *to, const void *from, size_t size);
OMK_OTHER_NAME(memmove) void *__asan_memcpy(void *to, const void *from, size_t size);
OMK_OTHER_NAME(memmove) void *__asan_memmove(void *to, const void *from, size_t size);
OMK_OTHER_NAME(memset) void *__asan_memset(void *to, int byte, size_t size);

/* For omnikern/atomic.h: an atomic is one access, of its own kind. */
#define OMK_ATOMIC_FUNCTION OMK_UNWATCHED static __inline__
#define OMK_IS_OWN(p) (OMK_ACCESS(p, sizeof *(p), OMK_UPDATES), 0)

/* Nothing is inlined, so each function needs a definition of its own. */
#define inline
