"""Times omk_multiply on each matrix of an .npz file, after checking its result against NumPy's.

With --libxsmm it is compared with that library's fsspmdm, interleaved, in the cache and beyond it. Without,
as on a GPU, each matrix gets its share of the bandwidth of a copy. The arrays are float64, tiled, and of
shape (elements, rows or columns, 5). As in PyFR, beta is 1 for matrices whose names end in M3 or M6, else 0.
"""

import argparse
import ctypes
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_double, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

OMK_F64 = 10
VARIABLES = 5
BLOCK_WIDTHS = (16, 40, 80)  # of libxsmm's blocks; PyFR's is 40
BYTES_OF_A_THREAD = 256 << 10  # in the cache

Array = NDArray[Any]
Timer = Callable[[int], float]  # from repeats to the seconds of one


class Argument(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_uint32), ("flags", ctypes.c_uint32), ("payload", ctypes.c_uint64 * 2))


def integers(values: Sequence[int]) -> tuple[int, Any]:
    return len(values), (c_int64 * len(values))(*values)


class Omnikern:
    """The C library itself, since the timed loops are in C and take its handles."""

    def __init__(self, path: str, spec: str) -> None:
        self.library = ctypes.CDLL(os.path.abspath(path))
        self.library.omk_last_error.restype = ctypes.c_char_p
        self.handles: list[c_void_p] = []
        self.device = self.make("open", spec.encode())
        self.queue = self.make("default_queue", self.device)

    def error(self) -> RuntimeError:
        return RuntimeError(self.library.omk_last_error().decode())

    def do(self, name: str, *arguments: object) -> None:
        if getattr(self.library, f"omk_{name}")(self.queue, *arguments) != 0:
            raise self.error()

    def make(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self.library, f"omk_{name}")
        function.restype = c_void_p
        if not (address := function(*arguments)):
            raise self.error()
        return c_void_p(address)

    def keep(self, name: str, *arguments: object) -> c_void_p:
        """Makes a handle that lasts until `release`."""
        self.handles.append(self.make(name, *arguments))
        return self.handles[-1]

    def release(self) -> None:
        while self.handles:
            self.library.omk_release(self.handles.pop())


@dataclass(frozen=True)
class Case:
    name: str
    matrix: Array

    @property
    def beta(self) -> float:
        return float(self.name.endswith(("M3", "M6")))


@dataclass(frozen=True)
class Arrays:
    elements: int
    source: c_void_p
    target: c_void_p


def build_loops(folder: str) -> ctypes.CDLL:
    path = f"{folder}/loops.so"
    source = Path(__file__).with_name("operators_loops.c")
    compiler = os.environ.get("CC", "cc")
    subprocess.run([compiler, "-O2", "-fopenmp", "-shared", "-fPIC", source, "-o", path], check=True)
    loops = ctypes.CDLL(path)
    for name in ("time_blocks", "time_multiply", "time_copy"):
        getattr(loops, name).restype = c_double
    return loops


def expect(name: str, got: Array, expected: Array) -> None:
    if not np.allclose(got, expected, rtol=0, atol=1e-12 * np.abs(expected).max()):
        raise SystemExit(f"{name}: wrong result")


def race(timers: Sequence[Timer], rounds: int, seconds: float) -> list[float]:
    """The median time of each, over rounds in which they take turns of about that length."""
    repeats = [max(1, round(seconds / min(timer(1), timer(1)))) for timer in timers]
    samples = [[timer(count) for timer, count in zip(timers, repeats, strict=True)] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]


