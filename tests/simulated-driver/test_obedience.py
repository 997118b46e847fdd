"""The program obeys OMNIKERN_RESOURCES on a simulated driver."""

import json
import re
from pathlib import Path

import pytest
from test_program import (
    BACKEND,
    FAILURE,
    TWICE,
    assert_refused,
    devices_used,
    omnikern,
    own_folder,  # noqa: F401
    printed,
    traced,
)

OTHERS = "-opencl,-blas,-cpu-compile," + (
    "-hip-run,-hip-compile" if BACKEND == "cuda" else "-cuda-run,-cuda-compile"
)
COMPILER = "OMNIKERN_NVRTC" if BACKEND == "cuda" else "OMNIKERN_HIPRTC"


def available(**env):
    rows = json.loads(printed("resources", "--json", env={"OMNIKERN_RESOURCES": OTHERS, **env}))
    return [row["name"].split("-")[1] for row in rows if row["available"] and BACKEND in row["name"]]


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({}, ["run", "compile", "dev", "blas"]),
        ({"SIMULATED_DEVICES": "0"}, ["compile"]),
        ({COMPILER: "absent.so"}, ["run", "blas"]),
        ({"OMNIKERN_CUBLAS": "absent.so", "OMNIKERN_ROCBLAS": "absent.so"}, ["run", "compile", "dev"]),
    ],
)
def test_running_and_compiling_are_found_apart(env, expected):
    assert available(**env) == expected


def test_without_its_run_resource_the_driver_is_never_called():
    removed = {"OMNIKERN_RESOURCES": f"-{BACKEND}-run"}
    assert "Init" not in traced("auto", **removed)
    assert_refused(f"{BACKEND}-run was removed by OMNIKERN_RESOURCES", **removed)


def test_without_its_compile_resource_only_cached_code_runs():
    removed = {"OMNIKERN_RESOURCES": f"-{BACKEND}-compile", "SIMULATED_TRACE": "1"}
    for words in [
        [*TWICE, "--device", BACKEND],
        ["explain", TWICE[1], "--target", BACKEND],
    ]:
        message = omnikern(*words, status=FAILURE, env=removed)[1].decode()
        assert f"{BACKEND}-compile was removed" in message
        assert not re.search("rtc[A-Z]", message)
    assert re.search("rtc[A-Z]", traced())
    assert not re.search("rtc[A-Z]", traced(**removed))
    assert devices_used("auto", **removed) == set()
    assert devices_used("auto", OMNIKERN_RESOURCES=f"+{BACKEND}-run,-{BACKEND}-compile") == {0}


def test_a_false_declaration_fails_at_first_use():
    declared = {"OMNIKERN_RESOURCES": f"+{BACKEND}-dev"}
    assert_refused(
        f"{BACKEND}-run was declared", "no device", device="auto", SIMULATED_DEVICES="0", **declared
    )
    assert_refused(
        f"{BACKEND}-compile was declared", "absent.so", device="auto", **declared, **{COMPILER: "absent.so"}
    )


def test_a_special_source_may_have_assembly_and_vector_types():
    instruction = (
        '"fma.rn.f32 %0, %1, %1, %1;" : "=f"(v.y) : "f"'
        if BACKEND == "cuda"
        else '"v_fma_f32 %0, %1, %1, %1" : "=v"(v.y) : "v"'
    )
    body = f"float2 v; v.x = x; asm({instruction}(v.x)); return v.y;"
    Path("k.c").write_text("float f(float x) { return x * x + x; }\n")
    Path("tuned.c").write_text(f"float f(float x) {{ {body} }}\n")
    explain = ["--target", BACKEND]
    assert "f, at tuned.c:1" in printed("explain", "k.c:f", *explain, f"--special={BACKEND}:tuned.c")
    assert b"assembly" in omnikern("explain", "tuned.c:f", *explain, status=FAILURE)[1]
