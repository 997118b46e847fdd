"""Reductions: NumPy's result for each, and the bounds that hold in whatever order its terms are taken."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import operations
from bounds import Bounds, hull, with_either_zero


@dataclass
class Grouping:
    """Which terms go into which result."""

    fold: Callable  # fold(ufunc, terms, identity)
    depth: int  # the most additions that a term may pass through


def pairwise_depth(count):
    """That of a balanced tree above short runs that are added in turn."""
    return min(count, count.bit_length() + 24)


def over_axes(shape, axes):
    axes = np.lib.array_utils.normalize_axis_tuple(axes, len(shape))
    count = int(np.prod([shape[axis] for axis in axes]))
    return Grouping(
        lambda ufunc, terms, identity: ufunc.reduce(terms, axes, initial=identity), pairwise_depth(count)
    )


def into_slots(slots, size):
    def fold(ufunc, terms, identity):
        results = np.full(size, identity, terms.dtype)
        ufunc.at(results, slots, terms)
        return results

    return Grouping(fold, int(np.bincount(slots).max(initial=0)))


def finite_magnitudes(terms):
    ends = [np.where(np.isfinite(end), abs(end), 0) for end in (terms.low, terms.high)]
    return np.maximum(*ends).astype(np.longdouble)


def sum_of(terms, grouping):
    """Each addition may be off by half an ulp of the sum of the magnitudes."""
    limits = np.finfo(terms.value.dtype)
    magnitude = grouping.fold(np.add, finite_magnitudes(terms), 0)
    error = magnitude * (grouping.depth * limits.eps / 2)
    low, high = (grouping.fold(np.add, end.astype(np.longdouble), 0) for end in (terms.low, terms.high))
    return [low - error, high + error], magnitude + error > limits.max


def product_of(terms, grouping):
    """Each factor adds its own relative error and one rounding, unless some order leaves the normal range."""
    limits = np.finfo(terms.value.dtype)
    low, high = terms.low.astype(np.longdouble), terms.high.astype(np.longdouble)
    spread = np.where(terms.is_inexact, abs(high - low) / np.minimum(abs(low), abs(high)), 0)
    error = np.expm1(grouping.fold(np.add, spread + limits.eps / 2, 0))
    sizes = np.where(np.isfinite(low) & (low != 0), abs(low), 1)
    largest, least = (grouping.fold(np.multiply, side(sizes, 1), 1) for side in (np.maximum, np.minimum))
    is_safe = (error < 0.5) & (largest < limits.max / 2) & (least > limits.smallest_normal * 2)
    product = grouping.fold(np.multiply, low, 1)
    return [product * (1 - error), product * (1 + error)], ~is_safe


def extreme_by(ufunc, identity):
    return lambda terms, grouping: (
        [grouping.fold(ufunc, x, identity) for x in (terms.low, terms.high)],
        False,
    )


def with_nan_as(terms, number):
    is_nan, number = np.isnan(terms.low), terms.value.dtype.type(number)
    return Bounds(*(np.where(is_nan, number, x) for x in (terms.value, terms.low, terms.high)), terms.is_open)


def without_nan(rule, identity):
    return lambda terms, grouping: rule(with_nan_as(terms, identity), grouping)


def norm_2_of(terms, grouping):
    """As in NumPy, a square may overflow, or vanish."""
    limits = np.finfo(terms.value.dtype)
    squares = np.square(terms.value.astype(np.longdouble))
    total = grouping.fold(np.add, squares, 0)
    lost = grouping.fold(np.add, np.minimum(squares, limits.smallest_subnormal), 0)
    error = (grouping.depth + 4) * np.longdouble(limits.eps) / 2
    ends = [np.sqrt(np.maximum(total * (1 - error) - lost, 0)), np.sqrt(total * (1 + error) + lost)]
    return ends, grouping.fold(np.add, np.where(np.isinf(squares), 0, squares), 0) > limits.max / 2


def of_magnitudes(rule):
    return lambda terms, grouping: rule(Bounds.exactly(np.asarray(abs(terms.value))), grouping)


def flattened(values, axes):
    """With those axes as one, the last, in C order."""
    axes = sorted(axis % values.ndim for axis in axes)
    kept = [axis for axis in range(values.ndim) if axis not in axes]
    count = int(np.prod([values.shape[axis] for axis in axes]))
    return values.transpose(kept + axes).reshape(*(values.shape[axis] for axis in kept), count)


def place_by(function):
    return lambda values, axes: function(flattened(values, axes), axis=-1)


def place_skipping_nan(extreme):
    """Departure: a skipped element is never the answer, which is -1 if all are. NumPy raises then."""

    def place(values, axes):
        rows = flattened(values, axes)
        is_best = rows == extreme.reduce(rows, axis=-1, keepdims=True)
        return np.where(is_best.any(axis=-1), is_best.argmax(axis=-1), -1)

    return place


def norm(order):
    """Before 2.3, NumPy has no max-norm of nothing. One more zero changes no norm."""

    def of(values, axes):
        rows = flattened(values, axes)
        return np.linalg.norm(np.insert(rows, 0, 0, axis=-1), order, axis=-1)

    return of


@dataclass(frozen=True)
class Reduction:
    name: str
    function: Callable  # function(values, axes)
    rule: Callable | None = None  # for floats, gives the ends of the interval and where it is open
    ufunc: np.ufunc | None = None  # for those that omk_combine takes


# In the order of omk_reduction.
REDUCTIONS = [
    Reduction("sum", np.sum, sum_of, np.add),
    Reduction("product", np.prod, product_of, np.multiply),
    Reduction("min", np.min, extreme_by(np.minimum, np.inf), np.minimum),
    Reduction("max", np.max, extreme_by(np.maximum, -np.inf), np.maximum),
    Reduction("any", np.any, None, np.logical_or),
    Reduction("all", np.all, None, np.logical_and),
    Reduction("sum_skip_nan", np.nansum, without_nan(sum_of, 0), np.add),
    Reduction("product_skip_nan", np.nanprod, without_nan(product_of, 1), np.multiply),
    Reduction("min_skip_nan", np.nanmin, extreme_by(np.fmin, np.nan), np.fmin),
    Reduction("max_skip_nan", np.nanmax, extreme_by(np.fmax, np.nan), np.fmax),
    Reduction("argmin", place_by(np.argmin)),
    Reduction("argmax", place_by(np.argmax)),
    Reduction("argmin_skip_nan", place_skipping_nan(np.fmin)),
    Reduction("argmax_skip_nan", place_skipping_nan(np.fmax)),
    Reduction("norm_1", norm(1), of_magnitudes(sum_of)),
    Reduction("norm_2", norm(2), norm_2_of),
    Reduction("norm_max", norm(np.inf), of_magnitudes(extreme_by(np.maximum, 0))),
]


def bounds_of(value, rule, terms, grouping):
    """The bounds around NumPy's `value`, which is the fold of `terms`."""
    value = np.asarray(value)
    is_open = np.asarray(grouping.fold(np.logical_or, terms.is_open, False))
    if value.dtype.kind != "f":
        return Bounds(value, value, value, is_open)
    ends, is_unsafe = rule(terms.astype(value.dtype), grouping)
    return with_either_zero(
        hull(value, [np.asarray(end).astype(value.dtype) for end in ends], is_open | is_unsafe)
    )


