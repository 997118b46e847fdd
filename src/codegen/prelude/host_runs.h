/* Between a stage and the points of an indexed view whose map has runs. The lanes of a run have one base:
 * their offset less their distance from lane 0. So a vector of them moves with one masked access for each
 * base, and a run may start anywhere. Without cheap masks, a vector moves in one piece only if it is all one
 * run. */

enum omk_run_kind { OMK_ADJACENT, OMK_PACKED };
enum omk_direction { OMK_GATHER, OMK_SCATTER };

/* clang-format off */
#ifdef __AVX512F__
typedef int omk_signed32 __attribute__((vector_size(64)));
typedef long long omk_signed64 __attribute__((vector_size(64)));
#define OMK_X86_EQUAL32(a, b) __builtin_ia32_cmpd512_mask(a, b, 0, -1)
#define OMK_X86_EQUAL64(a, b) __builtin_ia32_cmpq512_mask(a, b, 0, -1)
#define OMK_X86_LOAD32 __builtin_ia32_loaddqusi512_mask
#define OMK_X86_LOAD64 __builtin_ia32_loaddqudi512_mask
#define OMK_X86_STORE32 __builtin_ia32_storedqusi512_mask
#define OMK_X86_STORE64 __builtin_ia32_storedqudi512_mask

/* A row is a component's lanes, or if the points are packed, the next vector of their elements. The first two
 * runs are taken without asking, since that would be a branch that nothing can predict. */
#define OMK_DEFINE_ROWS(bits)                                                                                 \
    OMK_INLINE omk_u32 omk_move_run##bits(omk_cards##bits *rows, char *array, const omk_i32 *map,             \
                                          omk_signed##bits bases, int lane, omk_u32 left,                     \
                                          const omk_i64 *places, int C, bool packed, bool scatters)           \
    {                                                                                                         \
        const omk_signed##bits none = {0};                                                                    \
        const omk_i32 base = map[lane] - lane * (packed ? C : 1);                                             \
        const omk_u32 run = OMK_X86_EQUAL##bits(bases, none + base) & left;                                   \
        OMK_EACH(c, C) {                                                                                      \
            omk_signed##bits owners;                                                                          \
            OMK_EACH(k, OMK_V##bits) owners[k] = 1 << (c * OMK_V##bits + k) / C;                              \
            const omk_u32 mask = packed ? OMK_X86_EQUAL##bits(owners & (int)run, owners) : run;               \
            void *const at = array + (base + (packed ? c * OMK_V##bits : places[c])) * ((bits) / 8);          \
            if (scatters)                                                                                     \
                OMK_X86_STORE##bits(at, (omk_signed##bits)rows[c], mask);                                     \
            else                                                                                              \
                rows[c] = (omk_cards##bits)OMK_X86_LOAD##bits(at, (omk_signed##bits)rows[c], mask);           \
        }                                                                                                     \
        return left & ~run;                                                                                   \
    }                                                                                                         \
                                                                                                              \
    OMK_INLINE void omk_move_rows##bits(omk_cards##bits *rows, char *array, const omk_i32 *map,               \
                                        const omk_i64 *places, int C, bool packed, bool scatters)             \
    {                                                                                                         \
        typedef omk_i32 offsets __attribute__((vector_size(4 * OMK_V##bits), aligned(4)));                    \
        offsets distances;                                                                                    \
        OMK_EACH(k, OMK_V##bits) distances[k] = k * (packed ? C : 1);                                         \
        const omk_signed##bits bases =                                                                        \
            __builtin_convertvector(*(const offsets *)map - distances, omk_signed##bits);                     \
        omk_u32 left = (1U << OMK_V##bits) - 1;                                                               \
        left = omk_move_run##bits(rows, array, map, bases, 0, left, places, C, packed, scatters);             \
        int lane = OMK_V##bits - 1;                                                                           \
        do {                                                                                                  \
            left = omk_move_run##bits(rows, array, map, bases, lane, left, places, C, packed, scatters);      \
            lane = __builtin_ctz(left | 1U << OMK_V##bits);                                                   \
        } while (left);                                                                                       \
    }
#else
#define OMK_DEFINE_ROWS(bits)                                                                                 \
    OMK_INLINE void omk_move_rows##bits(omk_cards##bits *rows, char *array, const omk_i32 *map,               \
                                        const omk_i64 *places, int C, bool packed, bool scatters)             \
    {                                                                                                         \
        omk_u##bits *const elements = (omk_u##bits *)array;                                                   \
        bool is_run = true;                                                                                   \
        OMK_EACH(k, OMK_V##bits) is_run &= map[k] - k * (packed ? C : 1) == map[0];                           \
        if (is_run) {                                                                                         \
            OMK_EACH(c, C) {                                                                                  \
                void *const at = elements + map[0] + (packed ? c * OMK_V##bits : places[c]);                  \
                if (scatters)                                                                                 \
                    *(omk_unaligned##bits *)at = rows[c];                                                     \
                else                                                                                          \
                    rows[c] = *(const omk_unaligned##bits *)at;                                               \
            }                                                                                                 \
            return;                                                                                           \
        }                                                                                                     \
        OMK_EACH(c, C) OMK_EACH(k, OMK_V##bits) {                                                             \
            const int n = c * OMK_V##bits + k;                                                                \
            omk_u##bits *const at = elements + (packed ? map[n / C] + n % C : map[k] + places[c]);            \
            if (scatters)                                                                                     \
                *at = rows[c][k];                                                                             \
            else                                                                                              \
                rows[c][k] = *at;                                                                             \
        }                                                                                                     \
    }
#endif

/* All but the pointers and the places are constants, and the count is whole vectors. */
#define OMK_DEFINE_RUNS(bits)                                                                                 \
    OMK_DEFINE_ROWS(bits)                                                                                     \
    OMK_INLINE void omk_move_runs##bits(void *stage, void *array, const omk_i32 *map, const omk_i64 *places,  \
                                        int C, int count, enum omk_run_kind kind, enum omk_direction way)     \
    {                                                                                                         \
        OMK_ROLLED for (int v = 0; v < count / OMK_V##bits; v++) {                                            \
            omk_cards##bits rows[OMK_MAX_DECK], *const staged = (omk_cards##bits *)stage + v;                 \
            OMK_EACH(c, C)                                                                                    \
                rows[c] = way == OMK_SCATTER ? staged[c * OMK_BLOCK / OMK_V##bits] : (omk_cards##bits){0};    \
            if (way == OMK_SCATTER && kind == OMK_PACKED)                                                     \
                omk_deal##bits(rows, C);                                                                      \
            omk_move_rows##bits(rows, array, map + v * OMK_V##bits, places, C, kind == OMK_PACKED,            \
                                way == OMK_SCATTER);                                                          \
            if (way == OMK_GATHER && kind == OMK_PACKED)                                                      \
                omk_riffle##bits(rows, C);                                                                    \
            OMK_EACH(c, way == OMK_GATHER ? C : 0) staged[c * OMK_BLOCK / OMK_V##bits] = rows[c];             \
        }                                                                                                     \
    }
/* clang-format on */

OMK_DEFINE_RUNS(32)
OMK_DEFINE_RUNS(64)
