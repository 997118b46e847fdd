"""PyFR's own command line, without a race of its OpenMP back end's.

That starts each receive from Python and again from C, and so waits for ever if the message came in between.
"""

from pyfr.__main__ import main

# isort: split
from pyfr.backends.openmp.types import OpenMPGraph

commit = OpenMPGraph.commit


def commit_with_one_start(graph):
    commit(graph)
    graph.mpi_root_reqs = []


OpenMPGraph.commit = commit_with_one_start
main()
