"""Random types, shapes and values, which favour the edges."""

import math
import random

import numpy as np
from binding import TYPES

# Around the widths of vectors, tiles and blocks.
EDGES = [width + offset for width in (8, 16, 32, 64, 256, 1024) for offset in (-1, 0, 1)]
WEAK_INTEGERS = [0, 1, 2, 3, 5, 7, -1, -2, -3, 8, 31, 32, 63, 64, 65, 127, 128, -128, 255, 256, 300, 65536]
HUGE_INTEGERS = [
    2**24 + 1,
    2**31 - 1,
    2**31,
    -(2**31),
    2**32,
    2**53 + 1,
    2**63 - 1,
    -(2**63),
    2**63,
    2**64 - 1,
]
WEAK_REALS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 3.0, 0.1, 2.5, -7.25, 1e-3, 1e10, 1e-40, 1e39, 1e300]


def extremes_of(dtype):
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, np.inf, np.nan, 1, 0.5, 1.5, 2.5, 2.0**31, 2.0**63, 2.0**64, limits.max]
        sizes += [limits.smallest_normal, limits.smallest_subnormal, limits.eps]
        return np.array(sizes + [-size for size in sizes], dtype)
    limits = np.iinfo(dtype)
    numbers = [0, 1, -1, limits.bits - 1, limits.bits, limits.bits + 1, 32, 64]
    numbers += [limits.min, limits.min + 1, limits.max - 1, limits.max, limits.max // 2 + 1]
    return np.array([number for number in numbers if number >= limits.min], dtype)


class Draws(random.Random):
    """All that is random in one trial."""

    def __init__(self, seed):
        super().__init__(seed)
        self.arrays = np.random.default_rng(self.getrandbits(64))

    def chance(self, probability):
        return self.random() < probability

    def weighted(self, weights):
        return self.choices(list(weights), list(weights.values()))[0]

    def dtype(self):
        return self.choice(TYPES[-2:] if self.chance(0.35) else TYPES)

    def shape(self, least_rank=0):
        rank = max(least_rank, self.weighted({0: 1, 1: 8, 2: 9, 3: 5, 4: 2, 6: 0.5}))
        extents, room = [], self.weighted({300: 5, 5000: 5, 70000: 1})
        for axis in range(rank):
            if axis == 0 and self.chance(0.25):
                extent = self.randint(room // 16, room)
            else:
                extent = self.choice(EDGES) if self.chance(0.6) else self.randint(1, 7)
            extents.append(extent if extent <= room else self.randint(1, min(room, 7)))
            room //= extents[-1]
        if extents and self.chance(0.05):
            extents[-1] = 0
        self.shuffle(extents)
        return tuple(extents)

    def narrowed(self, shape):
        """A shape that broadcasts to that one."""
        kept = shape[self.randint(0, len(shape)) :] if self.chance(0.4) else shape
        return tuple(1 if self.chance(0.35) else extent for extent in kept)

    def misfit(self, shape):
        """A shape that does not broadcast with that one, unless its last extent is 1."""
        return (*shape[:-1], shape[-1] + 2) if shape else shape

    def axis(self, rank, axis=None):
        return (self.randrange(rank) if axis is None else axis) - rank * self.chance(0.3)

    def weak_number(self):
        return self.choice(self.choices([WEAK_INTEGERS, HUGE_INTEGERS, WEAK_REALS], [9, 1, 7])[0])

    def values(self, dtype, shape, extreme_share=0.1, style=None):
        count = math.prod(shape)
        if dtype.kind == "b":
            return (self.arrays.random(count) < self.choice([0.5, 0.5, 0.002, 0.998])).reshape(shape)
        style = style or self.weighted({"moderate": 5, "small whole": 2, "spread": 2})
        values = (self._reals if dtype.kind == "f" else self._integers)(dtype, count, style)
        extremes = self.arrays.choice(extremes_of(dtype), count)
        return np.where(self.arrays.random(count) < extreme_share, extremes, values).reshape(shape)

    def _reals(self, dtype, count, style):
        normal = self.arrays.standard_normal(count)
        if style == "factors":
            return np.copysign(np.exp(self.arrays.standard_normal(count) / (1 + count**0.5)), normal).astype(
                dtype
            )
        if style == "spread":
            return (normal * 10.0 ** self.arrays.uniform(-6, 6, count)).astype(dtype)
        return (np.rint(4 * normal) if style == "small whole" else 2 * normal).astype(dtype)

    def _integers(self, dtype, count, style):
        limits = np.iinfo(dtype)
        size = {"moderate": 100, "small whole": 5}.get(style, limits.max)
        values = self.arrays.integers(max(limits.min, -size), size, count, dtype, endpoint=True)
        # A product of many even numbers wraps to zero.
        return values | 1 if style == "factors" else values
