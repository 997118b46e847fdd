"""Python's values in the library's terms: options, element types, shapes and reductions."""

import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core

Argument: TypeAlias = _core.Handle | int | float
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
DType: TypeAlias = np.dtype[Any]
Path: TypeAlias = str | os.PathLike[str]

# Each is in the order of its enumeration in omnikern.h.
TYPES: tuple[DType, ...] = tuple(
    map(np.dtype, ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"))
)
MEMORIES = ("device", "unified", "pinned", "host")
REDUCTIONS = (
    *("sum", "product", "min", "max", "any", "all"),
    *("sum-skip-nan", "product-skip-nan", "min-skip-nan", "max-skip-nan"),
    *("argmin", "argmax", "argmin-skip-nan", "argmax-skip-nan"),
    *("norm-1", "norm-2", "norm-max"),
)

TYPE_CODES = {dtype: code for code, dtype in enumerate(TYPES)}


def is_element_type(dtype: DType) -> bool:
    return dtype.kind in "biuf" and dtype.newbyteorder("=") in TYPE_CODES


def element_type(dtype: DTypeLike, name: str = "dtype") -> DType:
    """The type in the host's byte order."""
    found = np.dtype(dtype)
    if not is_element_type(found):
        raise TypeError(f"{name} needs bool, integers, float32 or float64, got {found}")
    return TYPES[TYPE_CODES[found.newbyteorder("=")]]


def type_code(dtype: DTypeLike) -> int:
    return TYPE_CODES[element_type(dtype)]


def reduction_code(name: str) -> int:
    if name not in REDUCTIONS:
        raise ValueError(f"reduction needs one of {', '.join(REDUCTIONS)}; got {name!r}")
    return REDUCTIONS.index(name)


def integers(values: Any, name: str) -> Shape:
    """A shape or some axes, from one integer or several."""
    try:
        return tuple(map(operator.index, values)) if np.iterable(values) else (operator.index(values),)
    except TypeError:
        raise TypeError(f"{name} needs an integer or a sequence of them, got {values!r}") from None


def check_instance(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} needs an omnikern.{kind.__name__}, got {type(value).__name__}")


def option_values(value: object) -> Iterator[str]:
    """A list repeats its option, and so does a mapping, as NAME=VALUE."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield str(name) if item is None else f"{name}={int(item) if isinstance(item, bool) else item}"
    elif isinstance(value, list | tuple):
        for item in value:
            yield from option_values(item)
    elif isinstance(value, bool):
        yield "on" if value else "off"
    elif value is not None:
        yield os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def option_text(options: Mapping[str, object]) -> str:
    """Keywords as the library's options. Each value is quoted, so it stays one value whatever it holds."""
    return ",".join(
        "{}='{}'".format(key.replace("_", "-"), value.replace("'", "''"))
        for key, values in options.items()
        for value in option_values(values)
    )
