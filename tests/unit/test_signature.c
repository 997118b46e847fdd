#include <limits.h>

#include "lang_support.h"

/* ---- Parameters ---- */

static void each_kind_of_parameter_has_its_role_and_access(void **state)
{
    (void)state;
    const struct kernel kernel = kernel_from_text(
        "struct gas { double gamma; };\n"
        "float f(const double a, const double b[3][5], const double *c, double d[5], double *const e,\n"
        "        OMK_OUT double g[5], const struct gas *h, struct gas i, OMK_WHOLE const double *j,\n"
        "        OMK_WHOLE double k[4][4], double OMK_WHOLE (*m)[3], OMK_WHOLE const int n[][2]) { return 0; "
        "}");
    static const struct {
        const char *name;
        omk_role role;
        omk_access access;
        bool by_value, is_const;
        int rank;
        int64_t components, shape[2];
    } expected[] = {
        {"a", OMK_PER_POINT, OMK_READ, true, false, 0, 1, {0}},
        {"b", OMK_PER_POINT, OMK_READ, false, true, 2, 15, {3, 5}},
        {"c", OMK_PER_POINT, OMK_READ, false, true, 0, 1, {0}},
        {"d", OMK_PER_POINT, OMK_READ_WRITE, false, false, 1, 5, {5}},
        {"e", OMK_PER_POINT, OMK_READ_WRITE, false, false, 0, 1, {0}},
        {"g", OMK_PER_POINT, OMK_WRITE, false, false, 1, 5, {5}},
        {"h", OMK_STRUCT, OMK_READ, false, true, 0, 1, {0}},
        {"i", OMK_STRUCT, OMK_READ, true, false, 0, 1, {0}},
        {"j", OMK_WHOLE_ARRAY, OMK_READ, false, true, 1, 1, {-1}},
        {"k", OMK_WHOLE_ARRAY, OMK_READ_WRITE, false, false, 2, 1, {4, 4}},
        {"m", OMK_WHOLE_ARRAY, OMK_READ_WRITE, false, false, 2, 1, {-1, 3}},
        {"n", OMK_WHOLE_ARRAY, OMK_READ, false, true, 2, 1, {-1, 2}},
        {"result", OMK_PER_POINT, OMK_WRITE, true, false, 0, 1, {0}},
    };
    assert_int_equal(kernel.signature->parameter_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct parameter *parameter = &kernel.signature->parameters[i];
        assert_string_equal(parameter->public.name, expected[i].name);
        assert_int_equal(parameter->public.role, expected[i].role);
        assert_int_equal(parameter->public.access, expected[i].access);
        assert_int_equal(parameter->by_value, expected[i].by_value);
        assert_int_equal(parameter->is_const, expected[i].is_const);
        assert_int_equal(parameter->is_result, i + 1 == COUNT_OF(expected));
        assert_int_equal(parameter->components, expected[i].components);
        assert_int_equal(parameter->public.rank, expected[i].rank);
        for (int axis = 0; axis < expected[i].rank; axis++)
            assert_int_equal(parameter->public.shape[axis], expected[i].shape[axis]);
    }
    kernel_free(kernel);
}

static void every_element_type_is_known_by_all_of_its_names(void **state)
{
    (void)state;
    static const struct {
        const char *written, *spelling;
        omk_type type;
    } types[] = {
        {"_Bool", "_Bool", OMK_BOOL},
        {"bool", "bool", OMK_BOOL},
        {"char", "char", CHAR_MIN < 0 ? OMK_I8 : OMK_U8},
        {"signed char", "signed char", OMK_I8},
        {"uint8_t", "uint8_t", OMK_U8},
        {"short int", "short", OMK_I16},
        {"short unsigned", "unsigned short", OMK_U16},
        {"signed", "int", OMK_I32},
        {"unsigned", "unsigned int", OMK_U32},
        {"long", "long", OMK_I64},
        {"ptrdiff_t", "ptrdiff_t", OMK_I64},
        {"long unsigned const long int", "unsigned long long", OMK_U64},
        {"size_t", "size_t", OMK_U64},
        {"float", "float", OMK_F32},
        {"real", "real", OMK_F64},
        {"fixed", "real", OMK_F64},
        {"enum side", "enum side", OMK_I32},
        {"color", "color", OMK_U32},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "typedef double real; typedef const real fixed; enum side { LEFT = -1, RIGHT };"
                 "typedef enum { RED } color; void f(%s x[2]) {}",
                 types[i].written);
        const struct kernel kernel = kernel_from_text(text);
        assert_int_equal(kernel.signature->parameters[0].public.type, types[i].type);
        assert_string_equal(kernel.signature->parameters[0].type_spelling, types[i].spelling);
        kernel_free(kernel);
    }
}

