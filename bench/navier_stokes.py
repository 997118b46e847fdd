"""Times the Navier-Stokes example against its own unfused graph, against two ranks, and against PyFR 3.1.

Samples are interleaved, and a ratio is the median over the rounds. Without --pyfr only the example is run.
A run that fails, or an energy curve that differs, is a failure. A missed target is not.
"""

import argparse
import csv
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ORDER, FIELDS = 3, 5
CURVE_SIZE, CURVE_STEP, CURVE_TOLERANCE = 6, 0.002, 1e-9
Ask = Callable[[str], str]


@dataclass
class Contender:
    """A command of the example's, or PyFR if it has none."""

    name: str
    size: int
    command: Sequence[str] = ()
    runs: int = 20
    seconds: list[float] = field(default_factory=list)  # for each degree of freedom
    peak_bytes: int = 0

    @property
    def freedoms(self) -> int:
        return FIELDS * (self.size * (ORDER + 1)) ** 3


def run(command: Sequence[str]) -> tuple[str, int]:
    """Its output and its peak resident bytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    return output, 1024 * usage.ru_maxrss


@contextmanager
def start_pyfr(options: argparse.Namespace, size: int, files: Sequence[str] = ()) -> Iterator[Ask]:
    backend = re.split("[:,]", options.device)[0].replace("cpu", "openmp")
    libxsmm = {"PYFR_XSMM_LIBRARY_PATH": options.libxsmm} if options.libxsmm else {}
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(__file__).with_name("pyfr_peer.py")
        command = [options.pyfr, peer, folder, backend, str(size), str(ORDER), str(CURVE_STEP), *files]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | libxsmm
        ) as process:

            def ask(request: str) -> str:
                assert process.stdin and process.stdout
                print(request, file=process.stdin, flush=True)
                return process.stdout.readline() or sys.exit("PyFR failed")

            yield ask


def sample(contender: Contender, ask: Ask | None) -> None:
    if ask and not contender.command:
        seconds = float(ask(f"rate {contender.runs}"))
    else:
        sizes = ["--size", str(contender.size), "--order", str(ORDER), "--measure", str(contender.runs)]
        output, contender.peak_bytes = run([*contender.command, *sizes])
        seconds = float(re.findall(r"right-hand side: (\S+) ms", output)[0]) / 1e3
    contender.seconds.append(seconds / contender.freedoms)


def contenders_for(options: argparse.Namespace) -> list[Contender]:
    size, example = options.size, [options.example, "--device", options.device]
    contenders = [
        Contender("planned", size, example, 40),
        Contender("fuse=off", size, [*example, "--graph", "fuse=off"]),
        Contender("ten times the size", round(size * 10 ** (1 / 3)), example, 4),
    ]
    if options.pyfr:
        contenders.insert(1, Contender("PyFR", size))
    if options.mpi_example:
        ranks = [*shlex.split(options.mpirun), "2", options.mpi_example, "--device", "openmp,threads=1"]
        contenders.append(Contender("2 ranks of 1 thread", size, ranks, 40))
    return contenders


def print_row(contender: Contender, planned: Contender) -> None:
    ratios = [a / b for a, b in zip(contender.seconds, planned.seconds, strict=True)]
    seconds = statistics.median(contender.seconds)
    memory = "" if "ranks" in contender.name else f"{contender.peak_bytes / 1e6:.0f}"
    print(
        f"| {contender.name} | {contender.size}^3 | {1e3 * seconds * contender.freedoms:.2f} "
        f"| {1e9 * seconds:.2f} | {statistics.median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f}) "
        f"| {memory} |"
    )


def compare_speed(options: argparse.Namespace) -> None:
    contenders = contenders_for(options)
    with ExitStack() as stack:
        ask = stack.enter_context(start_pyfr(options, options.size, options.files)) if options.pyfr else None
        for contender in contenders:  # fills the caches of compiled code
            sample(contender, ask)
            contender.seconds.clear()
        for round_number in range(options.rounds):
            for contender in contenders[:: -1 if round_number % 2 else 1]:
                sample(contender, ask)
        if ask:
            resident, contenders[1].peak_bytes = map(int, ask("memory").split())

    print("| Right-hand side | Elements | ms | ns a degree of freedom | That over the planned | Peak MB |")
    print("| --- | --- | --- | --- | --- | --- |")
    for contender in contenders:
        print_row(contender, contenders[0])
    if ask:
        print(f"\nPyFR holds {resident / 1e6:.0f} MB once it is set up.")


def compare_energy(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder, start_pyfr(options, CURVE_SIZE) as ask:
        case = {"size": CURVE_SIZE, "order": ORDER, "step": CURVE_STEP, "time": options.energy}
        files = {"energy": f"{folder}/energy.csv", "field": f"{folder}/field.vtr"}
        arguments = [f"--{key}={value}" for key, value in (case | files).items()]
        run([options.example, "--device", options.device, *arguments])
        with open(files["energy"]) as file:
            ours = [(row["time"], float(row["energy"])) for row in csv.DictReader(file)]
        curve = [(time, energy, float(ask(f"energy {time}"))) for time, energy in ours]

    print("| Time | Kinetic energy | PyFR's |\n| --- | --- | --- |")
    for time, energy, theirs in curve[:: max(len(curve) // 5, 1)]:
        print(f"| {time} | {energy:.14f} | {theirs:.14f} |")
    differences = [abs(energy / theirs - 1) for _, energy, theirs in curve]
    print(f"\nThe largest relative difference at {len(curve)} times is {max(differences):.1e}.")
    if not all(difference < CURVE_TOLERANCE for difference in differences):
        sys.exit("the energy curves differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", help="the program navier-stokes")
    parser.add_argument("--device", default="openmp", help="omnikern's; PyFR gets the back end of that name")
    parser.add_argument("--size", type=int, default=16, help="elements along each side")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mpi-example", help="the program navier-stokes-mpi, to run on two cores")
    parser.add_argument("--mpirun", default="mpirun -n", help="what goes before the number of ranks")
    parser.add_argument("--pyfr", metavar="PYTHON", help="a Python that has PyFR 3.1")
    parser.add_argument("--libxsmm", help="libxsmm 2's shared library, for PyFR's OpenMP back end")
    parser.add_argument(
        "--files", nargs=2, default=[], metavar=("MESH", "CASE"), help="to time PyFR on, of the same size"
    )
    parser.add_argument("--energy", type=float, metavar="T", help="compare energy up to that time instead")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.energy and not options.pyfr:
        parser.error("--energy needs --pyfr")
    (compare_energy if options.energy else compare_speed)(options)


if __name__ == "__main__":
    main()
