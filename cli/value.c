#include "value.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "messages.h"

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ",{}"
#define INDEX_PREFIX "index:"

static bool is_boolean(const char *text) { return strcmp(text, "true") == 0 || strcmp(text, "false") == 0; }

static int base_of(const char *text) { return strpbrk(text, "xX") ? 16 : 10; }

static bool is_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return (end != text && *end == '\0') || is_boolean(text);
}

enum value_kind value_kind(const char *text)
{
    const char *start = text + strspn(text, BLANKS);
    const size_t length = strlen(start);
    if (length >= strlen(".npy") && strcmp(start + length - strlen(".npy"), ".npy") == 0)
        return VALUE_FILE;
    if (*start == '{')
        return VALUE_BRACED;
    if (strncmp(text, INDEX_PREFIX, strlen(INDEX_PREFIX)) == 0)
        return VALUE_INDEX;
    return is_number(text) ? VALUE_NUMBER : VALUE_FILE;
}

omk_type value_type(const char *text)
{
    omk_type type = OMK_BOOL;
    char *copy = allocated(strdup(text)), *rest, *end;
    for (const char *word = strtok_r(copy, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        (void)strtoll(word, &end, base_of(word));
        if (!is_boolean(word) && type != OMK_F64)
            type = *end == '\0' ? OMK_I64 : OMK_F64;
    }
    free(copy);
    return type;
}

/* Integers go to the library as integers: it checks their range, and a double would lose their low bits. */
static bool read_number(const omk_parameter *parameter, const char *text, omk_arg *arg)
{
    if (!is_number(text))
        return fail("%s: expected a number, got '%s'", parameter->name, text);
    if (is_boolean(text)) {
        *arg = omk_unsigned(*text == 't');
        return true;
    }

    const int base = base_of(text);
    char *end;
    errno = 0;
    *arg =
        strchr(text, '-') ? omk_integer(strtoll(text, &end, base)) : omk_unsigned(strtoull(text, &end, base));
    bool overflows = errno == ERANGE;
    if (*end != '\0' || parameter->type == OMK_F32 || parameter->type == OMK_F64) {
        errno = 0;
        const double real = parameter->type == OMK_F32 ? strtof(text, NULL) : strtod(text, NULL);
        overflows = errno == ERANGE && isinf(real);
        *arg = omk_real(real);
    }
    return !overflows ||
           fail("%s: %s is out of range for %s", parameter->name, text, omk_type_name(parameter->type));
}

static bool read_index(const omk_parameter *parameter, const char *text, omk_arg *arg)
{
    const char *digits = text + strlen(INDEX_PREFIX);
    char *end;
    const long axis = strtol(digits, &end, 10);
    if (end == digits || *end != '\0' || axis < -OMK_MAX_RANK || axis >= OMK_MAX_RANK)
        return fail("%s: expected a point axis, as in index:0 or index:-1, got '%s'", parameter->name, text);
    *arg = omk_index((int)axis);
    return true;
}

bool value_read_scalar(const omk_parameter *parameter, const char *text, omk_arg *arg)
{
    return value_kind(text) == VALUE_INDEX ? read_index(parameter, text, arg)
                                           : read_number(parameter, text, arg);
}

struct list {
    const omk_parameter *parameter;
    const char *text, *at;
    int rank;                    /* the number of braces before the first number */
    int64_t shape[OMK_MAX_RANK]; /* an extent is 0 until the first list of that depth has closed */
    int64_t count;
    omk_arg *numbers;
};

static bool take(struct list *list, char symbol)
{
    list->at += strspn(list->at, BLANKS);
    const bool found = *list->at == symbol;
    list->at += found;
    return found;
}

static bool expected(const struct list *list, const char *what)
{
    if (*list->at == '\0')
        return fail("%s: expected %s at the end of the list", list->parameter->name, what);
    return fail("%s: expected %s in the list, got '%.20s'", list->parameter->name, what, list->at);
}

static bool read_element(struct list *list)
{
    list->at += strspn(list->at, BLANKS);
    const size_t length = strcspn(list->at, SEPARATORS);
    if (length == 0)
        return expected(list, "a number");
    char *word = allocated(strndup(list->at, length));
    const bool succeeded = read_number(list->parameter, word, &list->numbers[list->count++]);
    free(word);
    list->at += length;
    return succeeded;
}

static bool read_nested(struct list *list, int depth)
{
    if (depth == list->rank)
        return read_element(list);
    if (!take(list, '{'))
        return expected(list, "'{'");

    int64_t extent = 0;
    for (bool more = true; extent == 0 || !take(list, '}'); more = take(list, ','), extent++)
        if (!(more ? read_nested(list, depth + 1) : expected(list, "',' or '}'")))
            return false;
    if (list->shape[depth] != 0 && list->shape[depth] != extent)
        return fail("%s: the rows of the list differ in length", list->parameter->name);
    list->shape[depth] = extent;
    return true;
}

static bool read_list(struct list *list)
{
    while (take(list, '{'))
        list->rank++;
    if (list->rank > OMK_MAX_RANK)
        return fail("%s: the list has more than the limit of %d axes", list->parameter->name, OMK_MAX_RANK);
    list->at = list->text;
    return read_nested(list, 0) && (take(list, '\0') || expected(list, "nothing more"));
}

/* omk_fill converts each number, and refuses one that does not fit, as a launch does. */
static bool fill_element(omk_queue *queue, omk_array *flat, const struct list *list, int64_t index)
{
    omk_array *element = omk_select(flat, 0, index);
    const omk_status status = omk_fill(queue, element, list->numbers[index]);
    omk_release(element);
    if (status == OMK_INVALID)
        return fail("%s: element %" PRId64 " of %s does not fit %s", list->parameter->name, index, list->text,
                    omk_type_name(list->parameter->type));
    return library_check(status == OMK_OK, list->parameter->name);
}

static omk_array *array_of_list(omk_queue *queue, const struct list *list)
{
    omk_array *array =
        omk_array_new(omk_queue_device(queue), list->parameter->type, list->rank, list->shape, NULL);
    omk_array *flat = omk_reshape(array, 1, &list->count);
    bool filled = library_check(flat != NULL, list->parameter->name);
    for (int64_t i = 0; i < list->count && filled; i++)
        filled = fill_element(queue, flat, list, i);
    omk_release(flat);
    if (filled)
        return array;
    omk_release(array);
    return NULL;
}

omk_array *value_read_list(omk_queue *queue, const omk_parameter *parameter, const char *text)
{
    struct list list = {.parameter = parameter, .text = text, .at = text};
    list.numbers = allocated(calloc(strlen(text), sizeof *list.numbers));
    omk_array *array = read_list(&list) ? array_of_list(queue, &list) : NULL;
    free(list.numbers);
    return array;
}

omk_array *value_read_file(omk_queue *queue, const omk_parameter *parameter, const char *path,
                           const char *options)
{
    if (!strstr(path, ".npy") && !strchr(path, '/') && access(path, F_OK) != 0 && errno == ENOENT) {
        complain("%s: '%s' is neither a number nor a file that exists", parameter->name, path);
        return NULL;
    }
    omk_array *array = omk_array_load(queue, path, options);
    library_check(array != NULL, parameter->name);
    return array;
}
