/* The words of a general program, as the library writes them and as the program reads them. This is version 1
 * of a stable format (docs/formats.md): nothing here may change. Types and folds have the numbers of omk_type
 * and omk_reduction. */

enum { OMK_AXES_OF_A_NEST = 12 };

/* Where an operand is, or how one step along an axis changes that. Its element is number
 *
 *     at + (position >> tile_shift) * tile_stride + position % 2^tile_shift + map[entry] */
struct omk_place {
    omk_i64 at, position, entry;
};

enum { OMK_READS_NUMBER, OMK_READS_INDEX, OMK_READS_ELEMENT };
enum { OMK_WRITES_NEVER, OMK_WRITES_ALWAYS, OMK_WRITES_CHANGES };

/* A value is an integer that is extended to 64 bits, or the bits of a real number. */
struct omk_operand {
    omk_i64 reads, writes;
    omk_i64 element_type, value_type;
    omk_i64 number;   /* a value; of a struct, how many bytes into the words it lies */
    omk_i64 map_size; /* of an entry, in bytes; 0 without a map */
    omk_i64 tile_shift, tile_stride;
    struct omk_place origin, points[OMK_AXES_OF_A_NEST], components[OMK_AXES_OF_A_NEST];
};

/* The operands follow it. */
struct omk_head {
    omk_i64 items, rank, extents[OMK_AXES_OF_A_NEST];
    omk_i64 operation, step_limit;
};

/* The operands and the operations of the built-in programs. */
enum { OMK_COMPUTE_OUT, OMK_COMPUTE_X, OMK_COMPUTE_Y, OMK_COMPUTE_Z, OMK_COMPUTE_OPERANDS };
enum { OMK_DO_COPY, OMK_DO_MULTIPLY_ADD, OMK_DO_ABS, OMK_DO_SQRT, OMK_DO_FLOOR, OMK_DO_ORDER, OMK_DO_IF_NAN };

/* The others take steps, and start with these. */
enum { OMK_STEPS_FIRST, OMK_STEPS_END, OMK_STEPS_PICK, OMK_STEPS_X, OMK_STEPS_Y, OMK_STEPS_TOTAL };
enum { OMK_FOLD_EXTRA = OMK_STEPS_TOTAL + 1, OMK_FOLD_OPERANDS };
enum { OMK_SCAN_OPERANDS = OMK_STEPS_TOTAL + 1 };
enum { OMK_PRODUCT_ALPHA = OMK_STEPS_TOTAL + 1, OMK_PRODUCT_BETA, OMK_PRODUCT_OUT, OMK_PRODUCT_OPERANDS };
