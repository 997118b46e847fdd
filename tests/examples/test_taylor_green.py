"""The Navier-Stokes example, run as a user would, on one rank and on several."""

import csv
import itertools
import math
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

PROGRAMS = Path(os.environ["OMNIKERN_PROGRAMS"])
MPIRUN = os.environ.get("OMNIKERN_MPIRUN", "").split()
needs_mpi = pytest.mark.skipif(not MPIRUN, reason="MPI was not found")


def run(folder, *arguments, ranks=None, device="openmp,threads=1"):
    alone = [PROGRAMS / "navier-stokes"]
    command = [*MPIRUN, str(ranks), PROGRAMS / "navier-stokes-mpi"] if ranks else alone
    return subprocess.run(
        [*command, "--device", device, *arguments], cwd=folder, capture_output=True, text=True, timeout=300
    )


def read_field(path):
    """Its coordinates along each axis, and its quantities by name, indexed by z, y, x and component."""
    header, data = path.read_bytes().split(b"<AppendedData encoding='raw'>_", 1)
    piece = ElementTree.fromstring(header + b"</VTKFile>").find("RectilinearGrid/Piece")
    axes = [np.array(array.text.split(), float) for array in piece.find("Coordinates")]
    quantities = {}
    for array in piece.find("PointData"):
        offset = int(array.get("offset"))
        size = int(np.frombuffer(data, np.uint64, 1, offset)[0])
        values = np.frombuffer(data, np.float64, size // 8, offset + 8)
        shape = [*map(len, reversed(axes)), int(array.get("NumberOfComponents"))]
        quantities[array.get("Name")] = values.reshape(shape)
    assert data[offset + 8 + size :].split() == [b"</AppendedData>", b"</VTKFile>"]
    return axes, quantities


def solve(folder, *arguments, **where):
    """Its output, its rows of time and energy, and its field."""
    result = run(folder, *arguments, **where)
    assert result.returncode == 0, result.stderr
    with open(folder / "taylor-green.csv") as file:
        curve = np.array([(row["time"], row["energy"]) for row in csv.DictReader(file)], float)
    return result.stdout, curve, read_field(folder / "taylor-green.vtr")


def test_the_field_holds_the_vortex_at_the_gauss_points(tmp_path):
    (tmp_path / "taylor-green.vtr").write_bytes(b"a longer file" * 100_000)
    _, _, (axes, field) = solve(tmp_path, "--size", "3", "--time", "1e-9")
    nodes, _ = np.polynomial.legendre.leggauss(4)
    line = [(i + (1 + node) / 2) * 2 * math.pi / 3 for i, node in itertools.product(range(3), nodes)]
    np.testing.assert_allclose(axes, [line] * 3, rtol=1e-14)

    z, y, x = np.meshgrid(line, line, line, indexing="ij")
    velocity = [np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * x]
    pressure = 111.607 + (np.cos(2 * x) + np.cos(2 * y)) * (np.cos(2 * z) + 2) / 16
    np.testing.assert_allclose(field["velocity"], np.stack(velocity, -1), atol=1e-7)
    np.testing.assert_allclose(field["pressure"][..., 0], pressure, rtol=1e-8)
    np.testing.assert_allclose(field["density"][..., 0], pressure / 111.607, rtol=1e-8)


def test_the_energy_is_what_pyfr_gives(tmp_path):
    output, curve, _ = solve(tmp_path, "--size", "6", "--step", "0.002", "--time", "0.4", device="openmp")
    assert "100%  t = 0.400  step 200" in output
    # From PyFR 3.1, by bench/navier_stokes.py --energy 0.4.
    theirs = [0.125, 0.12496234137047, 0.12492476979398, 0.12488743757533, 0.1248497398166, 0.12481216334792]
    np.testing.assert_allclose(curve[::40], np.transpose([np.linspace(0, 0.4, 6), theirs]), rtol=1e-12)


def test_single_precision_loses_energy_at_the_exact_first_rate(tmp_path):
    options = ["--order", "2", "--size", "12", "--time", "0.2"]
    _, curve, _ = solve(tmp_path, *options, device="openmp,precision=single")
    assert (curve[0, 1] - curve[-1, 1]) / 0.2 == pytest.approx(0.75 / 1600, rel=0.1)


@needs_mpi
@pytest.mark.parametrize(("ranks", "size"), [(1, 3), (2, 7), (4, 7), (8, 3)])
def test_ranks_agree_with_the_program_that_has_no_mpi(tmp_path, ranks, size):
    options = ["--size", str(size), "--time", "0.02"]
    _, expected_curve, (_, expected) = solve(tmp_path, *options)
    for file in tmp_path.iterdir():
        file.unlink()
    output, curve, (_, field) = solve(tmp_path, *options, ranks=ranks)
    assert output.count("100%") == 1
    np.testing.assert_allclose(curve, expected_curve, rtol=1e-13)
    for name, values in expected.items():
        np.testing.assert_allclose(field[name], values, rtol=1e-13, atol=1e-13)


@needs_mpi
def test_more_ranks_than_layers_of_elements_are_refused_once(tmp_path):
    result = run(tmp_path, "--size", "1", ranks=2)
    assert result.returncode == 2
    assert result.stderr.count("2 ranks need a --size of at least 2, got 1") == 1


def test_a_step_that_is_too_long_is_reported(tmp_path):
    result = run(tmp_path, "--size", "2", "--step", "0.5")
    assert result.returncode == 1
    assert "broke down" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--size", "0"], 2, "--size"),
        (["--order", "2.5"], 2, "2.5"),
        (["--order", "7"], 2, "from 1 to 6"),
        (["--time", "nan"], 2, "--time"),
        (["--speed"], 2, "--speed"),
        (["extra"], 2, "extra"),
        (["--device", "abacus"], 1, "abacus"),
        (["--graph", "fuse=perhaps"], 1, "perhaps"),
        (["--energy", "nowhere/a.csv"], 1, "nowhere/a.csv"),
        (["--field", "nowhere/a.vtr"], 1, "nowhere/a.vtr"),
    ],
)
def test_bad_input_is_refused_before_the_first_step(tmp_path, arguments, status, cause):
    result = run(tmp_path, *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
