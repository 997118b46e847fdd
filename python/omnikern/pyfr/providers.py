"""The kernels that PyFR expects a back end to bring: multiplies, sums, copies, norms and packing."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyfr.backends import base

import omnikern as omk
from omnikern.pyfr.kernels import Kernel
from omnikern.pyfr.matrices import ConstMatrix, XchgMatrix


class FactorKernel(Kernel):
    """Its numbers are bound by position."""

    factors: list[omk.Variable]

    def bind(self, *values: float) -> None:
        for factor, value in zip(self.factors, values, strict=True):
            self.stream.assign(factor, value)


class NormKernel(FactorKernel):
    totals: omk.Array

    @property
    def retval(self) -> NDArray[Any]:
        self.stream.flush()
        return self.totals.numpy()


@cache
def norm_function(name: str, variables: int) -> omk.Kernel:
    return omk.kernel(Path(__file__).with_name("norms.c"), name, define={"VARIABLES": variables})


def runs_of(indices: Iterable[int]) -> Iterator[slice]:
    for _, run in groupby(enumerate(sorted(indices)), lambda pair: pair[1] - pair[0]):
        members = [index for _, index in run]
        yield slice(members[0], members[-1] + 1)


def arrays_alike(kernel: str, *matrices: Any) -> list[omk.Array]:
    arrays = [matrix.array for matrix in matrices]
    if len({(array.shape, array.dtype) for array in arrays}) > 1:
        kinds = ", ".join(f"{array.dtype} {array.shape}" for array in arrays)
        raise ValueError(f"{kernel} needs matrices of one type and shape, got {kinds}")
    return arrays


def steps_to_mpi(message: Any) -> Iterator[tuple[omk.Array, omk.Array]]:
    """The copies, from one array to the next, that take an exchange view or matrix to where MPI sees it."""
    matrix = message if isinstance(message, XchgMatrix) else message.xchgmat
    if matrix is not message:
        yield message.view.array, matrix.by_point(message.view.vshape)
    if matrix.is_staged:
        yield matrix.dense, matrix.pinned


class Provider(base.BaseKernelProvider):
    def mul(self, a: Any, b: Any, out: Any, alpha: float = 1.0, beta: float = 0.0) -> Kernel:
        if not isinstance(a, ConstMatrix):
            raise base.NotSuitableError("mul needs a constant matrix")
        if (out.nrow, b.nrow, out.ncol) != (*a.ioshape, b.ncol):
            raise ValueError(f"mul cannot apply {a.ioshape} to {b.nrow, b.ncol} and get {out.nrow, out.ncol}")
        operator, source, result = a.operator, b.array, out.array

        def calls(part: slice) -> None:
            operator.apply(source[part], axis=1, out=result[part], alpha=alpha, beta=beta)

        return Kernel(self.backend.stream, calls, result.shape[0], {"b": b, "out": out})

    def copy(self, dst: Any, src: Any) -> Kernel:
        to, source = arrays_alike("copy", dst, src)

        def calls(part: slice) -> None:
            to[part] = source[part]

        return Kernel(self.backend.stream, calls, to.shape[0])

    def axnpby(self, *matrices: Any, subdims: Iterable[int] | None = None) -> Kernel:
        arrays = arrays_alike("axnpby", *matrices)
        factors = [omk.Variable(0.0) for _ in arrays]
        runs = list(runs_of(subdims or range(arrays[0].shape[2])))

        def calls(part: slice) -> None:
            for run in runs:
                terms = [array[part, :, run] for array in arrays]
                omk.axpby(terms[0], *chain.from_iterable(zip(factors, terms, strict=True)))

        kernel = FactorKernel(self.backend.stream, calls, arrays[0].shape[0], variables=factors)
        kernel.factors = factors
        return kernel

    def reduction(self, *matrices: Any, method: str, norm: str, dt_mat: Any = None) -> Kernel:
        has_steps = method == "resid" and dt_mat is not None
        arrays = arrays_alike("reduction", *matrices, *([dt_mat] if has_steps else []))
        variables, dtype, device = arrays[0].shape[2], arrays[0].dtype, self.backend.device
        if method == "resid" and not has_steps:
            arrays.append(omk.array(np.ones(variables, dtype), device=device))
        name, factor_count = {"errest": ("error_estimate", 2), "resid": ("residual", 1)}[method]
        factors = [omk.Variable(0.0) for _ in range(factor_count)]
        totals = omk.zeros(variables, dtype, device=device)

        def calls(_: slice) -> None:
            totals.fill(0)
            squares = omk.combine("max" if norm == "uniform" else "sum", totals)
            norm_function(name, variables)(*arrays, *factors, squares)

        kernel = NormKernel(self.backend.stream, calls, variables=factors)
        kernel.factors, kernel.totals = factors, totals
        return kernel

    def pack(self, message: Any) -> Any:
        return self.copies([(outer, inner) for inner, outer in steps_to_mpi(message)])

    def unpack(self, message: Any) -> Any:
        return self.copies(list(steps_to_mpi(message))[::-1])

    def copies(self, pairs: list[tuple[omk.Array, omk.Array]]) -> Any:
        def calls(_: slice) -> None:
            for to, source in pairs:
                to[...] = source

        return Kernel(self.backend.stream, calls) if pairs else base.NullKernel()
