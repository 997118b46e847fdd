#include "json.h"

#include <stdio.h>

void print_json_member(const char *key, const char *string)
{
    printf("\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ' || *c > '~')
            printf("\\u%04x", *c);
        else
            printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    fputs("\", ", stdout);
}
