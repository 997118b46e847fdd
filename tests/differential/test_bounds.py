"""The bounds admit what a correct device may give, and refuse the usual mistakes."""

from fractions import Fraction

import folds
import numpy as np
import operations
import pytest
from bounds import Bounds

REDUCTIONS = {reduction.name: reduction for reduction in folds.REDUCTIONS}
X, Y = np.random.default_rng(1).uniform(0.5, 2, (2, 1000))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def bounds(name, *arguments):
    return operations.evaluate(
        operations.BY_NAME[name], [x if isinstance(x, Bounds) else Bounds.exactly(x) for x in arguments]
    )


def test_cancellation_admits_a_fused_and_an_unfused_product():
    expected = bounds("-", bounds("*", X, Y), X * Y)
    fused = np.array([float(Fraction(x) * Fraction(y) - Fraction(x * y)) for x, y in zip(X, Y, strict=True)])
    assert fused.any() and not expected.is_open.any()
    assert expected.admits(fused).all() and expected.admits(np.zeros_like(X)).all()
    assert not expected.admits(np.full_like(X, 1e-15)).any()


@pytest.mark.parametrize("name", ["exp", "log", "sin", "tan", "arctan"])
def test_a_math_function_may_be_off_by_4_ulp_but_not_by_32(name):
    right, expected = getattr(np, name)(X), bounds(name, X)
    assert expected.admits(right + 4 * np.spacing(right)).all()
    assert not expected.admits(right + 32 * np.spacing(right)).any()


def test_a_step_is_left_open_only_where_rounding_can_cross_it():
    expected = bounds("int32", bounds("exp", np.log([3.0, 3.5])))
    assert expected.is_open.tolist() == [True, False]
    assert expected.admits(np.int32([2, 2])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "arguments", "wrong"),
    [
        ("/", (1.0, 3.0), np.nextafter(1 / 3, 1)),
        ("*", (-1.0, 0.0), 0.0),
        ("%", (-1.0, 3.0), -1.0),
        ("//", (-7, 2), -3),
        ("<<", (1, 64), 1),
        ("maximum", (np.nan, 1.0), 1.0),
        ("log", (0.0,), np.nan),
        ("exp", (-np.inf,), 5e-324),
    ],
)
def test_a_wrong_special_case_is_refused(name, arguments, wrong):
    expected = bounds(name, *map(np.array, arguments))
    assert expected.admits(expected.value) and not expected.admits(np.array(wrong))


def test_a_sum_must_be_pairwise_and_whole():
    terms = np.full(50_000, 0.1, np.float32)
    expected = folds.reduce(REDUCTIONS["sum"], (0,), terms)
    assert expected.admits(np.array(terms.sum()))
    assert not expected.admits(np.array(terms.cumsum()[-1]))
    assert not expected.admits(np.array(terms[1:].sum()))


def test_a_product_is_left_open_only_if_some_order_overflows():
    expected = folds.reduce(
        REDUCTIONS["product"], (1,), np.array([[1e200, 1e-200, 1e200], [1e200, 1e-200, 3]])
    )
    assert expected.is_open.tolist() == [True, False]
    assert expected.admits(np.array([np.inf, 3.00000001])).tolist() == [True, False]
