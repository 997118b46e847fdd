"""The back end that PyFR knows as `omnikern`."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

import numpy as np
from pyfr.backends import base
from pyfr.mpiutil import get_comm_rank_root, get_local_rank

import omnikern as omk
from omnikern.pyfr import graphs, kernels, matrices, pointwise, providers
from omnikern.pyfr.stream import Stream

SECTION = "backend-omnikern"


class SettingsError(ValueError):
    """The device that a case asks for cannot be opened. Every rank raises it."""


def open_device(cfg: Any, precision: str) -> omk.Device:
    """Collective, so that a rank whose device is missing does not leave the others waiting."""
    comm, _, _ = get_comm_rank_root()
    keys = cfg.items(SECTION) if SECTION in cfg.sections() else {}
    options = {key: cfg.get(SECTION, key) for key in keys}
    spec = options.pop("device", "auto")
    defaults = {"precision": precision, "local-rank": get_local_rank()}
    device, fault = None, None
    try:
        device = omk.Device(spec, **defaults | options)
        if device.precision != np.finfo(precision).bits:
            fault = f"precision must be {precision}, as it is in [backend]"
    except omk.Error as error:
        fault = f"device = {spec}: {error}"
    faults = comm.allgather(fault)
    if device is None or any(faults):
        rank = next(number for number, text in enumerate(faults) if text)
        place = "" if all(faults) else f" on rank {rank}"
        raise SettingsError(f"[{SECTION}]{place}: {faults[rank]}")
    return device


class OmnikernBackend(base.BaseBackend):
    name = "omnikern"
    # omnikern makes its own tiles. Without PyFR's blocks, one kernel finds the gradient and the flux.
    blocks = False

    matrix_cls = matrices.Matrix
    const_matrix_cls = matrices.ConstMatrix
    matrix_slice_cls = matrices.MatrixSlice
    xchg_matrix_cls = matrices.XchgMatrix
    view_cls = matrices.View
    xchg_view_cls = base.XchgView
    graph_cls = graphs.Graph
    ordered_meta_kernel_cls = unordered_meta_kernel_cls = kernels.MetaKernel

    def __init__(self, cfg: Any) -> None:
        super().__init__(cfg)
        self.device = open_device(cfg, "single" if self.fpdtype == np.float32 else "double")
        self.alignb = self.device.alignment
        self.soasz = self.csubsz = self.device.tile_width
        self.stream = Stream(self.device.queue)
        self.message_buffers: dict[int, omk.Array] = {}  # by the handles of their MPI requests
        self.pointwise = pointwise.PointwiseProvider(self)
        self._providers = [self.pointwise, providers.Provider(self)]

    @cached_property
    def lookup(self) -> Any:
        lookup = super().lookup
        lookup.dfltpkg = __package__
        # PyFR would translate a template anew each time that it is included.
        lookup.get_template = cache(lookup.get_template)
        return lookup

    def _malloc_impl(self, nbytes: int) -> matrices.Block:
        return matrices.Block(self.device, nbytes)

    def run_kernels(self, kernels: Iterable[Any], wait: bool = False) -> None:
        for kernel in kernels:
            kernel.run()
        if wait:
            self.stream.finish()

    def run_graph(self, graph: graphs.Graph, wait: bool = False) -> None:
        graph.run()
        if wait:
            self.stream.finish()

    def wait(self) -> None:
        self.stream.finish()
