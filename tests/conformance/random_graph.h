/* Random work for graphs. A script is a list of steps, and a world has the arrays that they use. */
#ifndef CONFORMANCE_RANDOM_GRAPH_H
#define CONFORMANCE_RANDOM_GRAPH_H

#include "support.h"

enum { MAX_STEPS = 24, MAX_OPERANDS = 3, COMPONENTS = 3, BANK_MEMBERS = 3 };

/* States have COMPONENTS values at each point, and scalars one. The first banks choose among the first three
 * states, and the others among overlapping parts of a block, of which STATE_IN_BLOCK is one more. */
/* clang-format off */
enum source {
    STATE_A, STATE_B, STATE_C, STATE_APART, SCALAR_A, SCALAR_B,
    TEMPORARY_A, TEMPORARY_B, TEMPORARY_C, TEMPORARY_SCALAR,
    STATE_IN_BLOCK, BANK_A, BANK_B, BLOCK_BANK_A, BLOCK_BANK_B, SOURCE_COUNT
};
/* The first three have all rows, and the others half as many. Only GATHERED has some of them twice. */
enum rows { ALL, REVERSED, SHUFFLED, FRONT, BACK, EVEN, ODD, SHIFTED, GATHERED, ROWS_COUNT };
/* clang-format on */

struct operand {
    enum source source;
    enum rows rows;
    int column; /* of a state that serves as a scalar; else -1 */
};

struct step {
    const struct action *action;
    struct operand operands[MAX_OPERANDS];
};

struct script {
    const char *layout;
    bool has_nodes;   /* a second point axis */
    bool changes_law; /* the struct variable, whose first values each compile */
    int count, nested_first, nested_end;
    struct step steps[MAX_STEPS];
};

struct tools {
    omk_kernel *blend, *split, *relax, *look_up, *expression;
    omk_operator *mix, *interpolate;
};

enum mode { ONE_BY_ONE, UNFUSED, PLANNED, MODE_COUNT };

struct world {
    enum mode mode;
    const struct script *script;
    const struct tools *tools;
    int64_t half, *shuffle, *gather;
    omk_array *sources[SOURCE_COUNT], *block, *totals, *views[MAX_STEPS][MAX_OPERANDS];
    size_t selections[SOURCE_COUNT];
    struct {
        double rate;
        int shift;
    } law;
    double factor;
};

/* A kind of step. It has a letter for each operand: i, u or o for one that is read, updated or written, in
 * capitals for a state. */
struct action {
    const char *name, *operands;
    omk_status (*take)(struct world *world, omk_array **views);
    int weight;
    enum { PLAIN, KEEPS_APART, SCATTERS, DISCARDS } manner;
};

/* random_script.c */
void draw_script(int number, struct script *script);
const char *describe_world(const struct world *world);

/* random_world.c */
enum { MERGING_ACTIONS = 7 }; /* they come first */
extern const struct action actions[];
extern const int action_count;
struct tools make_tools(void);
void make_world(struct world *world, enum mode mode, const struct script *script, const struct tools *tools,
                int64_t half);
/* Those that hold values after a run. */
enum { LASTING_COUNT = TEMPORARY_A + 2 };
omk_array *lasting_array(const struct world *world, int index);
void renew_values(const struct world *world);
/* Changes the variables, and perhaps the selections. */
void prepare_run(struct world *world, bool selects);
void take_step(struct world *world, int index);

#endif
