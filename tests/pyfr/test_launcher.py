"""The command omnikern-pyfr: a case with an exact solution, and bad input."""

import os

import numpy as np
import pytest
from cases import COMMON
from meshes import gmsh_text, partition
from running import command, run

# A wave of density is carried along unchanged. It moves 0.15 of its length along x, and then differs by 0.13.
WAVE = """
[solver]
system = euler
order = 3
[solver-time-integrator]
tend = 0.1
dt = 0.001
[soln-ics]
rho = 1 + 0.2*sin(2*pi*(x + y))
u = 1
v = 0.5
p = 1
[soln-plugin-writer]
dt-out = 0.1
[soln-plugin-integrate]
nsteps = 100
file = error.csv
quad-deg = 7
int-error = pow(rho - 1 - 0.2*sin(2*pi*(x + y - 1.5*t)), 2)
"""


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a mesh")
    (folder / "square.msh").write_text(gmsh_text(["quad"], 7, (0, 1), curved=False))
    command(folder, "import", "square.msh", "square.pyfrm")
    partition(folder / "square.pyfrm", 2)
    return folder / "square.pyfrm"


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_wave_travels_as_the_exact_solution_does(mesh, tmp_path, ranks):
    run(tmp_path, mesh, [COMMON, WAVE], ranks=ranks)
    time, square = np.loadtxt(tmp_path / "error.csv", delimiter=",", skiprows=1, ndmin=2)[-1]
    assert time == pytest.approx(0.1)
    assert 0 < np.sqrt(square) < 1e-4


@pytest.mark.parametrize(
    ("setting", "ranks", "words"),
    [
        ("device = opnemp", 2, ["device", "opnemp", "openmp", "cuda"]),
        ("device = openmp\nvector-math = best", 1, ["vector-math", "best", "libmvec", "sleef"]),
        ("device = openmp\nthread = 2", 1, ["thread", "threads", "cflags"]),
        ("device = openmp\nprecision = single", 1, ["precision", "double", "[backend]"]),
    ],
)
def test_a_bad_setting_stops_every_rank_with_its_name_and_the_choices(mesh, tmp_path, setting, ranks, words):
    result = run(tmp_path, mesh, [COMMON, WAVE, f"[backend-omnikern]\n{setting}"], ranks=ranks, check=False)
    [message] = (line for line in result.stderr.splitlines() if line.startswith("omnikern-pyfr: "))
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert all(word in message for word in ["[backend-omnikern]", *words]), message
    assert not list(tmp_path.glob("*.pyfrs"))


def test_a_setting_that_is_bad_on_one_rank_stops_the_other(mesh, tmp_path):
    setting = "[backend-omnikern]\ndevice = openmp\nthreads = ${OMPI_COMM_WORLD_RANK}"
    result = run(tmp_path, mesh, [COMMON, WAVE, setting], ranks=2, check=False)
    assert result.returncode == 1 and "on rank 0" in result.stderr and "threads" in result.stderr


@pytest.mark.parametrize(("version", "found"), [("3.0", "found 3.0"), ("3.1", "development"), (None, "none")])
def test_another_pyfr_gets_a_clear_message(tmp_path, version, found):
    (tmp_path / "pyfr/backends/base").mkdir(parents=True)
    (tmp_path / "pyfr/__init__.py").touch()
    if version:
        (tmp_path / "pyfr/_version.py").write_text(f"__version__ = '{version}'")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    result = command(tmp_path, "--version", check=False, PYTHONPATH=path)
    assert result.returncode == 1
    assert "PyFR 3.1" in result.stderr and found in result.stderr and "omnikern[pyfr]" in result.stderr