static void the_real_type_is_the_one_asked_for(void **state)
{
    (void)state;
    struct kernel kernel =
        kernel_from_text("struct s { omk_real_t a, b; };\n"
                         "omk_real_t f(struct s s, char x[sizeof(omk_real_t)]) { return 0; }");
    struct signature *single;
    assert_int_equal(signature_read(kernel.source, "f", OMK_F32, &single), OMK_OK);
    assert_int_equal(single->parameters[0].public.size, 2 * sizeof(float));
    assert_int_equal(single->parameters[1].components, sizeof(float));
    assert_int_equal(single->parameters[2].public.type, OMK_F32);
    assert_int_equal(kernel.signature->parameters[2].public.type, OMK_F64);
    signature_free(single);
    kernel_free(kernel);
}

static void declarations_read_in_all_of_their_forms(void **state)
{
    (void)state;
    assert_declares("void f(void) {}", "");
    assert_declares("static inline void f() {}", "");
    assert_declares("void f(double *);\nvoid f(double x[2]) {}\nvoid f(double *y);", "double x[2]");
    assert_declares("typedef float row[3]; typedef row grid[2]; void f(const grid a, row b[4]) {}",
                    "const float a[2][3], float b[4][3]");
    assert_declares("typedef double *out; void f(const out x) {}", "double *x");
    assert_declares("void f(double x[static restrict 3], double y[const 2], volatile int *__restrict__ z) {}",
                    "double x[3], double y[2], volatile int32_t *z");
    assert_declares("double (f)(double (x)[2], float, register int n) {}",
                    "double x[2], float argument2, int32_t n, double result");
    assert_declares("typedef int count; void f(float count) {}", "float count");
    assert_declares("#define KERNEL(name, ...) void name(__VA_ARGS__)\nKERNEL(f, float x[2]) {}",
                    "float x[2]");
    assert_declares("__device__ __attribute__((hot)) void f(float x __attribute__((unused))) {}", "float x");
}

static void marks_survive_macros_and_fallback_definitions(void **state)
{
    (void)state;
    assert_declares(
        "#define OMK_OUT\n#ifndef OMK_WHOLE\n#define OMK_WHOLE\n#endif\n#define OUT(t) OMK_OUT t\n"
        "void f(OUT(double) x[2], const OMK_WHOLE float *t) {}",
        "OMK_OUT double x[2], OMK_WHOLE const float *t");
}

static void declarations_that_the_kernel_does_not_need_are_skipped(void **state)
{
    (void)state;
    assert_declares(
        "_Pragma(\"GCC optimize 3\") _Static_assert(sizeof(FILE) > 1, \"}\");\n"
        "extern int renamed(int) __asm__(\"other\"); __asm__(\"nop\");\n"
        "typedef double vector __attribute__((vector_size(32))); static _Alignas(64) char pad[M];\n"
        "struct odd { FILE file; long double wide; __typeof__(1) a; int rest[]; };\n"
        "enum { BAD = offsetof(struct odd, a), WORSE, GOOD = 2 }; void (*(*hooks[2])(int))(void);\n"
        "int old(a, b) int a; int b; { return a; } UNKNOWN(1, 2) int g(void) { return '}'; }\n"
        "struct holder { struct odd *odd; };\n"
        "void f(float x[GOOD], struct holder h) { this is ( not C }",
        "float x[2], struct holder h");
}

