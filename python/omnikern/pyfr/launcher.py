"""The command omnikern-pyfr: PyFR's own command line, with one more back end."""

import sys
from importlib import import_module
from importlib.resources import files

PYFR_VERSION = "3.1"
ADVICE = 'pip install "omnikern[pyfr]" installs it'


def find_fault() -> str | None:
    """Why the PyFR that is installed cannot be used. Its back ends' contract changes with each version."""
    try:
        version = import_module("pyfr._version").__version__
    except ModuleNotFoundError:
        return f"needs PyFR {PYFR_VERSION}, and found none; {ADVICE}"
    if version != PYFR_VERSION:
        return f"needs PyFR {PYFR_VERSION}, and found {version}; {ADVICE}"
    # Development versions keep the number of the release before them.
    if not files("pyfr").joinpath("backends/base/kernels.py").is_file():
        return f"needs the release of PyFR {PYFR_VERSION}, and found a later development version; {ADVICE}"
    return None


def main() -> None:
    if fault := find_fault():
        sys.exit(f"omnikern-pyfr: {fault}")

    # This import comes first, since it keeps mpi4py from starting MPI before PyFR does.
    command = import_module("pyfr.__main__")
    from pyfr.mpiutil import get_comm_rank_root

    from omnikern.pyfr.backend import SettingsError

    try:
        command.main()
    except SettingsError as error:
        _, rank, root = get_comm_rank_root()
        sys.exit(f"omnikern-pyfr: {error}" if rank == root else 1)
