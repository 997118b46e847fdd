/* Linear combinations. */
#include "support.h"

#include <math.h>

#define TRY_AXPBY(out, ...) omk_axpby(queue, out, OMK_ARGS(__VA_ARGS__))
#define AXPBY(out, ...) assert_ok(TRY_AXPBY(out, __VA_ARGS__))

TEST(axpby_updates_in_place_and_compiles_nothing_for_new_coefficients)
{
    omk_array *x = counting(OMK_SHAPE(70, 3), TILED), *y = counting(OMK_SHAPE(70, 3), TILED);
    const int temporaries = temporary_count();
    AXPBY(y, 2, x, 0.5, y);
    const int variants = variant_count();
    AXPBY(y, -1.5, x, 4, y);
    assert_int_equal(variant_count(), variants);
    assert_int_equal(temporary_count(), temporaries);
    assert_each(y, i, 8.5 * (double)i);
}

TEST(axpby_never_reads_an_array_whose_coefficient_is_zero)
{
    omk_array *out = VECTOR(OMK_F64, NAN, INFINITY), *unwritten = zeros(OMK_SHAPE(2), "init=none");
    AXPBY(out, 0, out, 3, VECTOR(OMK_F64, 1, 2), -0.0, unwritten);
    assert_holds(out, 3, 6);
    write_values(out, VALUES(NAN, 1));
    AXPBY(out, 0.0, out);
    assert_holds(out, 0, 0);
    write_values(out, VALUES(NAN, 1));
    assert_ok(omk_axpby(queue, out, 0, NULL));
    assert_holds(out, 0, 0);
}

TEST(axpby_broadcasts_and_computes_in_the_widest_real)
{
    omk_array *out = array_of(OMK_F32, OMK_SHAPE(2, 2), NULL, NULL);
    AXPBY(out, 1, VECTOR(OMK_F64, 1e9 + 1, 1e9 + 2), -1e9, VECTOR(OMK_I32, 1));
    assert_holds(out, 1, 2, 1, 2);
}

TEST(axpby_wraps_integers)
{
    omk_array *out = VECTOR(OMK_I16, 0, 0);
    AXPBY(out, 300, VECTOR(OMK_I16, 300, -1), -1, VECTOR(OMK_I16, 0, -32768));
    assert_holds(out, 90000 - 65536, 32768 - 300);
}

/* Term i is (i + 1) * {1, 2, 3}, but for every fourth, which is 0 * NaN. Of 73 that leaves 55: three passes.
 */
enum { TERMS = 73 };

static double sum_long(omk_array *out, int special_at, omk_array *special)
{
    omk_array *plain = VECTOR(OMK_F64, 1, 2, 3), *poison = VECTOR(OMK_F64, NAN, NAN, NAN);
    omk_arg terms[TERMS][2];
    double total = 0;
    for (int i = 0; i < TERMS; i++) {
        const int coefficient = i % 4 == 3 ? 0 : i + 1;
        terms[i][0] = omk_integer(coefficient);
        terms[i][1] = omk_arg_array(i == special_at ? special : coefficient != 0 ? plain : poison);
        total += coefficient;
    }
    assert_ok(omk_axpby(queue, out, (size_t)2 * TERMS, terms[0]));
    return total;
}

TEST(axpby_takes_more_terms_than_a_launch_with_the_output_among_them)
{
    static const int places[] = {0, 40, TERMS - 1};
    for (int i = 0; i < COUNT_OF(places); i++) {
        omk_array *line = VECTOR(OMK_F64, 1, 2, 3, 0), *front = slice(line, 0, 0, 3, 1);
        omk_array *out = i == 1 ? slice(line, 0, 1, 4, 1) : front;
        const double total = sum_long(out, places[i], front);
        assert_holds(out, total, 2 * total, 3 * total);
    }
}

TEST(axpby_checks_every_term_and_then_changes_nothing)
{
    omk_array *out = VECTOR(OMK_F64, 1, 2), *whole = VECTOR(OMK_I8, 1, 2);
    omk_array *foreign = keep(omk_array_new(keep(omk_open("serial")), OMK_F64, OMK_SHAPE(2), NULL));
    assert_fails(TRY_AXPBY(out, 2, out, 1), OMK_INVALID, "omk_axpby", "pairs", "got 3");
    assert_fails(TRY_AXPBY(out, out, 2), OMK_INVALID, "term 1", "no number");
    assert_fails(TRY_AXPBY(out, 2, out, 2, 2), OMK_INVALID, "term 2", "no array");
    assert_fails(TRY_AXPBY(out, 2, out, 0, zeros(OMK_SHAPE(3), NULL)), OMK_INVALID, "term 2", "(3)", "(2)");
    assert_fails(TRY_AXPBY(out, 2, zeros(OMK_SHAPE(2, 2), NULL)), OMK_INVALID, "(2, 2)", "(2)");
    assert_fails(TRY_AXPBY(out, 2, out, 0, foreign), OMK_INVALID, "term 2", "another device");
    assert_fails(TRY_AXPBY(foreign, 2, out), OMK_INVALID, "the output", "another device");
    assert_fails(TRY_AXPBY((omk_array *)keep(omk_read_only(out)), 2, out), OMK_INVALID, "read-only");
    assert_fails(TRY_AXPBY(whole, 0.5, whole), OMK_INVALID, "real number", "int8");
    assert_fails(TRY_AXPBY(whole, 128, whole), OMK_INVALID, "out of range", "int8");
    assert_fails(TRY_AXPBY(whole, 1, out), OMK_INVALID, "float64", "int8");
    assert_holds(out, 1, 2);
    assert_holds(whole, 1, 2);
}
