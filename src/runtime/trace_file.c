/* The trace's file, in Chrome's JSON trace format. Each event is written at once, together with the bracket
 * that closes the list, so the file is valid whenever the process ends. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/number.h"
#include "runtime/trace_parts.h"

static const char closing[] = "\n]\n";

/* Slurm comes last, since an MPI launcher inside one of its jobs inherits the job's own value. */
static const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK",
                                             "PMIX_RANK", "SLURM_PROCID"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    enum { NOT_WANTED, NOT_OPEN, OPEN, FAILED } state;
    struct text pattern, path;
    int64_t rank; /* or -1 */
    pid_t process;
    int descriptor;
    off_t end; /* where the closing bracket starts */
} file;
static char *_Atomic unreported_fault;

/* ---- JSON ---- */

/* Of the well-formed UTF-8 character that starts here, or 0. */
static int character_length(const unsigned char *at)
{
    const int length = at[0] < 0x80 ? 1 : at[0] < 0xc2 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    for (int i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    const int start = length > 2 ? at[0] << 8 | at[1] : 0;
    const bool is_overlong = (start >= 0xe080 && start < 0xe0a0) || (start >= 0xf080 && start < 0xf090);
    const bool is_surrogate = start >= 0xeda0 && start <= 0xedbf;
    return is_overlong || is_surrogate || start >= 0xf490 ? 0 : length;
}

static void add_string(struct text *out, const char *string)
{
    text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        const int length = character_length(at);
        if (length == 0 || *at < ' ' || *at == '"' || *at == '\\')
            text_printf(out, "\\u%04x", length == 0 ? 0xfffd : *at);
        else
            text_append(out, at, (size_t)length);
        at += length > 0 ? length : 1;
    }
    text_add(out, "\"");
}

/* `kind` is "process" or "thread". */
static void add_name(struct text *out, const char *kind, int64_t track, const char *name)
{
    text_printf(out,
                "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%" PRId64 ",\"args\":{\"name\":", kind,
                (int)file.process, track);
    add_string(out, name);
    text_add(out, "}}");
}

static void add_microseconds(struct text *out, const char *key, int64_t nanoseconds)
{
    const int64_t time = larger(nanoseconds, 0);
    text_printf(out, ",\"%s\":%" PRId64 ".%03d", key, time / 1000, (int)(time % 1000));
}

static void add_span(struct text *out, int64_t track, const struct sample *sample)
{
    text_add(out, "{\"ph\":\"X\",\"name\":");
    add_string(out, sample->name);
    text_printf(out, ",\"pid\":%d,\"tid\":%" PRId64, (int)file.process, track);
    add_microseconds(out, "ts", sample->start);
    add_microseconds(out, "dur", sample->duration);
    if (sample->bytes > 0)
        text_printf(out, ",\"args\":{\"bytes\":%" PRId64 "}", sample->bytes);
    text_add(out, "}");
}

/* ---- The file's name ---- */

static int64_t find_rank(void)
{
    int64_t rank;
    for (size_t i = 0; i < COUNT_OF(rank_variables); i++) {
        const char *value = getenv(rank_variables[i]);
        if (value && number_parse_integer(value, &rank) && rank >= 0)
            return rank;
    }
    return -1;
}

struct fields {
    bool rank, process;
};

static void expand(const char *at, const char *end, struct text *out, struct fields *used)
{
    for (; at < end; at++) {
        const int field = *at == '%' && at + 1 < end && strchr("rp%", at[1]) ? *++at : 0;
        used->rank |= field == 'r';
        used->process |= field == 'p';
        if (field == 'r' || field == 'p')
            text_printf(out, "%" PRId64, field == 'r' ? larger(file.rank, 0) : file.process);
        else
            text_append(out, at, 1);
    }
}

/* What the pattern does not say, of a rank or a process that needs a file of its own, goes before the suffix.
 */
static void choose_path(bool names_process)
{
    const char *pattern = text_string(&file.pattern), *end = pattern + file.pattern.length;
    const char *slash = strrchr(pattern, '/'), *name = slash ? slash + 1 : pattern, *dot = strrchr(name, '.');
    const char *suffix = dot && dot > name && !strchr(dot, '%') ? dot : end;
    struct fields used = {0};
    text_free(&file.path);
    expand(pattern, suffix, &file.path, &used);
    if (file.rank >= 0 && !used.rank)
        text_printf(&file.path, ".rank%" PRId64, file.rank);
    if (names_process && !used.process)
        text_printf(&file.path, ".pid%d", (int)file.process);
    expand(suffix, end, &file.path, &used);
}

/* ---- Writing ---- */