/* The compiler of this test gives the expected value. */
#define EXTENT(expression)                 \
    {                                      \
#expression, (int64_t)(expression) \
    }

SHARED_WITH_READER(constants, enum {TWO = 2, THREE, MASK = 1 << THREE};
                   const short table[][2] = {{1, 2}, {3, 4}, {5, 6}};);

static void extents_are_constant_expressions(void **state)
{
    (void)state;
    const struct {
        const char *text;
        int64_t value;
    } extents[] = {
        EXTENT(TWO + THREE * MASK - 7 / 2 % 2),
        EXTENT((MASK | 1) ^ (0x1F & 012)),
        EXTENT(-7 / 2 + -7 % 4 + 10),
        EXTENT(~0U >> 28),
        EXTENT((-16 >> 2) + 5),
        EXTENT(0xFFFFFFFF + 3),
        EXTENT(4294967295 + 3 > 5 ? 6 : 7),
        EXTENT((unsigned char)260 + (signed char)255 + (_Bool)7),
        EXTENT((int)2.75 + (int)1e1F),
        EXTENT('c' - '\141' + !0 + (2 <= 2) + (2 != 2)),
        EXTENT(sizeof(long) + sizeof(char[3][5]) + sizeof(void *) + _Alignof(short) + sizeof 1.0F),
        EXTENT(sizeof table / sizeof table[0] + sizeof(*table)),
        EXTENT(UINT8_MAX + CHAR_BIT + INT64_C(1)),
    };
    for (size_t i = 0; i < COUNT_OF(extents); i++) {
        char text[512];
        snprintf(text, sizeof text, "%s void f(char x[%s]) {}", constants, extents[i].text);
        const struct kernel kernel = kernel_from_text(text);
        assert_int_equal(kernel.signature->parameters[0].public.shape[0], extents[i].value);
        kernel_free(kernel);
    }
}

static void a_conclusion_keeps_the_users_tokens_while_they_mean_the_same(void **state)
{
    (void)state;
    const struct kernel kernel = kernel_from_text(
        "#define N 2\n#define M 3\nvoid f(float a[static N /* twice */\n+ N][M], float b[M]) {}\n"
        "#undef M\n#define M 4\n");
    assert_int_equal(kernel.signature->conclusion_count, 2);
    assert_string_equal(kernel.signature->conclusions[0].condition, "(N + N) == 4");
    assert_string_equal(kernel.signature->conclusions[0].subject, "the first extent of a");
    assert_string_equal(kernel.signature->conclusions[1].condition, "(3) == 3");
    kernel_free(kernel);
}

/* ---- Structs ---- */

/* clang-format off */
SHARED_WITH_READER(structs,
    struct wall { char kind; double normal[2]; };
    struct nested { short a; struct wall walls[2]; const float *table; union { int i; char *p; } any; bool z; };
    struct bits { char a; unsigned b : 3, c : 9; int : 0; unsigned d : 30, e : 4; char z; };
    struct __attribute__((packed)) packed { char a; double b; unsigned c : 31, d : 3; short z; };
    struct aligned { char a; _Alignas(32) char b; int c __attribute__((packed)); char z; } __attribute__((aligned(64)));
    struct anonymous { char a; struct { char b; long c; }; union { float d; char e[5]; }; char z; };
    enum __attribute__((packed)) small { SMALL = 200 };
    typedef double loose __attribute__((aligned(2)));
    struct others { enum small a; loose b; void (*c)(int); char z; };
);
/* clang-format on */

static struct kernel kernel_with_struct(const char *type)
{
    struct text text = {0};
    text_printf(&text, "%s void f(const %s *s) {}", structs, type);
    const struct kernel kernel = kernel_from_text(text.data);
    text_free(&text);
    return kernel;
}

