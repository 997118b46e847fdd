"""omnikern compile --abi=ceed. test_ceed_entry.c runs such code."""

import re
from pathlib import Path

from test_program import FAILURE, omnikern, on_cuda, own_folder, sample  # noqa: F401

CEED = ["compile", "--abi=ceed", "-o", "out.ptx"]
USAGE = 2


def entry():
    """The name of the one entry in the file, and its parameters' types."""
    ((name, parameters),) = re.findall(r"\.entry (\w+)\((.*?)\)", Path("out.ptx").read_text(), re.S)
    return name, [re.sub(r" \w+_param_\d", "", each.strip()) for each in parameters.split(",")]


@on_cuda
def test_a_function_or_a_qfunction_becomes_libceeds_entry():
    parameters = [".param .u64", ".param .u32", ".param .align 8 .b8[256]"]
    omnikern(*CEED, sample("euler.c:flux"), "--max-registers=64", "--target", "cuda:compute_80")
    assert entry() == ("flux", parameters)
    text = Path("out.ptx").read_text()
    assert ".maxnreg 64" in text and ".target sm_80" in text and "\0" not in text
    assert (text.count("ld.global"), text.count("st.global")) == (5 + 1, 15)

    Path("mass.h").write_text(
        "CEED_QFUNCTION(mass)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out)\n"
        "{ for (CeedInt i = 0; i < Q; i++) out[0][i] = in[0][i] * in[1][i]; return 0; }\n"
    )
    omnikern(*CEED, "mass.h:mass", "--inputs=1,1", "--outputs=1", "--entry=apply", "--precision=single")
    assert entry() == ("apply", parameters)
    assert "mul.f32" in Path("out.ptx").read_text()


@on_cuda
def test_a_failure_leaves_the_earlier_file():
    flux = sample("euler.c:flux")
    Path("out.ptx").write_text("earlier")
    Path("k.c").write_text("double f(double x) { return absent; }\n")
    for words, status, fact in [
        ([*CEED, "k.c:f"], FAILURE, "k.c:1"),
        ([*CEED, flux, "--target=cpu:native"], FAILURE, "cuda:compute_80"),
        ([*CEED, flux, flux], USAGE, "one function"),
        (["compile", "--abi=other", flux, "-o", "out.ptx"], USAGE, "ceed"),
        (["compile", flux, "--target=cuda:sm_90", "--entry=e", "-o", "out.ptx"], USAGE, "need --abi=ceed"),
    ]:
        assert fact in omnikern(*words, status=status)[1].decode()
        assert Path("out.ptx").read_text() == "earlier"
