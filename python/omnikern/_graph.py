"""Graphs: work that is recorded once and run many times."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from . import _core
from ._pending import pending, settle
from ._vocabulary import option_text

if TYPE_CHECKING:
    from ._device import Device, Queue


class Graph:
    """Recorded work: see Queue.record."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._handle: _core.Handle | None = None
        self._kept: list[object] = []  # the variables and callbacks that the C graph points to

    def _recorded(self) -> _core.Handle:
        if self._handle is None:
            raise ValueError("the graph is still being recorded, or its recording failed")
        return self._handle

    def run(self) -> None:
        """Acts as the recorded calls would, with the variables and the banks' selections as they are now."""
        queue = self.device.current_queue
        if pending:
            settle()
        if queue._kept is not None:
            queue._keep(self)
        _core.graph_run(queue._handle, self._handle or self._recorded())

    def describe(self, **options: object) -> str:
        """Its plan, and why it fused no more. Option: format="dot"."""
        return _core.graph_describe(self._recorded(), option_text(options))


@contextmanager
def recording(queue: Queue, options: str) -> Iterator[Graph]:
    """Formulas from before are run first, and those made inside are recorded last."""
    graph = Graph(queue.device)
    settle()
    _core.graph_begin(queue._handle)
    try:
        queue._kept = graph._kept
        with queue:
            yield graph
            settle()
    except BaseException:
        _core.graph_abandon(queue._handle)
        raise
    else:
        graph._handle = _core.graph_end(queue._handle, options)
    finally:
        queue._kept = None
