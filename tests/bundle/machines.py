"""Running programs on the machine that compiles, and as they would run on one that cannot."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
OMNIKERN, SPRINGS = os.environ["OMNIKERN_PROGRAM"], os.environ["SPRINGS"]
STRACE = shutil.which("strace")


def run(*command, status=0, **environment):
    """Checks the exit status, and gives what was printed on both streams."""
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    result = subprocess.run(
        list(map(str, command)), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert result.returncode == status, result.stdout
    assert "Sanitizer" not in result.stdout
    return result.stdout


def simulated(backend):
    """The variables that put that back end on the simulated driver."""
    libraries = Path(os.environ["OMNIKERN_BUILD"], "tests/simulated-driver", backend)
    return {
        "LD_LIBRARY_PATH": libraries,
        "OMNIKERN_HIP_DRIVER": libraries / "libamdhip64.so.5",
        "OMNIKERN_CACHE_DIR": os.environ["SIMULATED_CACHE"],
    } | ({"SIMULATED_ARCHITECTURE": "sm_80"} if backend == "cuda" else {})


def compile_bundle(*words, path="app.omk", targets=("cpu:native",), **environment):
    said = run(OMNIKERN, "compile", *words, "--target", *targets, "-o", path, **environment)
    assert "warning" not in said
    return Path(path)


def run_bare(*command, **environment):
    """With no compiler of any kind and an empty, read-only cache. What it loads is logged."""
    with tempfile.TemporaryDirectory() as cache:
        os.chmod(cache, 0o500)
        environment |= {
            "OMNIKERN_NVRTC": "/absent",
            "OMNIKERN_HIPRTC": "/absent",
            "OMNIKERN_CACHE_DIR": cache,
        }
        if "OMNIKERN_HIP_DRIVER" in environment:
            # The simulated driver itself needs g++, the first time that it meets an image.
            run(*command, **environment, OMNIKERN_CC="/absent")
        return run(*command, **environment, PATH="", OMNIKERN_CC="", OMNIKERN_LOG="info")


def traced(*command):
    """The command under strace. LeakSanitizer does not work there."""
    leaks = "ASAN_OPTIONS=detect_leaks=0"
    return STRACE, "-f", "-E", leaks, "-o", "calls", "-e", "trace=%process", *command


def started_processes():
    """The calls in the last trace that began a process, as opposed to a thread, or another program."""
    calls = re.findall(r"^\d+ +((?:execve|execveat|fork|vfork|clone3?)\(.*)", Path("calls").read_text(), re.M)
    assert calls[0].startswith("execve(")
    return [call for call in calls[1:] if "CLONE_THREAD" not in call]


def loaded(log):
    """The kind of each program that came from a bundle: variant, general or built-in."""
    return re.findall(r"bundled .* \(([\w-]+)\)$", log, re.M)


def remove_sources():
    for path in (HERE / "kernels").iterdir():
        Path(path.name).unlink()


def build_project(source, build, prefix, *settings, **environment):
    cmake = os.environ["CMAKE"]
    if not Path(build).exists():
        run(cmake, "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    return run(cmake, "--build", build, **environment)
