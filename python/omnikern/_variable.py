"""Values that a graph reads anew at each run, and structs from Python's values."""

import math
from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._device import Device
from ._pending import Memory, pending, settle


def initializer(value: object, name: str) -> str:
    """The C initializer for a dict, a list, a number or the name of an enumerator or a macro."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        members = (
            f".{c_name(key, name)} = {initializer(item, f'{name}.{key}')}" for key, item in value.items()
        )
        return "{" + (", ".join(members) or "0") + "}"
    if isinstance(value, list | tuple):
        return (
            "{" + (", ".join(initializer(item, f"{name}[{i}]") for i, item in enumerate(value)) or "0") + "}"
        )
    if isinstance(value, float):
        return (
            value.hex()
            if math.isfinite(value)
            else f"({0 if math.isnan(value) else math.copysign(1, value)} / 0.0)"
        )
    if isinstance(value, int):
        return f"{value:d}U" if value >= 1 << 63 else f"({value + 1:d} - 1)" if value < 0 else f"{value:d}"
    return c_name(value, name)


def c_name(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} needs numbers, lists, dicts and names, got {type(value).__name__}")
    if not (value.isascii() and value.isidentifier()):
        raise ValueError(f"{name} needs a name as C has them, got {value!r}")
    return value


class StructParameter:
    """Makes the bytes of one struct parameter."""

    def __init__(self, kernel: _core.Handle, device: Device, index: int, name: str, size: int) -> None:
        self.place = kernel, device._handle, index
        self.name, self.size = name, size
        self.latest = "", b""

    def pack(self, members: object) -> bytes:
        text, packed = self.latest
        if (wanted := initializer(members, self.name)) != text:
            buffer = bytearray(self.size)
            _core.parse_struct(*self.place, wanted, buffer)
            self.latest = wanted, (packed := bytes(buffer))
        return packed


class Variable:
    """A real number, an integer or a struct, as its first value is. Assign to `value` to change it.

    A graph reads it whenever a run is called; elsewhere it is read at once.
    """

    __slots__ = ("_argument", "_memories", "_number", "_structs", "_value")

    def __init__(self, value: float | np.number[Any] | Mapping[str, object]) -> None:
        self._memories = (Memory(),)
        self._structs: dict[StructParameter, memoryview] = {}
        self._number: array[Any] | None = None
        self._argument: _core.Handle | None = None
        if isinstance(value, int | np.integer):
            self._number = array("q", [0])
            self._argument = _core.integer_variable(self._number)
        elif isinstance(value, float | np.floating):
            self._number = array("d", [0])
            self._argument = _core.real_variable(self._number)
        elif not isinstance(value, Mapping):
            raise TypeError(f"value needs a number or a dict, got {type(value).__name__}")
        self.value = value

    @property
    def value(self) -> Any:
        """A struct's is a copy: assign a whole dict, such as variable.value | {"time": t}."""
        return dict(self._value) if self._number is None else self._number[0]

    @value.setter
    def value(self, value: Any) -> None:
        if pending:
            settle(self._memories)
        if self._number is not None:
            if self._number.typecode == "q" and not hasattr(value, "__index__"):
                raise TypeError(
                    f"value needs an integer, since the first one was, got {type(value).__name__}"
                )
            self._number[0] = value
            return
        members = dict(value)
        for view, packed in [(view, struct.pack(members)) for struct, view in self._structs.items()]:
            view[:] = packed
        self._value = members

    def _as_struct(self, struct: StructParameter) -> _core.Handle:
        if self._number is not None:
            raise TypeError(f"{struct.name} is a struct, and needs a Variable of a dict, got one of a number")
        if struct not in self._structs:
            self._structs[struct] = memoryview(bytearray(struct.pack(self._value)))
        return _core.struct_variable(self._structs[struct])

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new variable with the present value."""
        return Variable, (self.value,)

    def __repr__(self) -> str:
        return f"omnikern.Variable({self.value!r})"
