/* Settings, the bookkeeping around each call, live objects, and the controls that tests use. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core.h"

enum { MAX_FUNCTIONS = 128, EXIT_UNCLEAN = 70 };

struct settings settings;
struct census census;
struct object *objects[KIND_COUNT];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tally {
    char name[64];
    int calls;
} tallies[MAX_FUNCTIONS];
static _Thread_local const char *calling = "";
static struct {
    char function[64];
    int countdown;
    const char *failed;
} injection;

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }

static void say(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static void say(const char *format, va_list arguments)
{
    fprintf(stderr, "simulated driver: %s: ", calling);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

#define SAY(format)                  \
    do {                             \
        va_list arguments;           \
        va_start(arguments, format); \
        say(format, arguments);      \
        va_end(arguments);           \
    } while (0)

enum outcome mistake(enum outcome outcome, const char *format, ...)
{
    SAY(format);
    census.mistakes++;
    return outcome;
}

enum outcome bad_flags(void) { return mistake(BAD_VALUE, "those flags are not allowed"); }

void trace(const char *format, ...)
{
    if (settings.trace)
        SAY(format);
}

_Noreturn void give_up(const char *format, ...)
{
    SAY(format);
    _exit(EXIT_UNCLEAN);
}

static struct tally *tally_of(const char *function)
{
    const int length = (int)strcspn(function, "_");
    struct tally *tally = tallies;
    while (*tally->name && (strncmp(tally->name, function, length) != 0 || tally->name[length]))
        if (++tally == tallies + MAX_FUNCTIONS)
            give_up("too many functions");
    snprintf(tally->name, sizeof tally->name, "%.*s", length, function);
    return tally;
}

bool enter(const char *function)
{
    lock();
    struct tally *tally = tally_of(function);
    tally->calls++;
    calling = tally->name;
    trace("called");
    const bool counts =
        *injection.function ? strcmp(injection.function, calling) == 0 : !strstr(calling, "rtc");
    if (injection.countdown == 0 || !counts || --injection.countdown > 0)
        return true;
    injection.failed = calling;
    return false;
}

int leave(int result)
{
    unlock();
    return result;
}

void *object_add(enum kind kind, int device, size_t size)
{
    /* Small numbers are the null streams'. */
    static uintptr_t last_handle = 0x1000;
    struct object *object = calloc(1, size);
    if (!object)
        give_up("out of memory");
    *object = (struct object){objects[kind], last_handle += MAX_KERNELS, device};
    objects[kind] = object;
    census.live[kind]++;
    return object;
}

void *object_find(enum kind kind, uintptr_t handle)
{
    struct object *object = objects[kind];
    while (object && object->handle != handle)
        object = object->next;
    return object;
}

void object_remove(enum kind kind, void *object)
{
    struct object **link = &objects[kind];
    while (*link != object)
        link = &(*link)->next;
    *link = (*link)->next;
    census.live[kind]--;
    free(object);
}

static struct census take_census(void)
{
    lock();
    const struct census now = census;
    unlock();
    return now;
}

static int count_calls(const char *function)
{
    lock();
    const int calls = tally_of(function)->calls;
    unlock();
    return calls;
}

static void fail_call(const char *function, int nth)
{
    lock();
    function = function ? function : "";
    snprintf(injection.function, sizeof injection.function, "%.*s", (int)strcspn(function, ":"), function);
    injection.countdown = nth;
    injection.failed = NULL;
    unlock();
}

static const char *failed_call(void)
{
    lock();
    const char *function = injection.failed;
    unlock();
    return function;
}

static size_t resize_memory(size_t memory)
{
    lock();
    const size_t before = settings.memory;
    settings.memory = memory;
    unlock();
    return before;
}

EXPORT extern const struct controls simulated_controls;
const struct controls simulated_controls = {take_census, count_calls, fail_call, failed_call, resize_memory};

static const char *text_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static int setting(const char *name, int otherwise)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 0) : otherwise;
}

/* As with the vendors' drivers, the list ends at the first entry that is not a device. */
static void find_visible_devices(int installed)
{
    const char *list = text_setting(face.visible, "0,1,2,3,4,5,6,7");
    while (settings.device_count < MAX_DEVICES) {
        char *end;
        const long physical = strtol(list, &end, 10);
        if (end == list || physical < 0 || physical >= installed)
            break;
        settings.physical[settings.device_count++] = (int)physical;
        list = end + (*end == ',');
    }
}

__attribute__((constructor)) static void read_settings(void)
{
    settings = (struct settings){
        .busy = setting("SIMULATED_BUSY", 0),
        .driver_version = setting("SIMULATED_DRIVER_VERSION", face.version),
        .compiler_version = setting("SIMULATED_COMPILER_VERSION", 0),
        .stub = setting("SIMULATED_STUB", 0),
        .peers = !setting("SIMULATED_NO_PEERS", 0),
        .trace = setting("SIMULATED_TRACE", 0),
        .memory = (size_t)setting("SIMULATED_MEMORY_MIB", 6 << 10) << 20,
        .architecture = text_setting("SIMULATED_ARCHITECTURE", face.architecture),
        .folder = text_setting("SIMULATED_FOLDER", DEFAULT_FOLDER),
    };
    find_visible_devices(setting("SIMULATED_DEVICES", 2));
    const char *failing = getenv("SIMULATED_FAIL");
    if (failing)
        fail_call(failing, strchr(failing, ':') ? (int)strtol(strchr(failing, ':') + 1, NULL, 10) : 1);
}

/* So every program that runs on this driver is also a test for leaks, and for errors that it ignored. */
__attribute__((destructor)) static void check_at_exit(void)
{
    static const char *const names[KIND_COUNT] = {"contexts",     "allocations", "streams",
                                                  "events",       "modules",     "compiler programs",
                                                  "BLAS handles", "graphs",      "executable graphs"};
    calling = "exit";
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (census.live[kind] > 0)
            mistake(BAD_HANDLE, "leaked %s: %d", names[kind], census.live[kind]);
    if (census.mistakes > 0) {
        fflush(NULL);
        give_up("mistakes: %d", census.mistakes);
    }
}