static void assert_layout(struct kernel kernel, size_t size, size_t alignment, size_t last_offset)
{
    const struct parameter *parameter = &kernel.signature->parameters[0];
    assert_int_equal(parameter->public.size, size);
    assert_int_equal(parameter->alignment, alignment);
    assert_string_equal(parameter->members[parameter->member_count - 1].path, "z");
    assert_int_equal(parameter->members[parameter->member_count - 1].offset, last_offset);
    kernel_free(kernel);
}

#define LAYOUT_OF(type) sizeof(type), _Alignof(type), offsetof(type, z)

static void structs_are_laid_out_as_the_compiler_does(void **state)
{
    (void)state;
    assert_layout(kernel_with_struct("struct nested"), LAYOUT_OF(struct nested));
    assert_layout(kernel_with_struct("struct bits"), LAYOUT_OF(struct bits));
    assert_layout(kernel_with_struct("struct packed"), LAYOUT_OF(struct packed));
    assert_layout(kernel_with_struct("struct aligned"), LAYOUT_OF(struct aligned));
    assert_layout(kernel_with_struct("struct anonymous"), LAYOUT_OF(struct anonymous));
    assert_layout(kernel_with_struct("struct others"), LAYOUT_OF(struct others));
}

static void pragma_pack_applies_until_it_is_popped(void **state)
{
    (void)state;
#pragma pack(push, 2)
    struct tight {
        char a;
        double z;
    };
#pragma pack(pop)
    struct after {
        struct tight a;
        double z;
    };
    assert_layout(kernel_from_text("#pragma pack(push, 2)\nstruct tight { char a; double z; };\n"
                                   "#pragma pack(pop)\nvoid f(struct tight s) {}"),
                  LAYOUT_OF(struct tight));
    assert_layout(
        kernel_from_text("#pragma pack(push, 2)\nstruct tight { char a; double z; };\n#pragma pack(pop)\n"
                         "typedef struct after t; struct after { struct tight a; double z; };\n"
                         "void f(t s) {}"),
        LAYOUT_OF(struct after));
}

#define MEMBER(path, type, has_pointer)                                 \
    {                                                                   \
#path, offsetof(struct nested, path), sizeof(type), has_pointer \
    }

static void a_pushed_macro_comes_back_when_it_is_popped(void **state)
{
    (void)state;
    const struct kernel kernel =
        kernel_from_text("#define N 2\n#pragma push_macro(\"N\")\n#pragma push_macro(\"M\")\n"
                         "#undef N\n#define N 3\n#define M 4\n"
                         "#pragma pop_macro(\"N\")\n#pragma pop_macro(\"N\")\n#pragma pop_macro(\"M\")\n"
                         "#ifndef M\n#define M 5\n#endif\nvoid f(double u[N][M]) {}");
    assert_string_equal(kernel.signature->parameters[0].public.declaration, "double u[2][5]");
    kernel_free(kernel);
}

static void members_are_flattened_without_padding(void **state)
{
    (void)state;
    static const struct member expected[] = {
        MEMBER(a, short, false),
        MEMBER(walls[0].kind, char, false),
        MEMBER(walls[0].normal[0], double, false),
        MEMBER(walls[0].normal[1], double, false),
        MEMBER(walls[1].kind, char, false),
        MEMBER(walls[1].normal[0], double, false),
        MEMBER(walls[1].normal[1], double, false),
        MEMBER(table, float *, true),
        MEMBER(any, char *, true),
        MEMBER(z, bool, false),
    };
    const struct kernel kernel = kernel_with_struct("struct nested");
    const struct parameter *parameter = &kernel.signature->parameters[0];
    assert_int_equal(parameter->member_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(parameter->members[i].path, expected[i].path);
        assert_int_equal(parameter->members[i].offset, expected[i].offset);
        assert_int_equal(parameter->members[i].size, expected[i].size);
        assert_int_equal(parameter->members[i].has_pointer, expected[i].has_pointer);
    }
    kernel_free(kernel);
}

