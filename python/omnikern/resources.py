"""What this process may run on and compile for, and choosing code by that."""

import os
from collections.abc import Callable, Sequence
from itertools import count, takewhile
from typing import Any, TypeVar

from . import _core
from ._device import DeviceLike, as_device
from ._vocabulary import option_text

__all__ = [
    *("Algorithm", "add", "configure", "define", "have", "implies", "imply"),
    *("names", "reason", "remove", "require", "reset", "setting"),
]

Function = TypeVar("Function", bound=Callable[..., Any])
probes: list[object] = []  # the library keeps a definition for good


def names() -> list[str]:
    """All that are defined, whether they are there or not."""
    return list(takewhile(bool, map(_core.resource_at, count())))


def have(name: str) -> bool:
    return bool(_core.resource_have(name))


def require(name: str) -> None:
    """Raises UnavailableError, with the reason, unless it is there."""
    _core.resource_require(name)


def reason(name: str) -> str:
    """Why it is there, or why not."""
    return _core.resource_reason(name)


def implies(name: str, implied: str) -> bool:
    return bool(_core.resource_implies(name, implied))


def add(name: str) -> None:
    """Declares that it is there, with all that it implies."""
    _core.resource_add(name)


def remove(name: str) -> None:
    """Takes it away, and so all that implies it."""
    _core.resource_remove(name)


def reset() -> None:
    """Forgets all declarations, removals and answers of probes."""
    _core.resource_reset()


def listed(resources: str | Sequence[str]) -> str:
    return resources if isinstance(resources, str) else ",".join(resources)


def define(
    name: str,
    /,
    implies: str | Sequence[str] = (),
    probe: Callable[[], object] | None = None,
    **settings: object,
) -> None:
    """A resource of your own. It is there if it is declared, or if the probe gives a true value.

    An exception from the probe says why it is not.
    """

    def ask() -> bytes | None:
        try:
            return None if probe and probe() else b""
        except Exception as error:
            return f"{type(error).__name__}: {error}".encode(errors="replace")

    _core.resource_define(name, listed(implies) or None, ask if probe else None, option_text(settings))
    probes.append(ask)


def imply(name: str, implies: str | Sequence[str]) -> None:
    """Adds to what a resource of your own implies."""
    _core.resource_imply(name, listed(implies))


def configure(name: str, /, **settings: object) -> None:
    _core.resource_set(name, option_text(settings))


def setting(name: str, key: str) -> str:
    return _core.resource_setting(name, key.replace("_", "-"))


class Algorithm:
    """Several implementations of one thing. A call goes to the most specific one that fits here."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._functions: list[Callable[..., Any]] = []
        self._texts: list[bytes | None] = []

    def register(self, *needs: str) -> Callable[[Function], Function]:
        """Decorates an implementation that needs any one of these resources, or none."""

        def decorate(function: Function) -> Function:
            self._functions.append(function)
            name = getattr(function, "__name__", repr(function))
            self._texts += os.fsencode(name), os.fsencode("|".join(needs)) or None
            return function

        return decorate

    def select(self, resource: str | None = None, *, device: DeviceLike = None) -> Callable[..., Any]:
        """The implementation for a resource and what it implies, for a device, or for all that is there."""
        if resource is not None and device is not None:
            raise ValueError("select takes a resource or a device, not both")
        handle = None if device is None else as_device(device)._handle
        return self._functions[_core.dispatch(self.name, self._texts, resource, handle)]

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.select()(*arguments, **keywords)
