"""Compiles every QFunction of a libCEED for CPU, CUDA, HIP and OpenCL, and prints how many pass.

It takes the gallery, and the fluids and solids examples where they are there. Without a folder it takes the
installed Python package, libceed. The exit status is 1 if any fails.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PARTS = ["gallery", "fluids", "solids"]
TARGETS = ["cpu", "cuda:sm_90", "hip:gfx90a", "opencl"]
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
# The macro also marks some helpers, which have other parameters.
DEFINITION = re.compile(r"CEED_QFUNCTION\s*\(\s*(\w+)\s*\)\s*\(\s*void\s*\*[^,()]*(?:,[^,()]*){3}\)\s*\{")
# A header does not state the sizes of its fields. This is room for any in libCEED's examples.
FIELD_SIZE = 16


@dataclass
class QFunction:
    header: Path
    name: str
    inputs: int
    outputs: int


def count_fields(text: str, side: str) -> int:
    return 1 + max(map(int, re.findall(rf"\b{side}\s*\[\s*(\d+)\s*\]", text)), default=0)


def find_qfunctions(root: Path, part: str) -> Iterator[QFunction]:
    for header in sorted(root.rglob("*.h")):
        if part in header.relative_to(root).parts:
            text = COMMENT.sub(" ", header.read_text(errors="replace"))
            for name in DEFINITION.findall(text):
                yield QFunction(header, name, count_fields(text, "in"), count_fields(text, "out"))


def compile_for(program: str, function: QFunction, target: str) -> str | None:
    """Gives the message if it fails."""
    command = [program, "explain", f"{function.header}:{function.name}"]
    command += ["--device", "serial"] if target == "cpu" else ["--target", target]
    for option, count in (("--inputs", function.inputs), ("--outputs", function.outputs)):
        command += [option, ",".join([str(FIELD_SIZE)] * count)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return f"{function.name} for {target}: {result.stderr.strip()}" if result.returncode != 0 else None


def installed_libceed() -> Path:
    package = importlib.util.find_spec("libceed")
    if not package or not package.origin:
        sys.exit("libCEED was not found: pip install --only-binary :all: libceed, or give its folder")
    return Path(package.origin).parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="libCEED's sources, or where it is installed")
    parser.add_argument("--program", default="omnikern", help="the omnikern program")
    parser.add_argument("--target", action="append", help=f"may repeat; the default is {' '.join(TARGETS)}")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    root = options.folder or installed_libceed()
    targets = options.target or TARGETS
    corpus = {part: list(find_qfunctions(root, part)) for part in PARTS}
    if not any(corpus.values()):
        sys.exit(f"{root} has no QFunctions in any folder named {', '.join(PARTS)}")

    failures: list[str] = []
    print(f"{'':10}" + "".join(f"{target:>13}" for target in targets))
    with ThreadPoolExecutor(options.jobs) as pool:
        for part, functions in corpus.items():
            row = ""
            for target in targets:
                jobs = [pool.submit(compile_for, options.program, function, target) for function in functions]
                failed = [message for job in jobs if (message := job.result())]
                row += f"{f'{len(jobs) - len(failed)} of {len(jobs)}':>13}"
                failures += failed
            print(f"{part:10}{row if functions else '   not in this libCEED'}", flush=True)
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        sys.exit(str(error))
