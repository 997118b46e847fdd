"""PyFR's graphs. omnikern finds the dependences itself, so all that is left to do is to put the work in a
good order, to say which values are scratch, and to start and finish the messages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pyfr.backends import base

import omnikern as omk
from omnikern.pyfr.kernels import ALL

if TYPE_CHECKING:
    from omnikern.pyfr.backend import OmnikernBackend


@dataclass
class Stage:
    """Kernels that may take turns on a few columns at a time."""

    kernels: list[Any]

    def parts(self) -> list[slice]:
        """If one kernel is divided into curved and linear elements, all are, so that they can share tiles."""
        splits = {tuple(kernel.splits) for kernel in self.kernels if kernel.compound}
        columns = {kernel.columns for kernel in self.kernels}
        if len(splits) != 1 or len(columns) != 1 or None in columns:
            return [ALL]
        return [slice(*ends) for ends in pairwise([0, *splits.pop(), *columns])]

    def record(self) -> None:
        for part in self.parts():
            for kernel in self.kernels:
                kernel.record(part)


class Graph(base.Graph):
    needs_pdeps = False

    def __init__(self, backend: "OmnikernBackend") -> None:
        super().__init__(backend)
        self.groups: dict[Any, list[Any]] = {}  # for each of their kernels
        self.scratch: dict[Any, None] = {}  # matrices, in order

    def group(self, kerns: Sequence[Any], subs: Sequence[Sequence[tuple[Any, str]]] = ()) -> None:
        super().group(kerns, subs)
        self.groups |= {kernel: list(kerns) for kernel in kerns}
        for uses in subs:
            self.scratch |= {m.whole: None for kernel, name in uses for m in kernel.matrices_named(name)}

    def commit(self) -> None:
        super().commit()
        self.variables = frozenset().union(*(kernel.variables for kernel in self.knodes))
        self.steps = list(self.steps_with_messages())

    def stages(self) -> Iterator[Stage]:
        """The kernels as they were added, but each group in one piece, after all that it needs."""
        done = set()

        def reach(kernels: list[Any]) -> Iterator[Stage]:
            for kernel in kernels:
                for needed in self.kdeps[kernel]:
                    if needed not in done and needed not in kernels:
                        yield from reach([needed])
            if kernels := [kernel for kernel in kernels if kernel not in done]:
                done.update(kernels)
                yield Stage(kernels)

        for kernel in self.knodes:
            yield from reach(self.groups.get(kernel, [kernel]))

    def steps_with_messages(self) -> Iterator[Callable[[], None]]:
        """A call of MPI ends a parallel region, so all messages start together, once the last is packed."""
        unpacked = {kernel for needs in self.mpi_req_deps for kernel in needs}
        start = partial(self.record_call, self._startall)
        if self.mpi_reqs and not unpacked:
            yield start
        for stage in self.stages():
            yield stage.record
            if unpacked and not (unpacked := unpacked - set(stage.kernels)):
                yield start
        if self.mpi_reqs:
            yield partial(self.record_call, self._waitall)

    def record_call(self, function: Callable[[list[Any]], object]) -> None:
        buffers = self.backend.message_buffers
        used = [buffers[request.handle] for request in self.mpi_reqs if request.handle in buffers]
        omk.call(partial(function, self.mpi_reqs), *used)

    def record(self) -> None:
        for step in self.steps:
            step()
        # Where the flux points are solution points, a later graph reads a group's gradients through a view.
        for matrix in self.scratch:
            if not matrix.is_viewed:
                matrix.array.discard()

    def run(self, *_: object) -> None:
        """Other ranks may be waiting for its messages, so those are never held back."""
        self.backend.stream.submit(self)
        if self.mpi_reqs:
            self.backend.stream.flush()