static void a_run_of_bit_fields_is_one_member_with_no_path(void **state)
{
    (void)state;
    const struct kernel kernel = kernel_with_struct("struct packed");
    const struct member *run = &kernel.signature->parameters[0].members[2];
    assert_null(run->path);
    assert_int_equal(run->offset, offsetof(struct packed, b) + sizeof(double));
    assert_int_equal(run->offset + run->size, offsetof(struct packed, z));
    kernel_free(kernel);
}

/* ---- Bare pointers ---- */

static void a_bare_pointer_may_be_used_as_one_component(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "*x = a * *x + a * x[0] - -*x;",
        "(*x)++; ++*x; x[0]--; *(x) = (x)[(0)]; (void)x;",
        "if (a) *x = (int)*x; else *x = sizeof *x; return *x;",
        "a = (a & x[0]) + ((a) & *x) + (g(a) & *x);",
        "s.x[1] = p->x[2]; struct x *q; goto x_end;",
        "{ int y = *x, x[3] = {0}; x[2] = a * x[1]; } *x = 1;",
        "for (int x = 0; x < 3; x++) { a *= x; } for (long x = 0;;) a = a * x;",
        "{ local_type x = 2; g(x); } struct { int x; } s;",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char text[256];
        snprintf(text, sizeof text, "void f(int *x) { %s }", bodies[i]);
        assert_declares(text, "int32_t *x");
    }
}

static void any_other_use_of_a_bare_pointer_is_refused_at_its_line(void **state)
{
    (void)state;
    static const char *const uses[] = {
        "x[1] = 0;",
        "x[i] = 0;",
        "x[0 + 1] = 0;",
        "*(x + 1) = 0;",
        "*x++ = 0;",
        "*++x = 0;",
        "*(x)-- = 0;",
        "g(x);",
        "g(x)[0];",
        "g(&x[0]);",
        "g(&*x);",
        "g(&(x[0]));",
        "g((char *)&x[0]);",
        "int *y = x;",
        "a = a * x;",
        "return &x[0];",
        "AT(x, 2) = 0;",
        "{ int x; } x[1] = 0;",
        "0[x + 1] = 0;",
        "int y[2] = {x[1]};",
        "for (int x = 0;;) {} x[1] = 0;",
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        char text[256];
        snprintf(text, sizeof text, "#define AT(p, i) (p)[i]\nvoid f(int *x)\n{\n*x = 0;\n%s\n}", uses[i]);
        assert_refused(text, 5, "x[N]");
    }
}

/* ---- Refusals ---- */

static void what_cannot_be_a_kernel_is_refused_with_advice(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"void f(int n, ...) {}", "variable number of arguments"},
        {"void f(int n, double x[n]) {}", "parameter x of f: an extent must be a constant"},
        {"enum { n = 2 }; void f(int n, double x[2][n]) {}", "n is not a constant"},
        {"const int n = 2; void f(double x[n]) {}", "use a number, a macro or an enumerator"},
        {"void f(double x[N]) {}", "N is not a macro"},
        {"void f(double x[0]) {}", "at least 1"},
        {"void f(double x[1 - 2]) {}", "1 - 2 is negative"},
        {"void f(double x[2.0]) {}", "not an integer"},
        {"void f(double x[2147483647 + 1]) {}", "overflows"},
        {"void f(double x[]) {}", "OMK_WHOLE"},
        {"void f(double (*x)[3]) {}", "OMK_WHOLE"},
        {"void f(long double x) {}", "use double"},
        {"long double f(void) {}", "the result of f: long double"},
        {"void f(double _Complex z) {}", "double z[2]"},
        {"void f(double **x) {}", "pointer to pointers"},
        {"void f(OMK_WHOLE double *x[2]) {}", "pointer to pointers"},
        {"void f(void *x) {}", "name the type"},
        {"void f(double (*g)(double)) {}", "a function cannot be passed"},
        {"void f(double g(double)) {}", "a function cannot be passed"},
        {"void f(real x) {}", "the type real is unknown"},
        {"void f(const struct absent *s) {}", "struct absent is not defined"},
        {"void f(struct s *s) {}", "make it const"},
        {"void f(const struct s s[2]) {}", "an array of structs"},
        {"struct s f(void) {}", "cannot return a struct"},
        {"double *f(void) {}", "cannot return a pointer"},
        {"void f(OMK_OUT const double x[2]) {}", "both OMK_OUT and const"},
        {"void f(OMK_OUT double x) {}", "OMK_OUT needs a pointer"},
        {"void f(OMK_WHOLE double x) {}", "OMK_WHOLE needs a pointer"},
        {"typedef OMK_OUT double out; void f(out *x) {}", "not in a typedef"},
        {"typedef float v __attribute__((vector_size(16))); void f(v x) {}", "vector_size"},
        {"struct t { int n, rest[]; }; void f(struct t t) {}", "no extent"},
        {"struct t { struct t t; }; void f(struct t t) {}", "struct t is not defined"},
        {"void f(const struct odd *odd) {}", "long double is not supported; use double (see k.c:1)"},
        {"void f(a) int a; {}", "cannot read the declaration of f"},
        {"void f(double x y) {}", "expected a comma or ), got y"},
        {"void f(char x[128][128], char y) {}", "limit of 16384 components"},
        {"void f(char x[1][1][1][1][1][1][1][1][1][1][1][1][1]) {}", "limit of 12 extents"},
        {"struct t { char a[1 << 20], b; }; void f(struct t t) {}", "limit of 1048576"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "struct s { int a; }; struct odd { long double a; };\n%s", cases[i][0]);
        assert_refused(text, 2, cases[i][1]);
    }
    assert_refused("#include <complex.h>\nvoid f(float complex z) {}", 2, "complex numbers");
}

