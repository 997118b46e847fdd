"""Recordings, and the bundles that are made from them."""

import hashlib
import re
import subprocess
from pathlib import Path

import pytest
from machines import HERE, OMNIKERN, SPRINGS, compile_bundle, loaded, remove_sources, run, run_bare, simulated


def record(*words, path="run.recording", **environment):
    run(SPRINGS, *words, OMNIKERN_RECORD=path, **environment)
    return Path(path)


def assert_only_variants(log):
    assert set(loaded(log)) == {"variant"}
    assert "bundled force+push" in log


def test_a_recorded_run_needs_no_general_program_with_other_sizes_or_stiffness():
    compile_bundle("--recording", record("cpu"))
    remove_sources()
    for words in (["cpu"], ["serial", "5"], ["cpu,stream-threshold=0", "3", "130"]):
        assert_only_variants(run_bare(SPRINGS, *words, OMNIKERN_BUNDLE="app.omk"))


def test_a_run_on_the_processor_gives_a_gpu_all_its_variants():
    driver = simulated("cuda")
    compile_bundle("--recording", record("cpu"), targets=["cuda:sm_80"], **driver)
    remove_sources()
    assert_only_variants(run_bare(SPRINGS, "cuda", OMNIKERN_BUNDLE="app.omk", **driver))


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("mass.h:mass --inputs 2 --outputs 1 ctx={3} in0={2,5}", "[21]"),
        ("others.h:reverse in={1,2,3,4} out={0,0,0,0} --points 4", "[4, 3, 2, 1]"),
        ("others.h:third x=1 --device cpu,precision=single", "0.33333334"),
    ],
)
def test_every_kind_of_kernel_is_recorded(words, result):
    run(OMNIKERN, "run", *words.split(), OMNIKERN_RECORD="run.recording")
    remove_sources()
    compile_bundle("--recording", "run.recording")
    log = run_bare(OMNIKERN, "run", *words.split(), OMNIKERN_BUNDLE="app.omk")
    assert result in log and set(loaded(log)) == {"variant"}


def test_a_recording_follows_a_source_that_has_changed_since():
    recording = record("cpu")
    source = Path("springs.c")
    source.write_text(source.read_text().replace("stiffness / 2", "stiffness / 4"))
    compile_bundle("--recording", recording)
    assert_only_variants(run_bare(SPRINGS, "cpu", OMNIKERN_BUNDLE="app.omk"))


def test_work_that_no_longer_fits_its_kernel_is_left_out_with_a_warning():
    recording = record("cpu")
    source = Path("springs.c")
    source.write_text(source.read_text().replace("double step, ", "").replace("step *", ""))
    said = run(OMNIKERN, "compile", "--recording", recording, "--target", "cpu:native", "-o", "app.omk")
    assert "warning: some work in run.recording is left out" in said and "push" in said


def test_runs_share_a_file_and_a_repeated_one_adds_nothing():
    once = record("cpu").read_bytes()
    assert record("cpu").read_bytes() == once
    command = ["env", "OMNIKERN_RECORD=shared.recording", SPRINGS, "cpu"]
    assert [process.wait() for process in [subprocess.Popen(command) for _ in range(4)]] == [0] * 4
    alone = compile_bundle("--recording", "run.recording", path="alone.omk")
    assert compile_bundle("--recording", "shared.recording").read_bytes() == alone.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "saying"),
    [
        (lambda good: b"", "is empty"),
        (lambda good: good[:-20], "truncated"),
        (lambda good: good.replace(b"stiffness", b"softeners"), "damaged"),
        (lambda good: good.replace(b"recording 1", b"recording 2"), "format 2"),
        (lambda good: b"int main;", "not a recording"),
        (lambda good: b"omnikern recording 1 file 0 99999999999:", "truncated"),
    ],
)
def test_a_bad_recording_is_named(spoil, saying):
    Path("bad.recording").write_bytes(spoil((HERE / "version-1/springs.recording").read_bytes()))
    message = run(
        OMNIKERN, "compile", "--recording", "bad.recording", "--target", "cpu", "-o", "app.omk", status=1
    )
    assert "bad.recording" in message and saying in message
    assert not Path("app.omk").exists()


def test_another_kind_of_file_is_not_recorded_into():
    before = Path("springs.c").read_bytes()
    assert "springs.c is not a recording" in run(SPRINGS, "cpu", OMNIKERN_RECORD="springs.c", status=1)
    assert Path("springs.c").read_bytes() == before


def test_a_recording_of_format_1_still_gives_a_bundle_with_its_fused_group():
    remove_sources()
    compile_bundle("--recording", HERE / "version-1/springs.recording")
    assert "bundled force+push" in run_bare(SPRINGS, "cpu", OMNIKERN_BUNDLE="app.omk")


def test_a_built_in_of_another_release_that_does_not_compile_leaves_its_work_to_the_general_ones():
    def checksum(body):
        return hashlib.sha256(body).hexdigest().encode()

    rest, records, renamed = record("cpu").read_bytes(), [], {}
    while head := re.match(rb"omnikern recording 1 (\w+) (\w+) (\d+):", rest):
        body, rest = rest[head.end() :][: int(head[3])], rest[head.end() + int(head[3]) + 1 :]
        if head[1] == b"file" and b" sum(" in body:
            body = body.replace(b"return", b"omk_gone(); return")
        body = re.sub(rb"[0-9a-f]{64}", lambda old: renamed.get(old[0], old[0]), body)
        renamed[head[2]] = checksum(body)
        records.append(b"omnikern recording 1 %s %s %d:%s\n" % (head[1], checksum(body), len(body), body))
    Path("old.recording").write_bytes(b"".join(records))
    compile_bundle("--recording", "old.recording")
    assert "built-in" in loaded(run_bare(SPRINGS, "cpu", OMNIKERN_BUNDLE="app.omk"))
