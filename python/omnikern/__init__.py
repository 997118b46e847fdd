"""Write a kernel once, as a plain C function of one point, and run it over arrays on CPUs and GPUs."""

from . import _core, resources
from ._arguments import Parameter, combine, constant, index, points
from ._array import Array
from ._bundle import Bundle, compile_bundle
from ._creation import (
    arange,
    array,
    asarray,
    carved_count,
    empty,
    empty_like,
    full,
    full_like,
    linspace,
    load,
    ones,
    ones_like,
    save,
    zeros,
    zeros_like,
)
from ._device import Device, Event, Queue, backends, default_device, devices, set_default_device
from ._elementwise import clip, copyto, where
from ._errors import (
    CompileError,
    DriverError,
    Error,
    FileError,
    InvalidError,
    KernelError,
    OutOfMemoryError,
    UnavailableError,
)
from ._fuse import fuse
from ._graph import Graph
from ._host import from_dlpack
from ._indexing import Bank, indexed_across, pack, unpack
from ._kernel import Kernel, call, evaluate, expression, foreign_kernel, kernel, qfunction
from ._products import Operator, axpby, matmul
from ._reductions import inner_product, reduce
from ._tools import clear_cache, describe_cache, options_help, prefix, profile
from ._variable import Variable

__version__ = _core.version()

__all__ = [
    "Array",
    "Bank",
    "Bundle",
    "CompileError",
    "Device",
    "DriverError",
    "Error",
    "Event",
    "FileError",
    "Graph",
    "InvalidError",
    "Kernel",
    "KernelError",
    "Operator",
    "OutOfMemoryError",
    "Parameter",
    "Queue",
    "UnavailableError",
    "Variable",
    "arange",
    "array",
    "asarray",
    "axpby",
    "backends",
    "call",
    "carved_count",
    "clear_cache",
    "clip",
    "combine",
    "compile_bundle",
    "constant",
    "copyto",
    "default_device",
    "describe_cache",
    "devices",
    "empty",
    "empty_like",
    "evaluate",
    "expression",
    "foreign_kernel",
    "from_dlpack",
    "full",
    "full_like",
    "fuse",
    "index",
    "indexed_across",
    "inner_product",
    "kernel",
    "linspace",
    "load",
    "matmul",
    "ones",
    "ones_like",
    "options_help",
    "pack",
    "points",
    "prefix",
    "profile",
    "qfunction",
    "reduce",
    "resources",
    "save",
    "set_default_device",
    "unpack",
    "where",
    "zeros",
    "zeros_like",
]
