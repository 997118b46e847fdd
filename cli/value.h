/* The VALUE of a NAME=VALUE on the command line. */
#ifndef CLI_VALUE_H
#define CLI_VALUE_H

#include <omnikern.h>

enum value_kind {
    VALUE_NUMBER, /* 3, -1e-3, 0xff, nan or true */
    VALUE_INDEX,  /* index:AXIS */
    VALUE_BRACED, /* {1, 0, 0}, or a struct's initializer */
    VALUE_FILE    /* anything else */
};

enum value_kind value_kind(const char *text);
/* What NumPy would make of a VALUE_NUMBER or a VALUE_BRACED: bool, int64 or float64. */
omk_type value_type(const char *text);

/* A VALUE_NUMBER or a VALUE_INDEX, as the parameter's argument. */
bool value_read_scalar(const omk_parameter *parameter, const char *text, omk_arg *arg);

/* A VALUE_BRACED of numbers, nested to any rank, as a dense array of the parameter's type. */
omk_array *value_read_list(omk_queue *queue, const omk_parameter *parameter, const char *text);

/* A VALUE_FILE, loaded with those array options. */
omk_array *value_read_file(omk_queue *queue, const omk_parameter *parameter, const char *path,
                           const char *options);

#endif
