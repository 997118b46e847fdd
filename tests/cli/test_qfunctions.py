"""QFunctions from the command line."""

import subprocess
import sys

import numpy as np
import pytest
from shell import HERE, PROGRAM, USAGE, printed, refused

ROOT = HERE.parent.parent
DIFFUSION = [f"{ROOT / 'examples/qfunction/diffusion.h'}:diffusion", "--inputs", "1,3", "--outputs", "3"]
HEAD = "(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)"


def scalar_function(folder, body):
    (folder / "f.h").write_text(f"#include <ceed.h>\nCEED_QFUNCTION(f){HEAD} {{ {body} }}\n")
    return [f"{folder / 'f.h'}:f", "--inputs", "1", "--outputs", "1"]


def test_run_takes_a_struct_context_and_fields_by_number(tmp_path):
    u, gradient = np.arange(5.0)[:, None], np.arange(15.0).reshape(5, 3)
    np.save(tmp_path / "u.npy", u)
    np.save(tmp_path / "g.npy", gradient)
    values = ["ctx={.k = 2, .beta = 0.5}", f"in0={tmp_path / 'u.npy'}", f"in1={tmp_path / 'g.npy'}"]
    printed("run", *DIFFUSION, *values, "-o", f"out0={tmp_path / 'flux.npy'}")
    assert np.array_equal(np.load(tmp_path / "flux.npy"), -2 * (1 + 0.5 * u**2) * gradient)


def test_run_gives_back_a_context_of_numbers_that_is_written(tmp_path):
    words = scalar_function(
        tmp_path, "CeedInt *n = (CeedInt *)ctx; n[0] = 42; *out[0] = n[1] * *in[0]; return 0;"
    )
    assert printed("run", *words, "ctx={0, 3}", "in0=2") == "ctx = [42, 3]\nout0 = [6]\n"


def test_a_header_with_a_bom_and_crlf_reads_like_any(tmp_path):
    text = f'#include "ceed.h"\nCEED_QFUNCTION(\nf)\\\n{HEAD}\n{{ *out[0] = 2 * *in[0]; return 0; }}'
    (tmp_path / "my f.h").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert printed("run", "my f.h:f", "--inputs", "1", "--outputs", "1", "in0=2") == "out0 = [4]\n"


def test_a_function_without_its_sizes_gets_the_advice():
    refused("run", DIFFUSION[0], saying=["diffusion.h:", "--inputs and --outputs"])


def test_run_reports_the_code_and_saves_nothing(tmp_path):
    words = scalar_function(tmp_path, "*out[0] = *in[0]; return *in[0] > 1 ? 17 : 0;")
    refused("run", *words, "in0=2", "-o", "out0=y.npy", saying=["f returned the error code 17"])


def test_explain_shows_that_a_large_one_is_baked_and_vectorised():
    fields = ["--inputs", "5,15,5,10", "--outputs", "5,15,14"]
    text = printed(
        "explain", f"{ROOT / 'bench/qfunctions/stabilised.h'}:stabilised", *fields, "--device", "serial"
    )
    assert "ctx: baked" in text
    assert "vectorised: yes" in text


def test_one_that_can_fail_is_still_vectorised(tmp_path):
    words = scalar_function(tmp_path, "if (*in[0] < 0) return 1; *out[0] = sqrt(*in[0]); return 0;")
    assert "vectorised: yes" in printed("explain", *words, "--device", "serial")


def test_check_finds_a_size_that_is_too_small():
    options = ["--target", "opencl", "--device", "openmp"]
    assert "agrees" in printed("check", *DIFFUSION, *options)
    report = subprocess.run([PROGRAM, "check", *DIFFUSION, "--inputs", "1,2", *options], capture_output=True)
    assert report.returncode == 1
    assert b"in1[2]" in report.stdout


@pytest.mark.parametrize("sizes", ["1,,3", "1,x", "-1", ",".join("1" * 17)])
def test_sizes_must_be_a_short_list_of_numbers(sizes):
    refused("explain", DIFFUSION[0], "--inputs", sizes, saying=["--inputs", "16", sizes], status=USAGE)


def test_a_missing_context_is_named():
    refused("run", *DIFFUSION, "in0=1", "in1={1, 2, 3}", saying=["ctx needs a value"])


def test_the_corpus_script_counts_what_compiles(tmp_path):
    (tmp_path / "gallery").mkdir()
    (tmp_path / "gallery/two.h").write_text(
        f"CEED_QFUNCTION(good){HEAD} {{ *out[0] = *in[1]; return 0; }}\n"
        f"CEED_QFUNCTION(bad){HEAD} {{ return nonsense; }}\n"
        f"// CEED_QFUNCTION(remark){HEAD} {{\n"
    )
    script = [sys.executable, ROOT / "bench/qfunction_corpus.py", tmp_path, "--program", PROGRAM]
    result = subprocess.run([*script, "--target", "opencl"], capture_output=True, text=True)
    assert (result.returncode, "1 of 2" in result.stdout) == (1, True)
    assert "bad for opencl" in result.stderr
