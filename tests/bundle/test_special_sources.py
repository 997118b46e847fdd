"""A bundle holds a kernel's special sources. Each gives another value, to show which ran."""

from pathlib import Path

from machines import OMNIKERN, compile_bundle, run_bare, simulated

SPECIALS = ["--special=cpu:on_cpu.c", "--special=cuda:on_cuda.c"]


def test_each_back_end_runs_its_own_source_from_the_bundle():
    files = {Path("f.c"): 1, Path("on_cpu.c"): 20, Path("on_cuda.c"): 300}
    for path, step in files.items():
        path.write_text(f"double f(double x) {{ return x + {step}; }}\n")
    driver = simulated("cuda")
    compile_bundle("f.c:f", *SPECIALS, targets=("cpu:native", "cuda:compute_80"), **driver)
    for path in files:
        path.unlink()

    command = [OMNIKERN, "run", "f.c:f", *SPECIALS, "x={5}"]
    environment = {"OMNIKERN_BUNDLE": "app.omk", "OMNIKERN_RESOURCES": "-cpu-compile,-cuda-compile"}
    assert "[25]" in run_bare(*command, "--device=serial", **environment)
    assert "[25]" in run_bare(*command, "--device=serial,specialise=off", **environment)
    assert "[305]" in run_bare(*command, **environment, **driver)
