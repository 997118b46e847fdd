/* Reads what gcc or clang said while it vectorised. Each remark is "file:line:column: kind: message". */
#include <stdio.h>
#include <string.h>

#include "backend/cpu/cpu.h"

struct remark {
    char place[512]; /* "file:line" */
    char message[256];
    bool is_about_our_loop, is_in_user_code;
};

static void copy_span(char *to, size_t size, const char *start, const char *end)
{
    snprintf(to, size, "%.*s", (int)larger(end - start, 0), start);
}

/* The text from `start` to `end` is "file:line:column". */
static void set_place(struct remark *remark, const char *start, const char *end)
{
    const char *column = memrchr(start, ':', (size_t)(end - start));
    copy_span(remark->place, sizeof remark->place, start, column ? column : end);
    remark->is_about_our_loop = strstr(remark->place, LOOP_FILE ":");
    remark->is_in_user_code = !remark->is_about_our_loop && !strstr(remark->place, "<omnikern>");
}

/* Steps to the next line. False at the end. */
static bool read_remark(const char **cursor, struct remark *remark)
{
    static const char *const kinds[] = {": optimized: ", ": missed: ", ": remark: "};
    /* Where #line has named a file, clang gives the true place in a note on the next line. */
    static const char true_place[] = "original source location for ";
    const char *line = *cursor, *end = strchrnul(line, '\n');
    *cursor = end + (*end == '\n');
    *remark = (struct remark){.is_in_user_code = false};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *kind = memmem(line, (size_t)(end - line), kinds[i], strlen(kinds[i]));
        if (!kind)
            continue;
        const char *message = kind + strlen(kinds[i]), *next_end = strchrnul(*cursor, '\n');
        const char *flag = memmem(line, (size_t)(end - line), " [-Rpass", strlen(" [-Rpass"));
        const char *note = memmem(*cursor, (size_t)(next_end - *cursor), true_place, strlen(true_place));
        copy_span(remark->message, sizeof remark->message, message + strspn(message, " "), flag ? flag : end);
        set_place(remark, note ? note + strlen(true_place) : line, note ? next_end : kind);
    }
    return *line != '\0';
}

/* What a remark means for the author. The more telling come first. */
static const struct cause {
    const char *phrase, *advice;
} causes[] = {
    {"statement clobbers memory", "a call that has no SIMD form"},
    {"call instruction cannot be vectorized", "a call that has no SIMD form"},
    {"function is not vectorizable", "a call that has no SIMD form"},
    {"relevant stmt not supported", "an operation or a call that has no SIMD form"},
    {"data ref analysis failed", "an array indexed by a value that differs between points"},
    {"not suitable for", "an array indexed by a value that differs between points"},
    {"possible alias", "a store that another point may read"},
    {"dependen", "a store that another point may read"},
    {"cannot identify array bounds", "an array indexed by a value that differs between points"},
    {"switch statement", "a switch on a value that differs between points"},
    {"control flow", "a switch, a loop that was not unrolled, or a branch that cannot become a select"},
    {"complicated access pattern", "an array indexed by a value that differs between points"},
    {"number of loop iterations", "a loop whose count differs between points"},
    {"number of iterations", "a loop whose count differs between points"},
    {"couldn't vectorize loop", "a loop that was not unrolled; one with a fixed count of up to 64 would be"},
    {"loop vectorized", "a loop that was vectorised alone, and not across points"},
    {"vectorized loop", "a loop that was vectorised alone, and not across points"},
    {"vectorization is not beneficial", "work that is no faster in SIMD form"},
    {"loop not vectorized: ", "something that the compiler cannot do for several points at once"},
};

static size_t rank_of(const struct remark *remark)
{
    size_t rank = 0;
    while (rank < COUNT_OF(causes) && !strstr(remark->message, causes[rank].phrase))
        rank++;
    return rank;
}

static bool is_better(const struct remark *remark, const struct remark *best)
{
    if (!(remark->is_in_user_code || remark->is_about_our_loop) || rank_of(remark) == COUNT_OF(causes))
        return false;
    return remark->is_in_user_code != best->is_in_user_code ? remark->is_in_user_code
                                                            : rank_of(remark) <= rank_of(best);
}

static bool tells_of_success(const struct remark *remark)
{
    return strstr(remark->message, "loop vectorized") || strstr(remark->message, "vectorized loop");
}

void remarks_list_loops(const char *remarks, struct text *report)
{
    struct text lines = {0};
    struct remark remark;
    for (const char *cursor = remarks; read_remark(&cursor, &remark);) {
        char line[sizeof remark.place + 16];
        snprintf(line, sizeof line, "  the loop at %s\n", remark.place);
        if (remark.is_in_user_code && tells_of_success(&remark) && !strstr(text_string(&lines), line))
            text_add(&lines, line);
    }
    text_printf(report, "vectorised:%s\n%s", lines.length > 0 ? "" : " no", text_string(&lines));
    text_free(&lines);
}

void remarks_summarise(const char *remarks, struct text *report)
{
    struct remark remark, best = {.is_in_user_code = false};
    bool is_closed = false;
    for (const char *cursor = remarks; read_remark(&cursor, &remark);) {
        if (remark.is_about_our_loop && tells_of_success(&remark)) {
            text_printf(report, "vectorised: yes (%s)\n", remark.message);
            return;
        }
        /* clang also speaks of the file's other functions, which come before ours. It closes each loop like
         * this. */
        if (strcmp(remark.message, "loop not vectorized") == 0) {
            if (is_closed && remark.is_about_our_loop)
                best = (struct remark){.is_in_user_code = false};
            is_closed = true;
        } else if (is_better(&remark, is_closed ? &(struct remark){.is_in_user_code = false} : &best)) {
            best = remark;
            is_closed = false;
        }
    }
    text_add(report, "vectorised: no\n");
    if (rank_of(&best) < COUNT_OF(causes))
        text_printf(report, "  %s: %s\n  the compiler says: %s\n",
                    best.is_in_user_code ? best.place : LOOP_FILE, causes[rank_of(&best)].advice,
                    best.message);
}
