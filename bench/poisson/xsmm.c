#include "xsmm.h"

#include <stdint.h>

#include "symbols.h"

/* libxsmm's types. Its matrices are column-major, and type 0 is double. */
enum { TRANSPOSES_A = 1, TRANSPOSES_B = 2, OVERWRITES = 4 };
struct shape {
    int m, n, k, a_pitch, b_pitch, c_pitch, types[4];
};
struct operands {
    const void *state[4], *a[6], *b[6];
    void *c[6];
};
typedef void product_function(const struct operands *operands);

static product_function *(*dispatch)(struct shape shape, unsigned flags, unsigned prefetch);

void xsmm_open(const char *path)
{
    *(void **)&dispatch = find_symbol(open_peer(path), "libxsmm_dispatch_gemm");
}

/* A small table spares most calls libxsmm's own look-up. The sizes and flags decide the pitches. */
static product_function *find_product(struct shape shape, unsigned flags)
{
    enum { PLACES = 1021 };
    static struct {
        uint64_t key;
        product_function *product;
    } known[PLACES];
    const uint64_t key = (uint64_t)shape.m << 40 | (uint64_t)shape.n << 20 | (uint64_t)shape.k << 4 | flags;
    const uint64_t at = key % PLACES;
    if (known[at].key != key && !(known[at].product = dispatch(shape, flags, 0)))
        errx(EXIT_FAILURE, "libxsmm has no product of %d x %d x %d", shape.m, shape.n, shape.k);
    known[at].key = key;
    return known[at].product;
}

int xsmm_contract(void *unused, int a_count, int b_count, int c_count, int j_count, const double *matrix,
                  int transposes, int adds, const double *in, double *out)
{
    (void)unused;
    if (!dispatch)
        errx(EXIT_FAILURE, "a back end with +libxsmm needs --libxsmm");
    const unsigned flags = adds ? 0 : OVERWRITES;
    const int pitch = transposes ? j_count : b_count;
    if (c_count == 1) {
        const struct shape shape = {j_count, a_count, b_count, pitch, b_count, j_count, {0}};
        find_product(shape, flags | (transposes ? 0 : TRANSPOSES_A))(
            &(struct operands){.a = {matrix}, .b = {in}, .c = {out}});
        return 0;
    }
    const struct shape shape = {c_count, j_count, b_count, c_count, pitch, c_count, {0}};
    product_function *product = find_product(shape, flags | (transposes ? TRANSPOSES_B : 0));
    struct operands operands = {.b = {matrix}};
    for (int64_t a = 0; a < a_count; a++) {
        operands.a[0] = in + a * b_count * c_count;
        operands.c[0] = out + a * j_count * c_count;
        product(&operands);
    }
    return 0;
}
