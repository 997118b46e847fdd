"""Runs PyFR's command line, and reads what it wrote.

OMNIKERN_DEVICE is the device under test. OMNIKERN_MPIRUN is what goes before a number of ranks.
"""

import os
import shlex
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path
from textwrap import dedent

import h5py
import numpy as np

PROGRAMS = {"omnikern": ["-m", "omnikern.pyfr"], "openmp": [Path(__file__).with_name("reference.py")]}


def write_settings(path, *texts):
    """Later texts override earlier ones."""
    settings = ConfigParser(interpolation=None)
    settings.optionxform = str
    for text in texts:
        settings.read_string("\n".join(line.strip() for line in dedent(text).splitlines()))
    with open(path, "w") as file:
        settings.write(file)


def command(folder, *arguments, backend="omnikern", ranks=1, check=True, **environment):
    mpirun = (
        [*shlex.split(os.environ["OMNIKERN_MPIRUN"]), str(ranks), "--timeout", "300"] if ranks > 1 else []
    )
    words = [*mpirun, sys.executable, *PROGRAMS[backend], *map(str, arguments)]
    result = subprocess.run(
        words, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0 or not check, result.stdout + result.stderr
    return result


def run(folder, mesh, texts, backend="omnikern", ranks=1, check=True):
    folder.mkdir(exist_ok=True)
    write_settings(folder / "case.ini", *texts)
    return command(folder, "run", "-b", backend, mesh, "case.ini", backend=backend, ranks=ranks, check=check)


def solution_in(path):
    """For each kind of element, an array of shape (elements, variables, points)."""
    with h5py.File(path) as file:
        fields = file["soln" if "soln" in file else "tavg"]
        return {name: fields[name][()] for name in fields if not name.endswith("-parts")}


def results_in(folder):
    results = {}
    for path in sorted(folder.glob("*.pyfrs")):
        results |= {f"{path.name}/{name}": values for name, values in solution_in(path).items()}
    for path in sorted(folder.glob("*.csv")):
        results[path.name] = np.genfromtxt(path, delimiter=",", skip_header=1, filling_values=0)
    return results


def assert_agree(results, expected, tolerance):
    """To that share of each array's largest value."""
    assert results.keys() == expected.keys() and expected
    for name, values in expected.items():
        assert values.size > 0 and np.isfinite(values).all(), name
        np.testing.assert_allclose(results[name], values, 0, tolerance * np.abs(values).max(), err_msg=name)
