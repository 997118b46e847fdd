"""The Navier-Stokes solver as one file, on machines with no compiler, no sources and no cache."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from machines import PROJECT, build_project, loaded, run, run_bare, simulated, started_processes, traced

RUN = ("--order", "1", "--size", "4", "--time", "0.02")


@pytest.fixture(scope="module")
def programs(prefix, tmp_path_factory):
    """The bundled solver, and the same without a bundle. All else of their build is gone."""
    work, elsewhere = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("elsewhere")
    for folder in ("examples", "cmake"):
        shutil.copytree(PROJECT / folder, work / folder)
    settings = ("-DOMNIKERN_TARGETS=cpu:native;cuda:sm_80", "-DNAVIER_STOKES_RUN=--order 1 --size 4")
    build_project(work / "examples/bundled", work / "build", prefix, *settings, **simulated("cuda"))
    copies = [
        shutil.copy(work / f"build/navier-stokes-{name}", elsewhere) for name in ("bundled", "to-record")
    ]
    shutil.rmtree(work)
    return copies


def energies():
    return np.loadtxt(Path("taylor-green.csv"), delimiter=",", skiprows=1)


@pytest.mark.parametrize("backend", ["openmp", "cuda"])
def test_the_solver_starts_no_process(programs, backend):
    bundled, plain = programs
    run(plain, *RUN, "--device", "cpu", **simulated("cuda"))  # for the cache that its build filled
    expected = energies()
    log = run_bare(*traced(bundled, *RUN), **(simulated("cuda") if backend == "cuda" else {}))
    assert f"on 1 x {backend}" in log
    assert started_processes() == []
    assert set(loaded(log)) == {"variant"}
    np.testing.assert_allclose(energies(), expected, rtol=1e-12)


def test_it_starts_none_beside_a_compiler_either(programs, tmp_path):
    run(*traced(programs[0], *RUN, "--device", "cpu"), OMNIKERN_CACHE_DIR=tmp_path / "empty")
    assert started_processes() == []


def test_an_unrecorded_run_gives_the_same_on_the_general_programs(programs):
    """Without fusion, the kernels that were only ever merged have no variants."""
    bundled, _ = programs
    run_bare(bundled, *RUN, "--device", "cpu")
    expected = energies()
    assert "built-in" in loaded(run_bare(bundled, *RUN, "--device", "cpu", "--graph", "fuse=off"))
    np.testing.assert_allclose(energies(), expected, rtol=1e-12)
