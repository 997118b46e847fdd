"""Functions whose lazy expressions read NumPy's arrays in place."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _host, _pending
from ._array import Array
from ._device import Device


def trust(value: Any, device: Device, memory: _pending.Memory, name: str) -> Any:
    """An array that others could write becomes a read-only view that formulas need not copy."""
    if not isinstance(value, Array | np.ndarray):
        return value
    array = _host.operand(value, device, name)
    if array is value and not array._is_exposed():
        return array
    return Array(array.read_only()._handle, array.device, (memory,))


def present(made: Any, stays: bool) -> Any:
    """The arrays among a function's results, once they have run. Unless they stay, they become NumPy's."""
    if isinstance(made, Array):
        return made.evaluate() if stays else np.asarray(made)
    if isinstance(made, tuple | list):
        rebuild = getattr(made, "_make", type(made))  # a named tuple has its own way
        return rebuild(present(item, stays) for item in made)
    return {key: present(item, stays) for key, item in made.items()} if type(made) is dict else made


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a function of arrays, so that NumPy's operators and ufuncs in it run as one kernel.

    Nothing may write to its NumPy arguments while it runs, and its expressions have all run when it returns.
    If it is given no omnikern.Array, its results are NumPy's arrays.
    """

    @functools.wraps(function)
    def fused(*arguments: Any, **keywords: Any) -> Any:
        given = {id(value): value for value in (*arguments, *keywords.values())}
        device, memory = _host.device_of(*given.values()), _pending.Memory()
        trusted = {key: trust(value, device, memory, "an argument") for key, value in given.items()}
        try:
            made = function(
                *[trusted[id(x)] for x in arguments], **{k: trusted[id(x)] for k, x in keywords.items()}
            )
        finally:
            _pending.expose((memory,))

        stays = device.current_queue.is_recording or any(isinstance(x, Array) for x in given.values())
        return present(made, stays)

    return fused
