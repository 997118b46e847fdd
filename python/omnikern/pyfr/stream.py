"""Collects the work that PyFR asks for, so that omnikern plans it as a whole.

PyFR runs a right-hand side as two or three graphs, and then a few lone kernels. It only needs their results
once it waits or reads, so they are held back until then, and run as one graph of omnikern's. A time step asks
for the same sequences again and again, so each is recorded once.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import Protocol

import omnikern as omk

LONGEST_SEQUENCE = 64
KEPT_GRAPHS = 256


class Work(Hashable, Protocol):
    variables: frozenset[omk.Variable]  # that it reads when it runs

    def record(self) -> None: ...


class Stream:
    def __init__(self, queue: omk.Queue) -> None:
        self.queue = queue
        self.held: list[Work] = []
        self.variables: set[omk.Variable] = set()
        self.graph_for = lru_cache(KEPT_GRAPHS)(self.record)

    def record(self, *sequence: Work) -> omk.Graph:
        with self.queue.record() as graph:
            for work in sequence:
                work.record()
        return graph

    def submit(self, work: Work) -> None:
        """Work that comes round again starts a new sequence, so a loop needs few graphs."""
        if work in self.held or len(self.held) == LONGEST_SEQUENCE:
            self.flush()
        self.held.append(work)
        self.variables |= work.variables

    def assign(self, variable: omk.Variable, value: float) -> None:
        """Work that is held still gets the old value."""
        if variable in self.variables:
            self.flush()
        variable.value = value

    def flush(self) -> None:
        if self.held:
            sequence, self.held = self.held, []
            self.variables.clear()
            self.graph_for(*sequence).run()

    def finish(self) -> None:
        self.flush()
        self.queue.finish()
