"""PyFR's matrices and views.

Whatever its shape on the host, a matrix is an `array` of shape (columns, rows, variables), where a column is
an element or a point of an interface. It is tiled, so columns share a vector on a CPU and a warp on a GPU.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pyfr.backends import base

import omnikern as omk

if TYPE_CHECKING:
    from omnikern.pyfr.backend import OmnikernBackend

HOST_BACKENDS = ("serial", "openmp")


class Block:
    """One of PyFR's extents. Its memory is allocated when a matrix first needs it."""

    def __init__(self, device: omk.Device, size: int) -> None:
        self.device, self.size = device, size + -size % device.alignment
        self.arrays: dict[type, omk.Array] = {}

    def of_type(self, dtype: type) -> omk.Array:
        if dtype not in self.arrays:
            self.arrays[dtype] = omk.zeros(self.size // np.dtype(dtype).itemsize, dtype, device=self.device)
        return self.arrays[dtype]


class TiledMatrix(base.MatrixBase):
    # With this tag PyFR reserves room for whole tiles.
    _base_tags = frozenset({"align"})
    is_viewed = False

    @property
    def whole(self) -> "TiledMatrix":
        return self

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.ioshape[-1], self.nrow, self.ioshape[-2] if len(self.ioshape) > 2 else 1

    def onalloc(self, basedata: Block, offset: int) -> None:
        self.basedata, self.offset = basedata, offset

    def carve(self) -> omk.Array:
        """Makes its array, with the initial value."""
        block, start = self.basedata.of_type(self.dtype), self.offset // self.itemsize
        self.tiles = block[start : start + self.nbytes // self.itemsize]
        if (values := self.__dict__.pop("_initval")) is not None:
            self.write(values)
        return block.carve(start, self.shape, layout="tiled")

    def offsets_of(self, columns: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.int64]:
        """Where those entries lie in the block."""
        _, row_count, variables = self.shape
        tile, lane = np.divmod(columns.astype(np.int64), self.backend.soasz)
        offsets: NDArray[np.int64] = (tile * row_count + rows) * (variables * self.backend.soasz) + lane
        return offsets + int(self.offset // self.itemsize)

    # The host has the columns last, so it cuts them into tiles with one copy, and no kernel.

    def write(self, values: NDArray[Any]) -> None:
        columns, width = self.shape[0], self.backend.soasz
        rows = np.reshape(values, (-1, columns))
        rows = np.pad(rows, [(0, 0), (0, -columns % width)]) if columns % width else rows
        tiles = rows.reshape(len(rows), -1, width).swapaxes(0, 1)
        self.tiles[...] = np.ascontiguousarray(tiles, self.dtype).ravel()

    def _get(self) -> NDArray[Any]:
        self.backend.stream.flush()
        columns, rows, variables = self.shape
        tiles = self.tiles.numpy().reshape(-1, rows * variables, self.backend.soasz)
        return tiles.swapaxes(0, 1).reshape(*self.ioshape[:-1], -1)[..., :columns]


class Matrix(TiledMatrix, base.Matrix):
    def onalloc(self, basedata: Block, offset: int) -> None:
        super().onalloc(basedata, offset)
        self.array = self.carve()

    def _set(self, values: NDArray[Any]) -> None:
        self.backend.stream.flush()
        self.write(values)


class ConstMatrix(TiledMatrix, base.ConstMatrix):
    """Only its use tells whether it is an operator, a small table or a field, so each is made on demand."""

    _base_tags = TiledMatrix._base_tags | base.ConstMatrix._base_tags

    def onalloc(self, basedata: Block, offset: int) -> None:
        super().onalloc(basedata, offset)
        self._initval: NDArray[Any] = self._initval.copy()

    @cached_property
    def array(self) -> omk.Array:
        return self.carve().read_only()

    @cached_property
    def table(self) -> omk.Array:
        return omk.array(self.get(), device=self.backend.device, read_only=True)

    @cached_property
    def operator(self) -> omk.Operator:
        return omk.Operator(self.get().astype(np.float64))


class MatrixSlice(base.MatrixSlice):
    @property
    def whole(self) -> TiledMatrix:
        whole: TiledMatrix = self.parent
        return whole

    @cached_property
    def array(self) -> omk.Array:
        """PyFR counts a column for each variable."""
        variables = self.whole.shape[2]
        array: omk.Array = self.parent.array
        return array[self.ca // variables : self.cb // variables, self.ra : self.rb]

    def offsets_of(self, columns: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.int64]:
        return self.whole.offsets_of(columns + self.ca // self.whole.shape[2], rows + self.ra)


class XchgMatrix(base.XchgMatrix):
    """A message, which is dense. MPI sees `pinned`, which on an offload device is a copy of `dense`."""

    @property
    def whole(self) -> "XchgMatrix":
        return self

    def onalloc(self, basedata: Block, offset: int) -> None:
        self.basedata, self.offset = basedata, offset
        device = self.backend.device
        self.pinned = omk.zeros(self.ioshape, self.dtype, device=device, memory="pinned")
        self.is_staged = device.backend not in HOST_BACKENDS
        self.dense = omk.zeros(self.ioshape, self.dtype, device=device) if self.is_staged else self.pinned
        self.array = self.dense.reshape(*self.ioshape, 1, copy=False).transpose(1, 0, 2)
        self.hdata = np.asarray(self.pinned, copy=False)
        if (values := self.__dict__.pop("_initval")) is not None:
            self._set(values)

    def by_point(self, components: Sequence[int]) -> omk.Array:
        """Its shape is the points and then those extents."""
        rank = len(components)
        return self.dense.reshape(*components, -1, copy=False).transpose(rank, *range(rank))

    def _get(self) -> NDArray[Any]:
        self.backend.stream.flush()
        return self.dense.numpy()

    def _set(self, values: NDArray[Any]) -> None:
        self.backend.stream.flush()
        self.dense[...] = values

    def sendreq(self, pid: int, tag: int) -> Any:
        request = super().sendreq(pid, tag)
        self.backend.message_buffers[request.handle] = self.pinned.read_only()
        return request

    def recvreq(self, pid: int, tag: int) -> Any:
        request = super().recvreq(pid, tag)
        self.backend.message_buffers[request.handle] = self.pinned
        return request


class View:
    """Points of several matrices. Many views are never used, so their maps are made on demand."""

    def __init__(
        self,
        backend: "OmnikernBackend",
        matmap: NDArray[Any],
        rmap: NDArray[Any],
        cmap: NDArray[Any],
        rstridemap: NDArray[Any] | None,
        vshape: tuple[int, ...],
        tags: set[str],
    ) -> None:
        self.backend, self.n, self.vshape = backend, len(matmap), tuple(vshape)
        self.nvrow, self.nvcol = (1, 1, *vshape)[-2:]
        identities, which = np.unique(matmap, return_inverse=True)
        self.matrices = [backend.mats[identity] for identity in identities]
        for matrix in self.matrices:
            if not isinstance(matrix, Matrix | MatrixSlice):
                raise TypeError(f"a view needs matrices or their slices, got a {type(matrix).__name__}")
            if (matrix.basedata, matrix.dtype) != (self.matrices[0].basedata, self.matrices[0].dtype):
                raise TypeError("the matrices of a view must have one extent and one type")
            matrix.whole.is_viewed = True
        self.entries = np.stack([which, cmap, rmap], axis=1, dtype=backend.ixdtype)
        strides = np.broadcast_to(0 if rstridemap is None else rstridemap, self.n)
        self.row_strides = strides[:1].copy() if np.all(strides == strides[0]) else strides

    @cached_property
    def mapping(self) -> ConstMatrix:
        """PyFR sorts the points of an interface by this, so that neighbouring points lie together."""
        offsets = np.empty((1, self.n), np.int64)
        for number, matrix in enumerate(self.matrices):
            own = self.entries[:, 0] == number
            offsets[0, own] = matrix.offsets_of(self.entries[own, 1], self.entries[own, 2])
        return ConstMatrix(self.backend, np.int64, offsets, set())

    @cached_property
    def array(self) -> omk.Array:
        """Its shape is the points and then `vshape`."""
        parents = [matrix.array[:, :, slice(self.nvcol) if self.vshape else 0] for matrix in self.matrices]
        if len(self.vshape) < 2:
            return omk.indexed_across(parents, self.entries)

        # If the rows are equal parts of every matrix, one entry of the map serves them all.
        stride = int(self.row_strides[0])
        are_parts = len(self.row_strides) == 1 and all(p.shape[1] == self.nvrow * stride for p in parents)
        if are_parts and self.entries[:, 2].max() < stride:
            parts = [p.reshape(-1, self.nvrow, stride, self.nvcol, copy=False) for p in parents]
            return omk.indexed_across([p.transpose(0, 2, 1, 3) for p in parts], self.entries)

        entries = np.tile(self.entries, (self.nvrow, 1, 1))
        entries[:, :, 2] += np.arange(self.nvrow)[:, None] * self.row_strides
        rows = omk.indexed_across(parents, entries.reshape(-1, 3))
        return rows.reshape(self.nvrow, self.n, self.nvcol, copy=False).transpose(1, 0, 2)
