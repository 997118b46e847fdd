"""Measures bundles: their kernels against run-time compilation, a first step, and opening a large one.

Samples are interleaved, and a ratio is the median over the rounds. Bundles are made in the folder that is
given, and are kept there for the next run, since that of many kernels takes minutes.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "examples/kernels"
FLUXES = [("euler.c", "flux"), ("euler.c", "rusanov"), ("navier_stokes.c", "flux")]
SOLVER = ["--device", "cpu", "--order", "3", "--size", "8"]
NO_COMPILER = {"OMNIKERN_RESOURCES": "-cpu-compile", "OMNIKERN_CACHE_DIR": "/dev/null/cache"}


class Bench:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs, self.folder = programs.resolve(), folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)

    def run(self, program: str, *words: object, **variables: str) -> str:
        command = [str(self.programs / program), *map(str, words)]
        return subprocess.check_output(command, env=os.environ | variables, cwd=self.folder, text=True)

    def bundle(self, name: str, *words: object, target: str = "cpu:native") -> str:
        if not (self.folder / name).exists():
            self.run("omnikern", "compile", *words, "--target", target, "-o", name)
        return name

    def recorded(self, name: str, program: str, *words: object) -> str:
        if not (self.folder / f"{name}.omk").exists():
            self.run(program, *words, OMNIKERN_RECORD=f"{name}.recording")
        return self.bundle(f"{name}.omk", "--recording", f"{name}.recording")


def median_ratio(upper: Callable[[], float], lower: Callable[[], float], rounds: int) -> str:
    pairs = [(upper(), lower()) for _ in range(rounds)]
    uppers, lowers = (statistics.median(side) for side in zip(*pairs, strict=True))
    return f"{uppers:.2f} ms over {lowers:.2f} ms: {statistics.median(a / b for a, b in pairs):.3f}"


def kernels(bench: Bench, options: argparse.Namespace) -> None:
    for file, function in FLUXES:
        launch = ("compare-bundles", "launch", SAMPLES / file, function, options.points)
        bundle = bench.recorded(f"{Path(file).stem}-{function}", *launch)
        print(f"{file}:{function}, recorded:", bench.run(*launch, bundle), end="")
    launch = ("compare-bundles", "launch", SAMPLES / "euler.c", "flux", options.points)
    for target in options.unrecorded_target or ["cpu:native"]:
        bundle = bench.bundle(f"{target.replace(':', '-')}.omk", f"{SAMPLES}/euler.c:flux", target=target)
        print(f"euler.c:flux, unrecorded, {target}:", bench.run(*launch, bundle), end="")


def solver_bundle(bench: Bench) -> dict[str, str]:
    return NO_COMPILER | {
        "OMNIKERN_BUNDLE": bench.recorded("solver", "navier-stokes", *SOLVER, "--time", 1e-3)
    }


def solver(bench: Bench, options: argparse.Namespace) -> None:
    def step(**variables: str) -> float:
        printed = bench.run("navier-stokes", *SOLVER, "--measure", 100, **variables)
        return float(re.findall(r"step: (\S+) ms", printed)[0])

    bundled = solver_bundle(bench)
    print("the solver's step:", median_ratio(step, lambda: step(**bundled), options.rounds))


def start(bench: Bench, options: argparse.Namespace) -> None:
    def first_step(**variables: str) -> float:
        """From starting the process to its report of the step."""
        command = [str(bench.programs / "navier-stokes"), *SOLVER, "--time", "1e-6"]
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"OMNIKERN_CACHE_DIR": cache} | variables
            begin = time.perf_counter()
            with subprocess.Popen(
                command, env=environment, cwd=bench.folder, stdout=subprocess.PIPE
            ) as process:
                ends = [time.perf_counter() for line in process.stdout or [] if b" step 1 " in line]
        return 1e3 * (ends[0] - begin)

    bundled = solver_bundle(bench)
    print(
        "the first step, cold over bundled:",
        median_ratio(first_step, lambda: first_step(**bundled), options.rounds),
    )


def opening(bench: Bench, options: argparse.Namespace) -> None:
    """Each kernel has a file of its own, which is gone when the bundles are opened."""
    paths = [bench.folder / f"k{number}.c" for number in range(options.kernels)]
    for number, path in enumerate(paths):
        path.write_text(f"void add(double *y) {{ *y += {number % options.distinct}; }}\n")
    one = bench.bundle("one.omk", "k0.c:add")
    many = bench.bundle(f"{options.kernels}.omk", *(f"{path.name}:add" for path in paths))
    for path in paths:
        path.unlink()
    print(
        f"{options.kernels} kernels over one:",
        bench.run("compare-bundles", "open", "k0.c", "add", one, many),
        end="",
    )


def main() -> None:
    parts = {part.__name__: part for part in (kernels, solver, start, opening)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with omnikern and the other programs")
    parser.add_argument("folder", type=Path, help="where the bundles are kept")
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--points", type=int, default=2048)
    parser.add_argument("--kernels", type=int, default=1000)
    parser.add_argument(
        "--distinct", type=int, default=1000, help="how many of them differ, and are compiled"
    )
    parser.add_argument("--unrecorded-target", action="append", help="may repeat; cpu:native by default")
    options = parser.parse_args()
    bench = Bench(options.programs, options.folder)
    for name in [options.only] if options.only else parts:
        parts[name](bench, options)


if __name__ == "__main__":
    main()
