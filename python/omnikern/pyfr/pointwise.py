"""PyFR's pointwise kernels: which view of a matrix each kind of argument is."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from pyfr.backends import base
from pyfr.backends.base.generator import Arg

import omnikern as omk
from omnikern.pyfr.kernels import Kernel
from omnikern.pyfr.matrices import ConstMatrix
from omnikern.pyfr.source import Generator


@cache
def read_kernel(source: str, name: str) -> omk.Kernel:
    """PyFR's own back ends compile with fast math too."""
    return omk.kernel(source, name, math="fast")


def components_in_rows(array: omk.Array, extents: Sequence[int]) -> omk.Array:
    """A column is a point, and its rows and variables are the components."""
    picks = [*map(slice, extents), 0, 0]
    return array[:, picks[0], picks[1]]


def points_in_rows(array: omk.Array, extents: Sequence[int], rows: int) -> omk.Array:
    """Each row of a column is a point. The first of two extents counts stacks of such rows."""
    if len(extents) < 2:
        return array[:, :rows, slice(*extents) if extents else 0]
    stacks, variables = extents
    stacked = array[:, : stacks * rows, :variables].reshape(-1, stacks, rows, variables, copy=False)
    return stacked.transpose(0, 2, 1, 3)


def array_for(argument: Arg, given: Any, dims: Sequence[int]) -> omk.Array:
    """Its first axis is the columns, and in a kernel of two dimensions the second is the rows."""
    if argument.isview:
        view = given.view if isinstance(given, base.XchgView) else given
        array: omk.Array = view.array
    elif argument.ismpi:
        array = (given.xchgmat if isinstance(given, base.XchgView) else given).by_point(argument.cdims)
    elif len(dims) == 1:
        array = components_in_rows(given.array, argument.cdims)
    elif argument.isbroadcastc:
        array = components_in_rows(given.array, argument.cdims).reshape(-1, 1, *argument.cdims, copy=False)
    else:
        array = points_in_rows(given.array, argument.cdims, dims[0])
    return array[: dims[-1]]


class Launch:
    """A kernel's arguments, as omnikern takes them."""

    def __init__(self, function: omk.Kernel, form: Generator, dims: list[int], given: Mapping[str, Any]):
        self.function, self.dims = function, dims
        self.variables: dict[str, omk.Variable] = {}
        self.tables: list[tuple[omk.Array, omk.Array]] = []  # to be filled from matrices that may change
        self.arguments = [self.prepare(argument, given.get(argument.name)) for argument in form.used]

    def prepare(self, argument: Arg, given: Any) -> Callable[[slice], Any]:
        """Gives the argument for a slice of the columns."""
        if argument.isscalar:
            if given is None:
                given = self.variables[argument.name] = omk.Variable(0.0)
            return lambda _: given
        if given is None:
            raise ValueError(f"the kernel {self.function.name} needs the argument {argument.name}")
        if argument.isbroadcast or argument.isbroadcastr:
            table = self.table_for(given)
            return lambda _: table
        array = array_for(argument, given, self.dims)
        if argument.isreduce:
            return lambda part: omk.combine(argument.reduceop, array[part])
        return array.__getitem__

    def table_for(self, matrix: Any) -> omk.Array:
        if isinstance(matrix, ConstMatrix):
            return matrix.table
        values = matrix.array[:, :, 0].transpose(1, 0)
        table = omk.zeros(values.shape, values.dtype, device=values.device)
        self.tables.append((table, values))
        return table

    def __call__(self, part: slice) -> None:
        for table, values in self.tables:
            table[...] = values
        self.function(*(argument(part) for argument in self.arguments))


class BindableKernel(Kernel):
    """Some of its numbers, such as the time, are given before each run."""

    calls: Launch

    def bind(self, **values: float) -> None:
        for name, variable in self.calls.variables.items():
            if name in values:
                self.stream.assign(variable, values[name])


class PointwiseProvider(base.BasePointwiseKernelProvider):
    """PyFR calls these three in turn, and passes on what each returns."""

    kernel_generator_cls = Generator

    def _build_kernel(self, name: str, source: str, types: object, form: Generator) -> omk.Kernel:
        return read_kernel(source, name)

    def _build_arglst(
        self, dims: object, form: Generator, types: object, given: Mapping[str, Any]
    ) -> tuple[Generator, Mapping[str, Any], None]:
        return form, given, None

    def _instantiate_kernel(
        self, dims: Sequence[int], function: omk.Kernel, form: Generator, given: Mapping[str, Any], _: None
    ) -> Kernel:
        launch = Launch(function, form, list(map(int, dims)), given)
        is_bindable = any(a.isscalar and given.get(a.name) is None for a in form.declared)
        matrices = {a.name: given[a.name] for a in form.used if not a.isscalar}
        return (BindableKernel if is_bindable else Kernel)(
            self.backend.stream, launch, launch.dims[-1], matrices, launch.variables.values()
        )