def reduce(reduction, axes, values):
    grouping = over_axes(values.shape, axes)
    return bounds_of(reduction.function(values, axes), reduction.rule, Bounds.exactly(values), grouping)


def dot(axes, a, b):
    products = operations.evaluate(operations.BY_NAME["*"], [Bounds.exactly(a), Bounds.exactly(b)])
    grouping = over_axes(products.value.shape, axes)
    return bounds_of(np.sum(products.value, axes, products.value.dtype), sum_of, products, grouping)


def cumulative_sum(axis, values):
    grouping = Grouping(lambda ufunc, terms, _: ufunc.accumulate(terms, axis), values.shape[axis])
    return bounds_of(np.cumsum(values, axis), sum_of, Bounds.exactly(values), grouping)


def combine(reduction, old, slots, new):
    """Folds the terms `new` into those slots of `old`, whose values are terms too. A sum or a product that
    skips NaN keeps one that `old` holds, since an earlier launch may have made it from infinities."""
    if reduction.name in ("sum_skip_nan", "product_skip_nan"):
        new = with_nan_as(new, reduction.ufunc.identity)
        reduction = next(x for x in REDUCTIONS if x.ufunc is reduction.ufunc)
    value = old.copy()
    reduction.ufunc.at(value, slots.ravel(), new.value.ravel())
    terms = Bounds(*map(np.append, Bounds.exactly(old).parts(), new.parts()))
    return bounds_of(
        value, reduction.rule, terms, into_slots(np.append(np.arange(old.size), slots), old.size)
    )
