/* Each kernel has one construct that a target cannot take. A comment on its line gives the kernel, the
 * back ends that try it, and part of the advice. */
#ifdef WITH_CLOCK
#include <time.h> /* header, cuda hip opencl: under #ifndef OMNIKERN */
#endif

#define WIDE long double

struct point {
    double x, y;
};
struct segment {
    struct point from, to;
};
struct flags {
    unsigned low : 4; /* bit_field, opencl: shifts and masks */
};
struct list {
    int count, items[]; /* flexible, cuda: give it the extent 1 */
};

static double total; /* mutable, cuda hip opencl: make it const */
static const double small[2] = {1, 2}, large[1000] = {1};
static const double *const rows[] = {small, large}; /* pointers, opencl: keep an index */

static double first(const double *x) { return x[0]; }
static const double *table(void) { return small; } /* escape, opencl: let the caller pass the constant */
static int index_of(const double *x) { return x - small; } /* compared, opencl: pass an index */
static int is_even(int n);
static int is_odd(int n) { return n > 0 && is_even(n - 1); } /* recursion, cuda opencl: write a loop */
static int is_even(int n) { return n == 0 || is_odd(n - 1); }

double header(double x) { return x; }
double flexible(double x) { return x * sizeof(struct list); }
double mutable(double x) { return total += x; }
double pointers(int i) { return rows[i][0]; }
double escape(int i) { return table()[i]; }
int compared(int i) { return index_of(small + i); }
int recursion(int n) { return is_even(n); }
int bit_field(unsigned n) { return (struct flags){n}.low; }
double wide(double x) { return (long double)x * x; }         /* wide, cuda opencl: use double */
double in_macro(double x) { return (WIDE)x * x; }            /* in_macro, cuda hip opencl: use double */
double suffix(double x) { return x * 0.1L; }                 /* suffix, cuda: drop the L */
double imaginary(double x) { return (_Complex double)x; }    /* imaginary, hip: a struct of two reals */
double too_large(double x) { return x * first(large); }      /* too_large, opencl: only index it */
double literal(double x) { return first((double[]){x, 1}); } /* literal, hip opencl: declare a local */
double generic(double x) { return _Generic(x, double : 1); } /* generic, cuda: by its name */
double order(double x) { return (struct point){.y = x, .x = 1}.y; }  /* order, cuda: as the struct does */
double mixed(double x) { return (struct point){x, .y = 1}.x; }       /* mixed, cuda: name all of them */
double nested(double x) { return (struct segment){.to.x = x}.to.x; } /* nested, cuda: .a = {.b = 1} */

double indexed(int i)
{
    const double row[3] = {[2] = 1}; /* indexed, cuda: list the elements in order */
    return row[i];
}

double counter(double x)
{
    static int calls; /* counter, cuda opencl: make it const */
    return x * ++calls;
}

double inner_block(int i)
{
    const double *row = small;
    if (i >= 0) {
        static const double rising[2] = {1, 2};
        row = rising; /* inner_block, opencl: move the constant to file scope */
    }
    return row[i];
}

double variable_length(int n)
{
    double row[n]; /* variable_length, cuda hip opencl: a macro or an enum */
    return row[0] = n;
}

double function_pointer(double x)
{
    double (*pick)(const double *) = first; /* function_pointer, opencl: choose with a switch */
    return pick(&x);
}