static void give_up(const char *cause)
{
    char *message;
    if (asprintf(&message, "cannot write the trace to %s: %s", text_string(&file.path), cause) >= 0)
        free(atomic_exchange(&unreported_fault, message));
    if (file.descriptor >= 0)
        close(file.descriptor);
    file.state = FAILED;
}

static bool write_at_end(const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = pwrite(file.descriptor, bytes + done, size - done, file.end + (off_t)done);
        if (count <= 0 && (count == 0 || errno != EINTR))
            return false;
        done += (size_t)larger(count, 0);
    }
    return true;
}

/* Takes over the text. On a full disk the file ends with the events that did fit. */
static void append(struct text *events)
{
    text_add(events, closing);
    if (events->failed) {
        give_up("out of memory");
    } else if (write_at_end(events->data, events->length)) {
        file.end += (off_t)(events->length - strlen(closing));
    } else {
        const int error = errno;
        if (ftruncate(file.descriptor, file.end) == 0 && file.end > 0)
            write_at_end(closing, strlen(closing));
        give_up(strerror(error));
    }
    text_free(events);
}

/* Gives what is wrong, or NULL. The lock shows that a running process, such as the one that started this, is
 * writing the file. Where the file system has no locks, nobody is taken to be. */
static const char *open_path(bool *is_taken)
{
    struct stat status;
    if (file.pattern.failed || file.path.failed)
        return "out of memory";
    file.descriptor = open(file.path.data, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (file.descriptor < 0 || fstat(file.descriptor, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is a device or a pipe, not a file";
    *is_taken = flock(file.descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (*is_taken)
        return "another process is writing it";
    return ftruncate(file.descriptor, 0) == 0 ? NULL : strerror(errno);
}

static void begin(bool is_forked)
{
    file.process = getpid();
    file.descriptor = -1;
    file.end = 0;
    bool is_taken = false;
    choose_path(is_forked);
    const char *fault = open_path(&is_taken);
    if (is_taken) {
        close(file.descriptor);
        file.descriptor = -1;
        choose_path(true);
        fault = open_path(&is_taken);
    }
    if (fault) {
        give_up(fault);
        return;
    }
    file.state = OPEN;
    char name[96];
    if (file.rank < 0)
        snprintf(name, sizeof name, "%.64s", program_invocation_short_name);
    else
        snprintf(name, sizeof name, "%.64s, rank %" PRId64, program_invocation_short_name, file.rank);
    struct text events = {0};
    text_add(&events, "[\n");
    add_name(&events, "process", file.process, name);
    append(&events);
}

/* The path is made absolute, since the summary and a child's file come after any change of folder. */
void trace_file_open(const char *pattern)
{
    char *folder = pattern[0] == '/' ? NULL : getcwd(NULL, 0);
    pthread_mutex_lock(&lock);
    for (const char *at = folder; at && *at; at++)
        text_printf(&file.pattern, *at == '%' ? "%%%c" : "%c", *at);
    text_printf(&file.pattern, "%s%s", folder ? "/" : "", pattern);
    file.rank = find_rank();
    begin(false);
    pthread_mutex_unlock(&lock);
    free(folder);
}

void trace_file_add(struct track *track, const struct sample *sample)
{
    pthread_mutex_lock(&lock);
    if (file.state == NOT_OPEN)
        begin(true);
    if (file.state == OPEN) {
        struct text events = {0};
        if (track->named_in != file.process) {
            text_add(&events, ",\n");
            add_name(&events, "thread", track->id, track->name);
            track->named_in = file.process;
        }
        text_add(&events, ",\n");
        add_span(&events, track->id, sample);
        append(&events);
    }
    pthread_mutex_unlock(&lock);
}

bool trace_file_path(struct text *path)
{
    pthread_mutex_lock(&lock);
    const bool is_made = file.state != NOT_OPEN && file.end > 0;
    text_add(path, text_string(&file.path));
    pthread_mutex_unlock(&lock);
    return is_made;
}

void trace_file_report(void)
{
    char *message = unreported_fault ? atomic_exchange(&unreported_fault, NULL) : NULL;
    if (message)
        log_message(OMK_LOG_WARNING, "%s", message);
    free(message);
}

/* A child's file waits for its first event, so one that only starts another program leaves none. */
void trace_file_fork(enum fork_step step)
{
    if (step == IN_CHILD && file.state == OPEN) {
        close(file.descriptor);
        file.state = NOT_OPEN;
    } else if (step == IN_CHILD) {
        file.end = 0;
    }
    (step == BEFORE_FORK ? pthread_mutex_lock : pthread_mutex_unlock)(&lock);
}
