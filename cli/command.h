/* A command of the omnikern program. Each has a file of its own, and a row in the table in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <omnikern.h>

/* Each has a row in the table in request.c. */
enum option_id {
    OPTION_DEVICE,
    OPTION_CONFIG,
    OPTION_TARGET,
    OPTION_TARGETS,
    OPTION_ONLY_TARGET,
    OPTION_DEFINE,
    OPTION_INCLUDE,
    OPTION_MATH,
    OPTION_SPECIAL,
    OPTION_POINTS,
    OPTION_INPUTS,
    OPTION_OUTPUTS,
    OPTION_QFUNCTION,
    OPTION_EXPRESSION,
    OPTION_RECORDING,
    OPTION_DEPFILE,
    OPTION_ABI,
    OPTION_ENTRY,
    OPTION_MAX_REGISTERS,
    OPTION_EXTRACT,
    OPTION_PRECISION,
    OPTION_TOLERANCE,
    OPTION_OUTPUT,
    OPTION_RESULT,
    OPTION_BUNDLE,
    OPTION_SOURCE,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_COUNT
};

#define ACCEPTS(id) (1U << (id))
#define CALL_OPTIONS                                                                                      \
    (ACCEPTS(OPTION_DEVICE) | ACCEPTS(OPTION_CONFIG) | ACCEPTS(OPTION_DEFINE) | ACCEPTS(OPTION_INCLUDE) | \
     ACCEPTS(OPTION_MATH) | ACCEPTS(OPTION_SPECIAL) | ACCEPTS(OPTION_POINTS))
#define QFUNCTION_OPTIONS (ACCEPTS(OPTION_INPUTS) | ACCEPTS(OPTION_OUTPUTS))

struct words {
    int count;
    const char **items;
};

void words_add(struct words *words, const char *word);

/* The library's options, with each key once for each of its values. The string is to be freed. */
struct option_list {
    const char *key;
    const struct words *values;
};
char *new_options(size_t count, const struct option_list *lists);

/* A command line, sorted. */
struct request {
    const struct command *command;
    struct words operands;
    struct words options[OPTION_COUNT]; /* every value that each was given */
};

struct command {
    const char *name;
    const char *summary; /* one line, for the list of commands */
    const char *syntax;  /* what follows the name */
    const char *help;
    unsigned options;      /* ACCEPTS of each; --help needs none */
    bool takes_expression; /* as its first operand, which may then begin with '-' */

    /* A command has one of these, which gives the exit status. */
    int (*run)(const struct request *request);
    int (*run_unparsed)(int argc, char **argv);
};

extern const struct command bench_command, cache_command, check_command, compile_command, devices_command,
    eval_command, explain_command, inspect_command, resources_command, run_command;

/* Reads the command's options, then runs it or prints its help. argv[0] is the command's name. */
int command_invoke(const struct command *command, int argc, char **argv);

/* The last value of an option: "" for a flag, and NULL if it was not given. */
const char *request_option(const struct request *request, enum option_id id);
/* omk_open, with the options of --config if that was given. */
omk_device *request_open(const struct request *request, const char *spec);

#endif
