/* Heat spreads along a rod whose ends stay cold, in whole-array operations. The rod starts as half a sine
 * wave, which keeps its shape and decays as exp(-pi^2 t). */
#include <omnikern.h>
#include <stdio.h>

enum { INTERVALS = 50, STEPS = 500 };
static const double pi = 3.141592653589793, dx = 1.0 / INTERVALS, end_time = 0.05;

/* Prints an array of one element, and releases it. */
static void print_number(omk_queue *queue, const char *name, omk_array *array)
{
    double value;
    omk_read(queue, array, &value, sizeof value);
    printf("%s %.4g\n", name, value);
    omk_release(array);
}

/* The views overlap the output, so each step acts as if it read all three before it wrote. */
static void diffuse(omk_queue *queue, omk_array *u)
{
    const double rate = end_time / STEPS / (dx * dx);
    omk_array *left = omk_slice(u, 0, 0, -2, 1), *centre = omk_slice(u, 0, 1, -1, 1);
    omk_array *right = omk_slice(u, 0, 2, OMK_END, 1);
    for (int step = 0; step < STEPS; step++)
        omk_axpby(queue, centre, OMK_ARGS(rate, left, 1 - 2 * rate, centre, rate, right));
    omk_release(right);
    omk_release(centre);
    omk_release(left);
}

int main(void)
{
    omk_on_error(omk_exit_on_error, NULL);
    omk_device *device = omk_open("auto");
    omk_queue *queue = omk_default_queue(device);
    omk_kernel *mode = omk_kernel_from_expression("x, k, t", "sin(k*x) * exp(-k**2 * t)", NULL);

    omk_array *x = omk_linspace(queue, OMK_F64, 0, 1, INTERVALS + 1, NULL);
    omk_array *u = omk_apply(queue, mode, OMK_ARGS(x, pi, 0.0));
    diffuse(queue, u);
    print_number(queue, "peak", omk_reduce(queue, OMK_MAX, u, OMK_ALL_AXES)); /* 0.6104 */

    omk_array *error = omk_apply(queue, mode, OMK_ARGS(x, pi, end_time));
    omk_axpby(queue, error, OMK_ARGS(1, u, -1, error));
    print_number(queue, "error", omk_reduce(queue, OMK_NORM_MAX, error, OMK_ALL_AXES)); /* 4.957e-05 */

    omk_release(error);
    omk_release(u);
    omk_release(x);
    omk_release(mode);
    omk_release(device);
}
