"""tools/test-gpu and the GPU benchmarks, on the simulated driver."""

import os
import re
import subprocess

import pytest

PROGRAMS = os.environ["OMNIKERN_PROGRAMS"]
SUBSET = ("--binaries", PROGRAMS, "--only", "sample_e*")


def summary_of(report):
    return re.findall(r"^(passed|FAILED) +(\S+) +(\w+)", report.split("==== Summary")[1], re.MULTILINE)


def test_each_gpu_is_found_tested_and_measured(run_script):
    done, report = run_script(*SUBSET)
    assert done.returncode == 0, done.stdout + done.stderr
    steps = [(device, step) for device in ("cuda:0", "cuda:1") for step in ("benchmarks", "conformance")]
    assert summary_of(report) == [("passed", *step) for step in steps]
    for fact in (
        "Results agree in 36 of 36",
        "2 passed, 0 failed",
        "sm_90, driver 13000, NVRTC",
        "are not GPUs",
    ):
        assert fact in report


def test_it_goes_on_after_failures_and_reports_their_causes(run_script):
    devices = ("--device", "cuda:7", "--device", "cuda:0")
    done, report = run_script(*SUBSET, *devices, SIMULATED_FAIL="cuLaunchKernel:1")
    assert done.returncode == 1
    steps = [("cuda:7", "opening"), ("cuda:0", "benchmarks"), ("cuda:0", "conformance")]
    assert summary_of(report) == [("FAILED", *step) for step in steps]
    assert "0 passed, 2 failed" in report
    assert "cannot launch the kernel" in report


def test_it_refuses_where_there_is_no_gpu(run_script):
    done, report = run_script(*SUBSET, SIMULATED_STUB="1")
    assert (done.returncode, report) == (3, None)
    assert "no GPU" in done.stderr
    assert "stub" in done.stderr


@pytest.mark.parametrize("words", ["--fast", "--device", "--jobs 0", "--only nothing", "--binaries nowhere"])
def test_wrong_usage_names_the_word(run_script, words):
    done, report = run_script(*SUBSET, *words.split())
    assert (done.returncode, report) == (2, None)
    assert words.split()[-1] in done.stderr


def test_the_stand_in_for_cmocka_catches_each_broken_assertion():
    done = subprocess.run([f"{PROGRAMS}/bare_mistakes"], capture_output=True, text=True)
    outcomes = re.findall(r"^\[ +(OK|SKIPPED|FAILED) ", done.stdout, re.MULTILINE)
    assert outcomes == ["OK", "SKIPPED"] + 14 * ["FAILED"]
    assert done.returncode == 14
