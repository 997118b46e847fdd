"""What PyFR calls a kernel: a few calls of omnikern's, which are made when a graph is recorded."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pyfr.backends import base

import omnikern as omk
from omnikern.pyfr.stream import Stream

ALL = slice(None)


class Kernel(base.Kernel):
    """`calls` does the work for a slice of the `columns`; a kernel that cannot be divided has None of those.

    `matrices` are its arguments, by the names that PyFR's groups use.
    """

    def __init__(
        self,
        stream: Stream,
        calls: Callable[[slice], object],
        columns: int | None = None,
        matrices: Mapping[str, Any] | None = None,
        variables: Iterable[omk.Variable] = (),
    ) -> None:
        super().__init__()
        self.stream, self.calls, self.columns = stream, calls, columns
        self.matrices, self.variables = matrices or {}, frozenset(variables)

    def record(self, part: slice = ALL) -> None:
        self.calls(part)

    def matrices_named(self, name: str) -> Iterator[Any]:
        if name in self.matrices:
            yield self.matrices[name]

    def add_to_graph(self, graph: object, dependencies: object) -> "Kernel":
        return self

    def run(self, *_: object) -> None:
        self.stream.submit(self)


class MetaKernel(base.BaseUnorderedMetaKernel):
    """omnikern sees for itself which of the kernels are independent, so this serves for ordered ones too.

    With `splits` they are one kernel for each range of columns, such as the curved and the linear elements.
    """

    def __init__(self, kernels: Iterable[Any], splits: Sequence[int] | None = None) -> None:
        super().__init__([k for k in kernels if not isinstance(k, base.NullKernel)], splits)
        self.variables: frozenset[omk.Variable] = frozenset().union(*(k.variables for k in self.kernels))
        counts = [k.columns for k in self.kernels]
        self.columns: int | None = None
        if self.compound and None not in counts and all(s == sum(counts[:i]) for i, s in self.starts()):
            self.columns = sum(counts)
        elif not self.compound and len(set(counts)) == 1 and not any(k.compound for k in self.kernels):
            self.columns = counts[0]

    def starts(self) -> Iterator[tuple[int, int]]:
        return enumerate([0, *self.splits])

    def record(self, part: slice = ALL) -> None:
        """A part of a kernel with splits is one of its ranges."""
        if self.compound and part != ALL:
            self.kernels[[0, *self.splits].index(part.start)].record()
        else:
            for kernel in self.kernels:
                kernel.record(part)

    def matrices_named(self, name: str) -> Iterator[Any]:
        for kernel in self.kernels:
            yield from kernel.matrices_named(name)

    def add_to_graph(self, graph: object, dependencies: object) -> "MetaKernel":
        return self
