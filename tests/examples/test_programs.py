"""The example programs, run as a user would, from a folder outside the project."""

import math
import os
import struct
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["OMNIKERN_PROGRAMS"])


def run(folder, program, *arguments):
    return subprocess.run([PROGRAMS / program, *arguments], cwd=folder, capture_output=True, text=True)


def test_first_prints_twice_the_hypotenuses(tmp_path):
    result = run(tmp_path, "first")
    assert (result.returncode, result.stdout) == (0, "10 26 34\n"), result.stderr


def test_arrays_damps_a_sine_wave_as_its_scheme_must(tmp_path):
    peak = math.cos(math.pi / 100) ** 1000  # at a rate of 1/4, a step multiplies by cos(pi dx / 2)^2
    error = abs(peak - math.exp(-(math.pi**2) * 0.05))
    result = run(tmp_path, "arrays")
    assert (result.returncode, result.stdout) == (0, f"peak {peak:.4g}\nerror {error:.4g}\n"), result.stderr


def test_qfunction_and_point_function_give_the_same_flux(tmp_path):
    result = run(tmp_path, "qfunction", Path(__file__).resolve().parents[2] / "examples/qfunction")
    flux = "[[-2,-4,-6],[-24,-30,-36]]"  # conductivities of 2 and 6
    assert "".join(result.stdout.split()) == f"QFunction{flux}pointfunction{flux}", result.stderr


@pytest.mark.parametrize("device", ["auto", "serial,precision=single"])
def test_kelvin_helmholtz_writes_a_picture_of_the_size_asked(tmp_path, device):
    options = ["--device", device, "--size", "48", "--time", "0.5", "--output", "a b.png"]
    result = run(tmp_path, "kelvin-helmholtz", *options)
    assert result.returncode == 0, result.stderr
    assert "100%  t = 0.500" in result.stdout
    assert "cell updates per second" in result.stdout

    picture = (tmp_path / "a b.png").read_bytes()
    assert struct.unpack(">8s4x4sII", picture[:24]) == (b"\x89PNG\r\n\x1a\n", b"IHDR", 48, 48)
    assert len(picture) > 1000, "a picture of flat colours compresses to less"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--size", "1"], 2, "--size"),
        (["--size", "2.5"], 2, "2.5"),
        (["--time", "nan"], 2, "--time"),
        (["--speed"], 2, "--speed"),
        (["extra"], 2, "extra"),
        (["--device", "abacus"], 1, "abacus"),
        (["--output", "nowhere/a.png"], 1, "nowhere/a.png"),
    ],
)
def test_kelvin_helmholtz_refuses_bad_input_before_it_starts(tmp_path, arguments, status, cause):
    result = run(tmp_path, "kelvin-helmholtz", *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


def test_poisson_stays_finite_after_its_one_unknown_is_exact(tmp_path):
    result = run(tmp_path, "poisson", "--device", "openmp", "--order", "2", "--size", "1")
    assert result.returncode == 0, result.stderr
    summary, error = result.stdout.splitlines()[0].split(", error ")
    assert summary == "27 nodes, 10 iterations"
    assert float(error) < math.sqrt(1 / 8) / 4, "the exact solution has a norm of sqrt(1/8)"


@pytest.mark.parametrize(
    "arguments", [["--order", "9"], ["--size", "0"], ["--size", "2.5"], ["--size", ""], ["extra"]]
)
def test_poisson_refuses_bad_input(tmp_path, arguments):
    result = run(tmp_path, "poisson", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"got '{arguments[-1]}'" in result.stderr
