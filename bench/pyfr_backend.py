"""Times PyFR 3.1 on omnikern against PyFR on a back end of its own, for a mesh and a case file.

Samples are interleaved, and a ratio is the median over the rounds. Solutions that differ are a failure.
PyFR's OpenMP back end needs libxsmm 2, which PYFR_XSMM_LIBRARY_PATH names.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from configparser import ConfigParser
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

CACHES = ("OMNIKERN_CACHE_DIR", "PYFR_OMP_CACHE_DIR", "PYFR_OCL_CACHE_DIR", "POCL_CACHE_DIR")
Sampler = Callable[[], Sequence[float]]


def write_case(options: argparse.Namespace, path: Path, steps: int) -> None:
    """The case without its plugins, for that many steps."""
    case = ConfigParser(interpolation=None, inline_comment_prefixes=";#")
    case.optionxform = str  # type: ignore[assignment, method-assign]
    case.read(options.case)
    for section in case.sections():
        if section.startswith("soln-plugin-"):
            case.remove_section(section)
    clock = case["solver-time-integrator"]
    clock["tend"] = repr(float(clock.get("tstart", "0")) + steps * float(clock["dt"]))
    case.read_dict(
        {"backend": {"precision": options.precision}, "backend-omnikern": {"device": options.peer}}
    )
    with path.open("w") as file:
        case.write(file)


def compare(rounds: int, peer: Sampler, ours: Sampler, *titles: str) -> None:
    """Each sample has a figure for each title."""
    samples: dict[Sampler, list[Sequence[float]]] = {peer: [], ours: []}
    for number in range(rounds):
        for sampler in (peer, ours)[:: -1 if number % 2 else 1]:
            samples[sampler].append(sampler())
    for title, theirs, own in zip(
        titles, np.transpose(samples[peer]), np.transpose(samples[ours]), strict=True
    ):
        ratios = theirs / own
        print(
            f"| {title} | {statistics.median(theirs):.4g} | {statistics.median(own):.4g} "
            f"| {statistics.median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f}) |",
            flush=True,
        )


# ---- Within one process ----


def make_solver(backend: str, mesh: Path, case: Path) -> Any:
    settings = import_module("pyfr.inifile").Inifile.load(str(case))
    return import_module("pyfr.solvers").get_solver(
        import_module("pyfr.backends").get_backend(backend, settings),
        import_module("pyfr.readers.native").NativeReader(str(mesh)).mesh,
        None,
        settings,
    )


def time_solver(solver: Any, steps: int) -> tuple[float, float]:
    """Milliseconds for a right-hand side, and for a step. The first goes into a register that is free."""
    start = time.perf_counter()
    for _ in range(4 * steps):
        solver.system.rhs(solver.tcurr, solver._idxcurr, (solver._idxcurr + 1) % solver.system.nregs)
    solver.backend.wait()
    middle = time.perf_counter()
    solver.advance_to(solver.tcurr + steps * solver._dt)
    return 1e3 * (middle - start) / (4 * steps), 1e3 * (time.perf_counter() - middle) / steps


def compare_rates(options: argparse.Namespace, case: Path) -> None:
    import_module("mpi4py").rc.initialize = False
    import_module("pyfr.mpiutil").init_mpi()
    import_module("omnikern.pyfr.backend")
    write_case(options, case, (options.rounds + 2) * options.steps + 4)
    peer, ours = (make_solver(name, options.mesh, case) for name in (options.peer, "omnikern"))
    for solver in (peer, ours) * 2:
        time_solver(solver, 1)
    samplers = [lambda solver=solver: time_solver(solver, options.steps) for solver in (peer, ours)]
    compare(options.rounds, samplers[0], samplers[1], "right-hand side, ms", "time step, ms")

    largest = max(np.abs(values).max() for values in peer.soln)
    difference = max(np.abs(a - b).max() for a, b in zip(peer.soln, ours.soln, strict=True)) / largest
    print(f"\nAfter {ours.nsteps} steps the solutions differ by {difference:.1e} of the largest value.")
    if not difference < (1e-9 if options.precision == "double" else 1e-3):
        sys.exit("the solutions differ")


# ---- Through the launchers ----


def launch(backend: str, mesh: Path, case: Path, is_cold: bool) -> tuple[float, float]:
    """Its seconds, and its peak resident megabytes."""
    module = "omnikern.pyfr" if backend == "omnikern" else "pyfr"
    command = [sys.executable, "-m", module, "run", "-b", backend, str(mesh), str(case)]
    with tempfile.TemporaryDirectory() as empty:
        caches = {name: f"{empty}/{name}" for name in CACHES if is_cold}
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | caches) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"PyFR failed on {backend}")
        return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def compare_launches(options: argparse.Namespace, case: Path) -> None:
    write_case(options, case, options.steps)
    is_cold = options.launch == "cold"
    compare(
        options.rounds,
        lambda: launch(options.peer, options.mesh, case, is_cold),
        lambda: launch("omnikern", options.mesh, case, is_cold),
        f"{options.launch} start and {options.steps} steps, s",
        "peak memory, MB",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path)
    parser.add_argument("case", type=Path, help="with steps of a fixed length")
    parser.add_argument(
        "--peer", default="openmp", help="PyFR's back end; omnikern gets the device of that name"
    )
    parser.add_argument("--precision", choices=("double", "single"), default="double")
    parser.add_argument("--steps", type=int, default=2, help="in each sample")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument(
        "--launch", choices=("cold", "warm"), help="time whole runs, with empty caches or yours"
    )
    options = parser.parse_args()
    if min(options.steps, options.rounds) < 1:
        parser.error("--steps and --rounds must be at least 1")
    print("| | PyFR's own | omnikern | The first over the second |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        (compare_launches if options.launch else compare_rates)(options, Path(folder, "case.ini"))


if __name__ == "__main__":
    main()
