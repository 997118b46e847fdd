"""src/backend/blas_api.h against the libraries' own headers."""

import os
from typing import NamedTuple

import pytest
from test_interface import AGREEMENT
from toolchain import ROOT, errors_of, output_of, run

API = (ROOT / "src/backend/blas_api.h").read_text()
NO_RESULTS_AGREE = "template <> constexpr bool agree<void, void>() { return true; }\n"


class Library(NamedTuple):
    header: str
    folder: str
    structs: dict[str, str]
    column: int  # of a function's row, which has its symbol


# The keys are the prefixes of the tables of constants.
LIBRARIES = {
    "CBLAS": Library("cblas.h", ".", {"CBLAS": "cblas_api", "OPENBLAS": "openblas_api"}, 1),
    "CLBLAST": Library("clblast_c.h", ".", {"CLBLAST": "clblast_api"}, 1),
    "CUBLAS": Library("cublas_v2.h", os.environ["CUBLAS_HEADERS"], {"GPU_BLAS": "gpu_blas_api"}, 1),
    "ROCBLAS": Library("rocblas/rocblas.h", os.environ["ROCBLAS_HEADERS"], {"GPU_BLAS": "gpu_blas_api"}, 2),
}
PRESENT = [name for name, library in LIBRARIES.items() if not library.folder.endswith("NOTFOUND")]


def rows(api, table):
    source = f"{api}\n#define ROW(...) @ __VA_ARGS__\n{table}(ROW)\n"
    text = output_of(run("cc", "-E", "-P", "-xc", "-", text=source))
    return [[cell.strip(' "\n') for cell in row.split(",")] for row in text.split("@")[1:]]


def compare(api, name):
    library = LIBRARIES[name]
    claims = [
        (f"agree(decltype({struct}::{row[0]})(), {row[library.column]})", row[library.column])
        for table, struct in library.structs.items()
        for row in rows(api, f"{table}_FUNCTIONS")
    ]
    claims += [(f"(long){row[0]} == (long){row[2]}", row[0]) for row in rows(api, f"{name}_CONSTANTS")]
    assert len(claims) >= 8
    assertions = "".join(f'static_assert({claim}, "{subject} differs");\n' for claim, subject in claims)
    includes = "".join(f"#include <{header}>\n" for header in ("tuple", "type_traits", library.header))
    source = includes + api + AGREEMENT + NO_RESULTS_AGREE + assertions
    flags = "-std=c++17", "-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__", "-I", library.folder
    return run("g++", *flags, "-xc++", "-", text=source)


@pytest.mark.parametrize("name", PRESENT)
def test_prototypes_and_constants_are_the_makers(name):
    output_of(compare(API, name))


def test_the_comparison_notices_mistakes():
    wrong = API.replace("size_t x##_stride", "int x##_stride").replace("OPENCL_PLAIN, 111", "OPENCL_PLAIN, 0")
    errors = errors_of(compare(wrong, "CLBLAST"))
    assert "CLBlastDgemmStridedBatched differs" in errors
    assert "OPENCL_PLAIN differs" in errors
    assert "CLBlastDgemm differs" not in errors