static void the_result_counts_towards_the_limit_on_parameters(void **state)
{
    (void)state;
    struct text text = {0};
    text_add(&text, "void f(int");
    add_repeated(&text, ", int", OMK_MAX_ARGUMENTS - 1);
    text_add(&text, ") {}");
    kernel_free(kernel_from_text(text.data));
    memcpy(text.data, "long", 4);
    assert_refused(text.data, 1, "limit of 40 parameters");
    text_free(&text);
}

static void a_missing_function_lists_those_that_are_there(void **state)
{
    (void)state;
    assert_request_fails(&(struct source_request){.path = "k.c", .text = "int f; void g() {} void h() {}"},
                         OMK_INVALID, "k.c has no function f; it defines g, h");
    assert_request_fails(&(struct source_request){.text = "void f(void);"}, OMK_INVALID,
                         "declares but does not define the function f");
    assert_request_fails(&(struct source_request){.text = ""}, OMK_INVALID, "it defines no functions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_parameter_has_its_role_and_access),
        cmocka_unit_test(every_element_type_is_known_by_all_of_its_names),
        cmocka_unit_test(the_real_type_is_the_one_asked_for),
        cmocka_unit_test(declarations_read_in_all_of_their_forms),
        cmocka_unit_test(marks_survive_macros_and_fallback_definitions),
        cmocka_unit_test(declarations_that_the_kernel_does_not_need_are_skipped),
        cmocka_unit_test(extents_are_constant_expressions),
        cmocka_unit_test(a_conclusion_keeps_the_users_tokens_while_they_mean_the_same),
        cmocka_unit_test(structs_are_laid_out_as_the_compiler_does),
        cmocka_unit_test(pragma_pack_applies_until_it_is_popped),
        cmocka_unit_test(a_pushed_macro_comes_back_when_it_is_popped),
        cmocka_unit_test(members_are_flattened_without_padding),
        cmocka_unit_test(a_run_of_bit_fields_is_one_member_with_no_path),
        cmocka_unit_test(a_bare_pointer_may_be_used_as_one_component),
        cmocka_unit_test(any_other_use_of_a_bare_pointer_is_refused_at_its_line),
        cmocka_unit_test(what_cannot_be_a_kernel_is_refused_with_advice),
        cmocka_unit_test(the_result_counts_towards_the_limit_on_parameters),
        cmocka_unit_test(a_missing_function_lists_those_that_are_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
