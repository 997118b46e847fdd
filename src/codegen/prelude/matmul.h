/* The kernel of matrix products. linalg/matmul_kernel.c defines:
 *
 *   T              the type
 *   ROWS, COLUMNS  the patch of the output that a point works out
 *   SPACING        1 where a point is a thread; on a processor only one point in this many has a patch */

struct strides {
    int64_t first, row, column;
};

struct product {
    int64_t rows, columns, depth;
    T alpha, beta;
    struct strides a, b, out;
};

#define AT(strides, i, j) ((strides).first + (i) * (strides).row + (j) * (strides).column)
#define EACH(i, count) OMK_UNROLLED for (int i = 0; i < (count); i++)
#define STEP(i, first, end, step) OMK_ROLLED for (int64_t i = (first); i < (end); i += (step))

static int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }

/* clang-format off */
#if SPACING == 1

/* The sums stay in registers. A thread's columns lie `across` apart, so neighbouring threads meet
 * neighbouring elements of b and of the output, and share those of a. Past an edge they repeat the last row
 * or column. */
static void multiply_patch(struct product p, int64_t top, int64_t place, int64_t across, OMK_WHOLE const T *a,
                           OMK_WHOLE const T *b, OMK_WHOLE T *out)
{
    int64_t rows[ROWS], columns[COLUMNS];
    T sums[ROWS][COLUMNS] = {{0}};
    EACH(i, ROWS) rows[i] = AT(p.a, lesser(top + i, p.rows - 1), 0);
    EACH(j, COLUMNS) columns[j] = AT(p.b, 0, lesser(place + j * across, p.columns - 1));
    for (int64_t k = 0; k < p.depth; k++) {
        T right[COLUMNS];
        EACH(j, COLUMNS) right[j] = b[columns[j] + k * p.b.row];
        EACH(i, ROWS) {
            const T left = a[rows[i] + k * p.a.column];
            EACH(j, COLUMNS) sums[i][j] += left * right[j];
        }
    }
    EACH(i, ROWS) EACH(j, COLUMNS)
        if (top + i < p.rows && place + j * across < p.columns) {
            const int64_t at = AT(p.out, top + i, place + j * across);
            out[at] = p.beta == 0 ? p.alpha * sums[i][j] : p.alpha * sums[i][j] + p.beta * out[at];
        }
}

#else

/* Goto's method. A slab of a is packed for the second cache and a panel of b for the first, and a block of
 * HEIGHT rows by two vectors stays in registers while they are multiplied. */
#ifndef OMK_VECTOR_BYTES
#define OMK_VECTOR_BYTES 32
#endif
#define LANES ((int)(OMK_VECTOR_BYTES / sizeof(T)))
#define WIDTH (2 * LANES)
#define HEIGHT (OMK_VECTOR_BYTES == 64 ? 12 : 6)
#define DEPTH 128
#define APART __attribute__((__noinline__)) static

typedef T vector __attribute__((__vector_size__(OMK_VECTOR_BYTES)));

union block {
    vector vectors[HEIGHT][2];
    T elements[HEIGHT * WIDTH];
};

union panel {
    vector vectors[DEPTH][2];
    T elements[DEPTH * WIDTH];
};

/* Copies `depth` steps of up to `width` lines side by side, and pads them with zeros. */
#define DEFINE_PACK(name, width)                                                                             \
    APART void name(T *__restrict to, int64_t lines, int64_t depth, OMK_WHOLE const T *__restrict from,      \
                    int64_t across, int64_t along)                                                           \
    {                                                                                                        \
        if (lines < width)                                                                                   \
            STEP(k, 0, depth, 1) STEP(i, 0, width, 1)                                                        \
                to[k * width + i] = i < lines ? from[k * along + i * across] : 0;                            \
        else if (across == 1)                                                                                \
            STEP(k, 0, depth, 1) EACH(i, width) to[k * width + i] = from[k * along + i];                     \
        else                                                                                                 \
            STEP(k, 0, depth, 1) EACH(i, width) to[k * width + i] = from[k * along + i * across];            \
    }
DEFINE_PACK(pack_rows, HEIGHT)
DEFINE_PACK(pack_columns, WIDTH)

APART void multiply_block(const T *slab, const union panel *panel, int64_t depth, union block *block)
{
    vector sums[HEIGHT][2];
    EACH(i, HEIGHT) EACH(j, 2) sums[i][j] = slab[i] * panel->vectors[0][j];
    STEP(k, 1, depth, 1)
        EACH(i, HEIGHT) EACH(j, 2) sums[i][j] += slab[k * HEIGHT + i] * panel->vectors[k][j];
    EACH(i, HEIGHT) EACH(j, 2) block->vectors[i][j] = sums[i][j];
}

APART void add_block(OMK_WHOLE T *__restrict out, int64_t stride, const T *__restrict sums, int64_t rows,
                     int64_t columns, T alpha, T beta)
{
    STEP(i, 0, rows, 1) {
        if (columns < WIDTH)
            STEP(j, 0, columns, 1) out[j] = beta == 0 ? alpha * sums[j] : alpha * sums[j] + beta * out[j];
        else if (beta == 0)
            EACH(j, WIDTH) out[j] = alpha * sums[j];
        else
            EACH(j, WIDTH) out[j] = alpha * sums[j] + beta * out[j];
        out += stride;
        sums += WIDTH;
    }
}

APART void multiply_patch(struct product p, int64_t top, int64_t place, int64_t across, OMK_WHOLE const T *a,
                          OMK_WHOLE const T *b, OMK_WHOLE T *out)
{
    (void)across;
    const int64_t rows = lesser(p.rows - top, ROWS), end = lesser((place + 1) * COLUMNS, p.columns);
    T slab[ROWS * DEPTH];
    union panel panel;
    union block block;
    STEP(k, 0, p.depth, DEPTH) {
        const int64_t depth = lesser(p.depth - k, DEPTH);
        STEP(i, 0, rows, HEIGHT)
            pack_rows(slab + i * DEPTH, rows - i, depth, a + AT(p.a, top + i, k), p.a.row, p.a.column);
        STEP(j, place * COLUMNS, end, WIDTH) {
            pack_columns(panel.elements, end - j, depth, b + AT(p.b, k, j), p.b.column, p.b.row);
            STEP(i, 0, rows, HEIGHT) {
                multiply_block(slab + i * DEPTH, &panel, depth, &block);
                add_block(out + AT(p.out, top + i, j), p.out.row, block.elements, lesser(rows - i, HEIGHT),
                          end - j, p.alpha, k == 0 ? p.beta : 1);
            }
        }
    }
}

#endif
/* clang-format on */

#define STRIDES(x) int64_t x##_batch, int64_t x##_row, int64_t x##_column

void matmul(T unused, int64_t point, int64_t down, int64_t across, int64_t rows, int64_t columns,
            int64_t depth, T alpha, T beta, OMK_WHOLE const T *a, STRIDES(a), OMK_WHOLE const T *b,
            STRIDES(b), OMK_WHOLE T *out, int64_t out_batch, int64_t out_row)
{
    (void)unused;
    if (point % SPACING != 0)
        return;
    const int64_t patch = point / SPACING, band = patch / across, matrix = band / down;
    const struct product product = {rows,
                                    columns,
                                    depth,
                                    alpha,
                                    beta,
                                    {matrix * a_batch, a_row, a_column},
                                    {matrix * b_batch, b_row, b_column},
                                    {matrix * out_batch, out_row, 1}};
    multiply_patch(product, (band - matrix * down) * ROWS, patch - band * across, across, a, b, out);
}
