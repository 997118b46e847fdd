/* Runs the tests on one device, and frees what each of them leaves behind. */
#include "support.h"

#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TESTS = 512 };

const char *device_spec;
omk_device *device;
omk_queue *queue;

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(void);
static size_t test_count;

static omk_device *shared_device;
static atomic_int downloads, uploads;
static atomic_int variants, temporaries, plans, allocations;
static uint64_t random_state;
static const char *folder;

/* Undone from the newest to the oldest, so wrapped memory outlives its array. */
static struct cleanup {
    void (*undo)(void *object);
    void *object;
    struct cleanup *next;
} * cleanups;

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

static void *defer(void (*undo)(void *object), void *object)
{
    struct cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup || !object)
        abort();
    *cleanup = (struct cleanup){undo, object, cleanups};
    cleanups = cleanup;
    return object;
}

void *keep_at(const char *file, int line, void *handle)
{
    if (!handle)
        fail_at(file, line, "%s", omk_last_error());
    return defer(omk_release, handle);
}

void *zeroed(int64_t count, size_t size) { return defer(free, calloc((size_t)count + 1, size)); }

const char *formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return defer(free, length < 0 ? NULL : text);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status;
    (void)kind;
    (void)position;
    return remove(path);
}

static void remove_folder(void *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char *temporary_folder(void)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        char *path = (char *)formatted("%s/conformance-XXXXXX", parent && *parent ? parent : "/tmp");
        assert_non_null(mkdtemp(path));
        folder = defer(remove_folder, path);
    }
    return folder;
}

const char *write_file(const char *name, const char *text)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(formatted("%s/%.*s", temporary_folder(), (int)(slash - name), name), 0700);
    const char *path = formatted("%s/%s", temporary_folder(), name);
    FILE *file = fopen(path, "wb");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        fail_at(HERE, "cannot write %s", path);
    return path;
}

void random_seed(uint64_t seed) { random_state = seed; }

/* SplitMix64, so that a seed means the same with every C library. */
static uint64_t random_bits(void)
{
    uint64_t bits = random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int64_t random_below(int64_t limit) { return (int64_t)(random_bits() % (uint64_t)limit); }

double random_between(double low, double high)
{
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}

void assert_ok_at(const char *file, int line, omk_status status)
{
    if (status != OMK_OK)
        fail_at(file, line, "status %d: %s", (int)status, omk_last_error());
}

void assert_contains_at(const char *file, int line, const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_at(file, line, "'%s' is missing from: %s", part, text);
}

void assert_fails_at(const char *file, int line, omk_status status, omk_status expected,
                     const char *const *facts)
{
    if (status != expected || omk_last_status() != expected)
        fail_at(file, line, "expected status %d, got %d: %s", (int)expected, (int)status,
                status == OMK_OK ? "success" : omk_last_error());
    for (; *facts; facts++)
        assert_contains_at(file, line, omk_last_error(), *facts);
}

omk_status status_of(void *handle)
{
    omk_release(handle);
    return handle ? OMK_OK : omk_last_status();
}

static void count_message(omk_log_level level, const char *message, void *user)
{
    (void)user;
    if (strstr(message, "compiled ") == message || strstr(message, "cached ") == message)
        variants++;
    else if (level == OMK_LOG_DEBUG && strstr(message, "temporary"))
        temporaries++;
    else if (strstr(message, "a mapping downloads"))
        downloads++;
    else if (strstr(message, "a mapping uploads"))
        uploads++;
    plans += strstr(message, "planning ") == message;
    allocations += strstr(message, "allocating ") == message;
}

int variant_count(void) { return variants; }
int temporary_count(void) { return temporaries; }
int plan_count(void) { return plans; }
int allocation_count(void) { return allocations; }
int download_count(void) { return downloads; }
int upload_count(void) { return uploads; }

static void use_device(omk_device *chosen)
{
    device = chosen;
    queue = omk_default_queue(chosen);
}

void use_device_with(const char *options)
{
    use_device(keep(omk_open(formatted("%s,%s", device_spec, options))));
}

bool runs_specialised_code(void) { return !strstr(device_spec, "specialise=off"); }

static void run_body(void **state)
{
    void (**body)(void) = *state;
    random_seed(1);
    (*body)();
}

void free_everything(void)
{
    const omk_status status = omk_finish(queue);
    while (cleanups) {
        struct cleanup *done = cleanups;
        cleanups = done->next;
        done->undo(done->object);
        free(done);
    }
    folder = NULL;
    use_device(shared_device);
    assert_ok(status);
}

static int clean_up(void **state)
{
    (void)state;
    omk_on_error(NULL, NULL);
    if (omk_queue_is_recording(queue))
        omk_release(omk_graph_end(queue, NULL));
    free_everything();
    return 0;
}

void add_test(const char *name, void (*body)(void))
{
    if (test_count == MAX_TESTS)
        abort();
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){name, run_body, NULL, clean_up, &bodies[test_count]};
    test_count++;
}

/* "2/3" keeps the second of every three tests, so that several processes can share the suite. */
static bool keep_share(const char *text)
{
    char *end;
    const unsigned long share = strtoul(text, &end, 10),
                        shares = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || share < 1 || share > shares)
        return false;
    size_t kept = 0;
    for (size_t i = share - 1; i < test_count; i += shares)
        tests[kept++] = tests[i];
    test_count = kept;
    return true;
}

int main(int count, char **arguments)
{
    if (count < 2 || count > 3) {
        fprintf(stderr, "usage: %s DEVICE-SPEC [TEST-NAME-PATTERN | SHARE/SHARES], or --list\n",
                arguments[0]);
        return 2;
    }
    if (strcmp(arguments[1], "--list") == 0) {
        for (size_t i = 0; i < test_count; i++)
            puts(tests[i].name);
        return 0;
    }
    device_spec = arguments[1];
    if (count == 3 && !keep_share(arguments[2]))
        cmocka_set_test_filter(arguments[2]);

    omk_on_log(OMK_LOG_DEBUG, count_message, NULL);
    shared_device = omk_open(device_spec);
    if (!shared_device) {
        fprintf(stderr, "%s\n", omk_last_error());
        return 1;
    }
    use_device(shared_device);
    const int failures = _cmocka_run_group_tests(device_spec, tests, test_count, NULL, NULL);
    omk_release(shared_device);
    return failures != 0;
}
