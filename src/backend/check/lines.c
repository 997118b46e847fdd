/* From an address in a program to the user's line. It is needed only for a report, so addr2line is asked
 * then. That comes with the linker, and without it a report has no line. */
#include <limits.h>
#include <stdio.h>

#include "backend/check/check.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process.h"

struct question {
    const struct checked_program *program;
    const char *tool;
    uintptr_t offset;
    struct text answer;
};

static omk_status ask_in(const char *folder, void *context)
{
    struct question *question = context;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kernel.so", folder);
    omk_status status = file_write(path, question->program->code.data, question->program->code.length);
    struct command command = {0};
    command_add(&command, "%s", question->tool);
    command_add_words(&command, "--inlines --basenames -e");
    command_add(&command, "%s", path);
    command_add(&command, "%zx", (size_t)question->offset);
    if (status == OMK_OK)
        status = command_run(&command, folder, &question->answer);
    command_free(&command);
    return status;
}

/* The answer has a line "file:number" for the place, and one for each call that it was inlined into. */
static void add_users_line(const char *answer, struct text *text)
{
    for (size_t length; *answer; answer += length + (answer[length] == '\n')) {
        length = strcspn(answer, "\n");
        const char *colon = memrchr(answer, ':', length);
        const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
        if (digits > 0 && colon[1] != '0' && strncmp(answer, "<omnikern>", strlen("<omnikern>")) != 0) {
            text_printf(text, " (at %.*s)", (int)((size_t)(colon + 1 - answer) + digits), answer);
            return;
        }
    }
}

void describe_line(const struct checked_program *program, const void *caller, struct text *text)
{
    struct text tool = {0};
    if (caller && program_find("addr2line", &tool)) {
        /* A return address may already belong to the next line. */
        struct question question = {program, text_string(&tool),
                                    .offset =
                                        (uintptr_t)caller - 1 - (uintptr_t)program->kernel->image_begin};
        if (folder_with_scratch(ask_in, &question) == OMK_OK)
            add_users_line(text_string(&question.answer), text);
        text_free(&question.answer);
    }
    text_free(&tool);
}
