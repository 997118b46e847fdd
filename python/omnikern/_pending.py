"""Which arrays are still formulas, and the memory that they will read.

A formula must not see a later write. Every write through omnikern first calls `settle`, which runs the
formulas that read that memory. Writes by others cannot be seen, so a formula never reads memory that is open
to them: it takes a copy as it is made.
"""

import weakref
from collections.abc import Callable, Collection
from typing import Any, Protocol


class Memory:
    """Stands for something that can change: an allocation, a bank's selection or a variable."""

    __slots__ = ("outsiders",)

    def __init__(self) -> None:
        self.outsiders: set[object] = set()  # a mark for each way in which others may write it


class Deferred(Protocol):
    _queue: Any
    _shape: tuple[int, ...]

    def _reads(self, memories: Collection[Memory]) -> bool: ...
    def _settle(self, wait: bool) -> None: ...


# By id, since arrays have no hash. It is empty in most programs, which is all that a launch then looks at.
pending: dict[int, weakref.ref[Deferred]] = {}


def add(array: Deferred) -> None:
    key, forget = id(array), pending.pop
    pending[key] = weakref.ref(array, lambda _: forget(key, None))


def remove(array: Deferred) -> None:
    pending.pop(id(array), None)


def settle(memories: Collection[Memory] | None = None, *, spare: object = None, wait: bool = False) -> None:
    """Runs the formulas that read any of the memories, or all formulas.

    Those of one number always run, or a loop that collects them would make each write slower than the last.
    """
    for reference in pending.copy().values():
        array = reference()
        if array is None or array is spare:
            continue
        if memories is None or not array._shape or array._reads(memories):
            array._settle(wait)


def settle_queues(is_chosen: Callable[[Any], bool]) -> None:
    """Runs the formulas of some queues. The user has written them, so they count as work that was given."""
    for reference in pending.copy().values():
        if (array := reference()) is not None and is_chosen(array._queue):
            array._settle(False)


def expose(memories: Collection[Memory]) -> object:
    """Says that others may write them from now on, until `conceal` is given the mark."""
    mark = object()
    for memory in memories:
        memory.outsiders.add(mark)
    settle(memories, wait=True)  # since no queue orders their writes
    return mark


def conceal(memories: Collection[Memory], mark: object) -> None:
    for memory in memories:
        memory.outsiders.discard(mark)
