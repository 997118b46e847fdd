"""The values that a correct result may have, element by element."""

from dataclasses import dataclass, fields

import numpy as np

# Bounds that allow more floats than this are counted as loose.
LOOSE_STEPS = 2**12


@dataclass
class Bounds:
    """NumPy's result, and the interval around it that rounding can reach.

    Floats are ordered with -0.0 below 0.0. Where the answer is NaN, so are `low` and `high`. Where `is_open`,
    rounding decides something that no interval describes, such as a comparison, and any value is accepted.
    """

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_open: np.ndarray

    @classmethod
    def exactly(cls, value):
        """A Python number stays one, so that NumPy treats it as weak."""
        return cls(value, value, value, np.zeros(np.shape(value), bool))

    @property
    def is_weak(self):
        return not isinstance(self.value, np.ndarray)

    @property
    def is_inexact(self):
        return np.False_ if self.low is self.high else steps_between(self.low, self.high) > 0

    def parts(self):
        return [getattr(self, field.name) for field in fields(self)]

    def map(self, function):
        return Bounds(*(np.asarray(function(part)) for part in self.parts()))

    def astype(self, dtype):
        return Bounds(*(np.asarray(part, dtype) for part in (self.value, self.low, self.high)), self.is_open)

    def admits(self, actual):
        if actual.dtype.kind != "f":
            # As bytes, so that a bool that is neither 0 nor 1 is seen.
            bits = f"u{actual.itemsize}"
            return self.is_open | (actual.view(bits) == self.value.view(bits))
        is_inside = (rank_of(self.low) <= rank_of(actual)) & (rank_of(actual) <= rank_of(self.high))
        return self.is_open | np.where(np.isnan(self.low), np.isnan(actual), is_inside & ~np.isnan(actual))

    def is_loose(self):
        return ~self.is_open & (steps_between(self.low, self.high) > LOOSE_STEPS)

    def describe(self, index):
        value, low, high, is_open = (np.asarray(part)[index] for part in self.parts())
        interval = f" (from {low!s} to {high!s})" if steps_between(low, high) else ""
        return "anything" if is_open else f"{value!s}{interval}"


def _flip_negatives(integers):
    return np.where(integers < 0, integers ^ np.iinfo(integers.dtype).max, integers)


def rank_of(floats):
    """Integers in the order of the floats, which differ by 1 for neighbours."""
    floats = np.asarray(floats)
    return _flip_negatives(floats.view(f"i{floats.itemsize}"))


def float_at(ranks):
    return _flip_negatives(np.asarray(ranks)).view(f"f{ranks.itemsize}")


def steps_between(low, high):
    low = np.asarray(low)
    if low.dtype.kind != "f":
        return np.zeros(low.shape, np.uint8)
    steps = np.asarray(rank_of(high) - rank_of(low)).view(f"u{low.itemsize}")
    return np.where(np.isnan(low), 0, steps)


def hull(value, samples, is_open):
    """The narrowest bounds that hold all the samples."""
    stack = np.stack(np.broadcast_arrays(value, *samples)[1:])
    if value.dtype.kind != "f":
        return Bounds(value, value, value, is_open | (stack != value).any(axis=0))
    ranks, is_nan = rank_of(stack), np.isnan(stack)
    is_open = is_open | (is_nan.any(axis=0) != is_nan.all(axis=0))
    return Bounds(value, float_at(ranks.min(axis=0)), float_at(ranks.max(axis=0)), is_open)


def neighbours(floats, steps):
    """The floats that many steps nearer to zero and further from it, with the same signs."""
    ranks, limit = rank_of(np.abs(floats)), rank_of(np.array(np.inf, floats.dtype))
    ranks = np.minimum(ranks, limit)
    moved = (float_at(np.clip(ranks + shift, 0, limit).astype(ranks.dtype)) for shift in (-steps, steps))
    return [np.where(np.isnan(floats), floats, np.copysign(magnitudes, floats)) for magnitudes in moved]


def with_either_zero(bounds):
    """For results in which NumPy leaves the sign of a zero to the machine."""
    if bounds.value.dtype.kind != "f":
        return bounds
    low, high = np.where(bounds.low == 0, -0.0, bounds.low), np.where(bounds.high == 0, 0.0, bounds.high)
    return Bounds(bounds.value, low, high, bounds.is_open)
