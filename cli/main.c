/* The omnikern program. It uses the library through the public header alone. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "messages.h"

static const struct command *const commands[] = {
    &run_command,
    &eval_command,
    &explain_command,
    &check_command,
    &compile_command,
    &inspect_command,
    &devices_command,
    &resources_command,
    &bench_command,
    &cache_command,
    NULL,
};

static void print_help(FILE *stream)
{
    fputs("usage: omnikern COMMAND [ARGUMENT]...\n"
          "       omnikern --help | --version\n\n"
          "Runs a plain C function of one point over arrays:\n\n"
          "  omnikern run euler.c:flux u=u.npy gamma=1.4 -o f=f.npy\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'omnikern COMMAND --help' describes one.\n"
          "The exit status is 0 for success, 1 for failure and 2 for wrong usage.\n",
          stream);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run_named(int argc, char **argv)
{
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(commands[i]->name, argv[0]) == 0)
            return command_invoke(commands[i], argc, argv);
    return wrong_usage(NULL, "unknown %s '%s'", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("omnikern %s\n", omk_version());
        return EXIT_SUCCESS;
    }
    if (!asks_for_help(argv[1]))
        return run_named(argc - 1, argv + 1);
    if (argc > 2 && !asks_for_help(argv[2]))
        return run_named(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return EXIT_SUCCESS;
}

static void print_warning(omk_log_level level, const char *message, void *user)
{
    (void)level;
    (void)user;
    complain("warning: %s", message);
}

int main(int argc, char **argv)
{
    /* With OMNIKERN_LOG, the library prints its warnings itself. */
    const char *log = getenv("OMNIKERN_LOG");
    if (!log || !*log)
        omk_on_log(OMK_LOG_WARNING, print_warning, NULL);
    /* A write beyond `ulimit -f` then fails with a message, as one to a full disk does. */
    signal(SIGXFSZ, SIG_IGN);

    const int status = dispatch(argc, argv);
    return status == EXIT_SUCCESS && !flush_output() ? EXIT_FAILURE : status;
}
