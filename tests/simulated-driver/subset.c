/* The conformance suite without its slowest tests. The linker sends each test's registration through here. */
#include "support.h"

#include <stdio.h>
#include <string.h>

static const char *const left_out[] = {
    "random_graphs_give_the_same_bits_planned_unfused_and_launched",
    "a_launch_reaches_past_two_to_the_31_elements",
    "random_launches_match_a_scalar_reference",
    "values_of_each_size_survive_a_write_and_a_read",
    "types_convert_on_load_and_store_as_c_does",
    "a_struct_that_carries_the_time_stops_compiling",
    "threads_share_a_kernel_and_devices",
};

void __real_add_test(const char *name, void (*body)(void));
void __wrap_add_test(const char *name, void (*body)(void));

static bool is_slow(const char *name)
{
    for (int i = 0; i < COUNT_OF(left_out); i++)
        if (strcmp(name, left_out[i]) == 0)
            return true;
    return strstr(name, "huge") != NULL;
}

void __wrap_add_test(const char *name, void (*body)(void))
{
    if (is_slow(name))
        printf("left to make test-full: %s\n", name);
    else
        __real_add_test(name, body);
}
