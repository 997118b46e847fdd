"""The commands other than `run`, and the help."""

import re
from pathlib import Path

import numpy as np
import pytest
from shell import SAMPLES, kernel, omnikern, printed, refused, sample

COMMANDS = ["run", "eval", "explain", "check", "devices", "bench", "cache"]


def test_the_version_is_that_of_the_header():
    header = (SAMPLES.parent.parent / "include" / "omnikern.h").read_text()
    version = re.search(r'#define OMK_VERSION "(.*)"', header)[1]
    assert printed("--version") == f"omnikern {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_listed_and_has_help(command):
    assert f"\n  {command} " in printed("--help")
    assert f"omnikern {command}" in printed(command, "--help")
    assert printed("help", command) == printed(command, "--help")


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["devices"], ["cache"]], ids=" ".join)
def test_a_failure_to_print_is_reported(words):
    with open(__file__) as unwritable:
        refused(*words, stdout=unwritable, saying=["standard output"])


def test_the_cache_is_filled_used_listed_and_cleared(tmp_path):
    env = {"OMNIKERN_CACHE_DIR": str(tmp_path / "cache"), "OMNIKERN_LOG": "info"}
    run = ["run", kernel("same"), "--device=serial", "x=1"]
    assert b"compiled " in omnikern(*run, env=env)[1]
    assert b"compiled " not in omnikern(*run, env=env)[1]

    summary, listing = printed("cache", env=env), printed("cache", "list", env=env)
    assert env["OMNIKERN_CACHE_DIR"] in summary
    assert len(listing.splitlines()) > len(summary.splitlines())

    assert list(tmp_path.rglob("*.omk"))
    omnikern("cache", "clear", env=env)
    assert not list(tmp_path.rglob("*.omk"))


def test_explain_needs_no_values():
    text = printed("explain", sample("euler.c:flux"), "--device=serial")
    for fact in [
        "const double u[5]",
        "double f[3][5]",
        "tiled",
        "vectorised: yes",
        "gamma stands in as an array",
    ]:
        assert fact in text


def test_explain_says_that_a_struct_stands_in():
    assert "step stands in as a zeroed struct" in printed("explain", kernel("apply"))
    assert "step stands in" not in printed("explain", kernel("apply"), "step={2, MULTIPLY}")


def test_explain_has_stand_ins_for_whole_arrays_and_calls_nothing():
    assert "table" in printed("explain", kernel("scatter"), "i=2000000000", "--points=8")


@pytest.mark.parametrize(
    ("shape", "tiled"), [((4099, 5), True), ((3, 1000, 5), False)], ids=["long", "short"]
)
def test_a_file_is_tiled_unless_the_padding_would_be_large(shape, tiled):
    np.save("u.npy", np.ones(shape))
    text = printed("explain", sample("euler.c:flux"), "--device=serial", "u=u.npy", "gamma=1.4")
    assert ("tiled" in text) == tiled
    assert "note:" not in text


def test_explain_names_the_line_that_stops_vectorisation():
    Path("slow.c").write_text(
        "#include <stdlib.h>\ndouble f(double x)\n{\n    return x + rand();\n}\n",
    )
    text = printed("explain", "slow.c:f", "--device=serial")
    assert "vectorised: no" in text
    assert "slow.c:4" in text


def test_explain_prints_the_source_alone():
    out, err = omnikern("explain", sample("euler.c:flux"), "--source")
    assert b"primitives(u, gamma, velocity)" in out
    assert b"note:" in err
    assert b"stands in" not in out
