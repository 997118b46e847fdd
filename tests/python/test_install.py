"""The package as users get it: in a new environment, outside the checkout."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.full
ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PROGRAM = """
import numpy as np, omnikern as omk
print(omk.kernel("double f(double x) { return 2 * x; }", "f")(np.arange(3.0)))
"""


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_environment(folder, requirement):
    run(folder, sys.executable, "-m", "venv", "environment")
    run(folder, "environment/bin/pip", "install", requirement)
    return folder / "environment" / "bin"


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(
        folder,
        new_environment(folder, "build") / "python",
        "-m",
        "build",
        "--sdist",
        "--outdir",
        folder,
        ROOT,
    )
    return next(folder.glob("omnikern-*.tar.gz"))


def wheel_from_sdist(folder, sdist):
    run(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", sdist)
    return next(folder.glob("omnikern-*-cp311-abi3-*.whl"))


def git_url(folder, sdist):
    with tarfile.open(sdist) as archive:
        archive.extractall(folder, filter="data")
    repository = next(folder.glob("omnikern-*"))
    (repository / "PKG-INFO").unlink()
    git = "git", "-c", "user.name=test", "-c", "user.email=test@localhost"
    for step in ["init"], ["add", "."], ["commit", "-m", "All"]:
        run(repository, *git, *step)
    # Before version 24.1, pip takes no URL without a host here.
    return f"omnikern @ git+file://localhost{repository}"


@pytest.mark.parametrize("requirement", [wheel_from_sdist, git_url])
def test_the_package_brings_the_library_its_headers_and_the_command(tmp_path, sdist, requirement):
    programs = new_environment(tmp_path, requirement(tmp_path, sdist))
    assert run(tmp_path, programs / "python", "-c", PROGRAM) == "[0. 2. 4.]\n"
    assert "42" in run(tmp_path, programs / "omnikern", "eval", "2*x", "x=21")

    prefix = Path(
        run(tmp_path, programs / "python", "-c", "import omnikern; print(omnikern.prefix())").strip()
    )
    assert prefix.is_relative_to(tmp_path) and (prefix / "py.typed").exists()
    flags = f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lomnikern"
    run(tmp_path, "cc", ROOT / "examples" / "first.c", "-o", "first", *flags)
    run(tmp_path, "./first")