class Bench:
    def __init__(self, arguments: argparse.Namespace, loops: ctypes.CDLL) -> None:
        self.omk, self.loops = Omnikern(arguments.library, arguments.device), loops
        self.library = self.omk.library
        self.library.omk_device_property.restype = c_int64
        self.library.omk_real.restype = Argument
        self.tile_width, self.threads = (
            self.library.omk_device_property(self.omk.device, name) for name in (b"tile-width", b"threads")
        )
        self.options = f"provider={arguments.provider}".encode()

    def checked(self, seconds: float) -> float:
        if seconds < 0:
            raise self.omk.error()
        return seconds

    def ones(self, shape: Sequence[int], options: bytes) -> c_void_p:
        array = self.omk.keep("array_new", self.omk.device, OMK_F64, *integers(shape), options)
        self.omk.do("fill", array, self.library.omk_real(c_double(1)))
        return array

    def arrays(self, case: Case, size: int, multiple: int) -> Arrays:
        """Arrays of about `size` bytes together, with a multiple of that many tiles."""
        rows, columns = case.matrix.shape
        step = multiple * self.tile_width
        elements = step * max(1, size // (8 * VARIABLES * (rows + columns) * step))
        return Arrays(
            elements, *(self.ones((elements, n, VARIABLES), b"layout=tiled") for n in (columns, rows))
        )

    def multiply_timer(self, case: Case, operator: c_void_p, arrays: Arrays) -> Timer:
        calls = (self.library.omk_multiply, self.library.omk_finish, self.omk.queue, operator)
        rest = (arrays.source, c_double(case.beta), arrays.target)
        return lambda repeats: self.checked(self.loops.time_multiply(*calls, *rest, repeats))

    def copy_timer(self, size: int) -> Timer:
        calls = (self.library.omk_copy, self.library.omk_finish, self.omk.queue)
        pair = [self.ones((size // 16,), b"") for _ in range(2)]
        return lambda repeats: self.checked(self.loops.time_copy(*calls, *pair, repeats))

    def start(self, case: Case) -> tuple[c_void_p, float]:
        """Makes the operator and checks it. The time is that of its first use, which compiles it."""
        rows, columns = case.matrix.shape
        arrays = self.arrays(case, 0, 2)
        source = np.random.default_rng(0).standard_normal((arrays.elements, columns, VARIABLES))
        result = np.empty((arrays.elements, rows, VARIABLES))
        self.omk.do("write", arrays.source, c_void_p(source.ctypes.data), c_size_t(source.nbytes))
        start = time.perf_counter()
        operator = self.omk.keep(
            "operator_new", c_int64(rows), c_int64(columns), c_void_p(case.matrix.ctypes.data), self.options
        )
        self.multiply_timer(case, operator, arrays)(1)
        seconds = time.perf_counter() - start
        self.omk.do("read", arrays.target, c_void_p(result.ctypes.data), c_size_t(result.nbytes))
        expect(case.name, result, np.einsum("rc,ecv->erv", case.matrix, source) + case.beta)
        return operator, seconds


class Libxsmm:
    def __init__(self, path: str, bench: Bench) -> None:
        self.library, self.bench = ctypes.CDLL(os.path.abspath(path)), bench
        self.library.libxsmm_init()
        self.library.libxsmm_fsspmdm_create.restype = c_void_p

    def timer(self, handle: c_void_p, sizes: Sequence[int], blocks: int, data: Sequence[c_void_p]) -> Timer:
        places = (data[0], c_int64(sizes[0]), data[1], c_int64(sizes[1]), c_int64(blocks))
        execute, threads = self.library.libxsmm_fsspmdm_execute, self.bench.threads
        return lambda repeats: float(self.bench.loops.time_blocks(execute, handle, *places, threads, repeats))

    def create(self, case: Case, width: int, streams: bool) -> c_void_p:
        """With its timer, libxsmm picks the fastest of its own kernels."""
        rows, columns = case.matrix.shape
        sizes = (rows, width, columns, columns, width, width)
        numbers = (byref(c_double(1)), byref(c_double(case.beta)), c_void_p(case.matrix.ctypes.data))
        tick = self.library.libxsmm_timer_tick
        return c_void_p(self.library.libxsmm_fsspmdm_create(0, *sizes, *numbers, streams, tick))

    def forms(self, case: Case, arrays: Arrays, may_stream: bool) -> Iterator[Timer]:
        """It works on omnikern's own memory, as blocks of each width, and each is checked on the first."""
        rows, columns = case.matrix.shape
        data = [self.bench.omk.make("array_data", array) for array in (arrays.source, arrays.target)]
        for width in BLOCK_WIDTHS:
            for streams in (False, True) if may_stream and case.beta == 0 else (False,):
                if not (handle := self.create(case, width, streams)):
                    continue
                source, target = (
                    np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(c_double)), (height, width))
                    for address, height in zip(data, (columns, rows), strict=True)
                )
                source[:], target[:] = np.random.default_rng(0).standard_normal(source.shape), 1
                self.timer(handle, (source.size, target.size), 1, data)(1)
                expect(
                    f"libxsmm's {case.name}", target, np.einsum("rc,cn->rn", case.matrix, source) + case.beta
                )
                yield self.timer(
                    handle, (source.size, target.size), arrays.elements * VARIABLES // width, data
                )


def bytes_moved(case: Case, arrays: Arrays) -> float:
    rows, columns = case.matrix.shape
    return float(8 * VARIABLES * arrays.elements * (columns + rows * (1 + case.beta)))


def flops(case: Case, arrays: Arrays) -> float:
    return float(2 * VARIABLES * arrays.elements * np.count_nonzero(case.matrix))


def compare(bench: Bench, rival: Libxsmm, case: Case, operator: c_void_p, size: int) -> dict[str, float]:
    row = {}
    for place, unit, work, bytes_wanted, rounds in (
        ("in cache", "GF/s", flops, BYTES_OF_A_THREAD * bench.threads, 41),
        ("beyond", "GB/s", bytes_moved, size, 5),
    ):
        if bytes_wanted == 0:
            continue
        arrays = bench.arrays(case, bytes_wanted, bench.threads)
        theirs = list(rival.forms(case, arrays, place == "beyond"))
        own, *others = race([bench.multiply_timer(case, operator, arrays), *theirs], rounds, 3e-4)
        row[unit], row[place] = work(case, arrays) / own / 1e9, min(others) / own
    return row


def share_of_copy(bench: Bench, case: Case, operator: c_void_p, size: int) -> dict[str, float]:
    arrays = bench.arrays(case, size, 1)
    own, copy = race([bench.multiply_timer(case, operator, arrays), bench.copy_timer(size)], 5, 3e-3)
    bandwidth = bytes_moved(case, arrays) / own
    return {
        "GF/s": flops(case, arrays) / own / 1e9,
        "GB/s": bandwidth / 1e9,
        "of a copy": bandwidth * copy / size,
    }


def summarise(rows: dict[str, dict[str, float]], is_cold: bool) -> None:
    for column in ("in cache", "beyond", "of a copy"):
        if ratios := {name: row[column] for name, row in rows.items() if column in row}:
            worst = min(ratios, key=ratios.__getitem__)
            mean = statistics.geometric_mean(ratios.values())
            print(f"{column}: geometric mean {mean:.2f}x, worst {ratios[worst]:.2f}x ({worst})")
    slowest = max(rows, key=lambda name: rows[name]["first, s"])
    cache = "an empty cache" if is_cold else "the cache as it was; --cold starts from an empty one"
    print(f"longest first use: {rows[slowest]['first, s']:.2f} s ({slowest}), with {cache}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", help="an .npz file")
    parser.add_argument("--library", required=True, help="libomnikern.so")
    parser.add_argument("--libxsmm", help="the shared library of libxsmm 2")
    parser.add_argument("--device", default="openmp")
    parser.add_argument("--provider", default="auto")
    parser.add_argument("--only", default="", help="a regular expression for the matrices' names")
    parser.add_argument(
        "--megabytes", type=int, help="beyond the cache: 128 with libxsmm (0 skips it), else 1024"
    )
    parser.add_argument("--cold", action="store_true", help="compile everything, in a cache of its own")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with np.load(arguments.matrices) as file:
        names = [name for name in file.files if re.search(arguments.only, name)]
        cases = [Case(name, np.ascontiguousarray(file[name], np.float64)) for name in names]
    if not cases:
        raise SystemExit(f"no matrix has a name like '{arguments.only}'")
    usual = 128 if arguments.libxsmm else 1024
    size = (usual if arguments.megabytes is None else arguments.megabytes) << 20
    rows: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        if arguments.cold:
            os.environ["OMNIKERN_CACHE_DIR"] = f"{folder}/cache"
        bench = Bench(arguments, build_loops(folder))
        rival = Libxsmm(arguments.libxsmm, bench) if arguments.libxsmm else None
        for case in cases:
            operator, first = bench.start(case)
            row = (
                compare(bench, rival, case, operator, size)
                if rival
                else share_of_copy(bench, case, operator, size)
            )
            bench.omk.release()
            row["first, s"] = first
            if not rows:
                print(f"{'':14}{'size':>9}{'beta':>5}", *(f"{column:>9}" for column in row))
            rows[case.name] = row
            shape = "x".join(map(str, case.matrix.shape))
            print(
                f"{case.name:14}{shape:>9}{case.beta:5.0f}", *(f"{x:9.2f}" for x in row.values()), flush=True
            )
    summarise(rows, arguments.cold)


if __name__ == "__main__":
    main()
