"""Each case's files, against those that PyFR's own OpenMP back end writes."""

import pytest
from cases import CASES
from meshes import partition, write_mesh
from running import assert_agree, command, results_in, run, solution_in

SINGLE = "[backend]\nprecision = single"


class Study:
    """A case's mesh, and the reference's results on each number of ranks."""

    def __init__(self, folder, case):
        self.folder, self.case, self.mesh = folder, case, folder / "mesh.pyfrm"
        write_mesh(self.mesh, *case.mesh)
        partition(self.mesh, 2, 3)

    def reference(self, ranks):
        folder = self.folder / f"reference-{ranks}"
        if not folder.exists():
            run(folder, self.mesh, self.case.texts(), "openmp", ranks)
        return folder


@pytest.fixture(scope="session")
def study_of(tmp_path_factory):
    studies = {}

    def find(name):
        if name not in studies:
            studies[name] = Study(tmp_path_factory.mktemp(name), CASES[name])
        return studies[name]

    return find


@pytest.mark.parametrize("is_alone", [True, False], ids=["alone", "on_ranks"])
@pytest.mark.parametrize("name", CASES)
def test_results_agree(study_of, tmp_path, name, is_alone):
    study, ranks = study_of(name), 1 if is_alone else CASES[name].ranks
    run(tmp_path, study.mesh, study.case.texts(), ranks=ranks)
    assert_agree(results_in(tmp_path), results_in(study.reference(ranks)), 1e-10)


@pytest.mark.parametrize("ranks", [1, 2], ids=["alone", "on_ranks"])
def test_single_precision_is_close_to_double(study_of, tmp_path, ranks):
    study = study_of("flux_points_among_the_solution_points")
    run(tmp_path, study.mesh, [*study.case.texts(), SINGLE], ranks=ranks)
    results = results_in(tmp_path)
    assert all(values.dtype == "float32" for values in results.values())
    assert_agree(results, results_in(study.reference(ranks)), 1e-5)


def test_a_restart_on_ranks_continues_a_run_of_pyfr_itself(study_of, tmp_path):
    study = study_of("euler_with_sources_and_a_filter")
    reference = study.reference(1)
    command(tmp_path, "restart", "-b", "omnikern", study.mesh, reference / "solution-0.002.pyfrs", ranks=2)
    last = "solution-0.004.pyfrs"
    assert_agree(solution_in(tmp_path / last), solution_in(reference / last), 1e-10)
