"""Meshes of the unit square and the unit cube, with any of PyFR's elements.

`python meshes.py FILE.pyfrm KINDS SIZE` writes a periodic one of side 2 pi. KINDS is such as quad,tri.
"""

import io
import sys
from itertools import permutations, product

import h5py
import mpi4py
import numpy as np

mpi4py.rc.initialize = False

from pyfr.partitioners import BasePartitioner, write_partitioning  # noqa: E402
from pyfr.polys import get_polybasis  # noqa: E402
from pyfr.progress import NullProgressSequence  # noqa: E402
from pyfr.readers.gmsh import GmshReader  # noqa: E402
from pyfr.shapes import BaseShape  # noqa: E402
from pyfr.util import subclass_where  # noqa: E402

GMSH_TYPES = {kind: number for number, kind in GmshReader._etype_map.items()}
SIDES = [("left", "right"), ("bottom", "top"), ("back", "front")]

# ---- The elements of one cell, with their corners in PyFR's order ----

SQUARE = [(0, 0), (1, 0), (0, 1), (1, 1)]
TRIANGLES = [[(0, 0), (1, 0), (0, 1)], [(1, 1), (0, 1), (1, 0)]]


def extruded(corners):
    return [(*corner, z) for z in (0, 1) for corner in corners]


def pyramids(axes):
    for axis, end in product(axes, (0, 1)):
        yield "pyr", [(*corner[:axis], end, *corner[axis:]) for corner in SQUARE] + [(0.5, 0.5, 0.5)]


def tetrahedra():
    for path in permutations(np.eye(3)):
        yield "tet", np.cumsum([np.zeros(3), *path], axis=0)


def pyramids_and_tetrahedra():
    """Its sides fit a hexahedron's, and its ends fit each other."""
    yield from pyramids([0, 1])
    for z, corners in product((0, 1), TRIANGLES):
        yield "tet", [(*corner, z) for corner in corners] + [(0.5, 0.5, 0.5)]


CELLS = {
    "quad": [("quad", SQUARE)],
    "tri": [("tri", corners) for corners in TRIANGLES],
    "hex": [("hex", extruded(SQUARE))],
    "pri": [("pri", extruded(corners)) for corners in TRIANGLES],
    "tet": list(tetrahedra()),
    "pyr+tet": list(pyramids_and_tetrahedra()),
}


def turned_outward(kind, corners):
    corners = np.array(corners, float)
    edges = corners[[1, 2, -1][: corners.shape[1]]] - corners[0]
    if np.linalg.det(edges) < 0:
        assert kind in ("tet", "pyr")
        corners[[1, 2]] = corners[[2, 1]]
    return corners


def in_gmsh_order(kind, corners, order):
    """The nodes of a straight element of that order."""
    shape = subclass_where(BaseShape, name=kind)
    nodes = get_polybasis(kind, 2, shape.std_ele(1)).nodal_basis_at(shape.std_ele(order)) @ corners
    return nodes[np.argsort(GmshReader._nodemaps[kind, len(nodes)])]


# ---- A whole mesh ----


def bent(points, size):
    """It shears the mesh, and curves the left third's edges. PyFR needs pyramids' corners to stay in line."""
    x, y = points[:, 0], points[:, 1]
    y += 0.1 * x + np.where(x < (size // 3) / size, 0.03 / size * (1 + y) * np.sin(np.pi * size * x), 0)
    return points


def gmsh_text(kinds, size, periodic, curved, side=1):
    """The kinds of cell take turns along y. `periodic` has the numbers of the axes that have no boundary."""
    ndims = len(CELLS[kinds[0]][0][1][0])
    cells = [
        [(kind, in_gmsh_order(kind, turned_outward(kind, c), 1 + curved)) for kind, c in CELLS[name]]
        for name in kinds
    ]
    names = [f'{ndims} 1 "fluid"']
    for axis, end in product(range(ndims), (0, 1)):
        name = f"periodic_{axis}_{'lr'[end]}" if axis in periodic else SIDES[axis][end]
        names.append(f'{ndims - 1} {len(names) + 1} "{name}"')

    numbers, elements = {}, []  # nodes lie on a grid of quarters of a cell

    def add(kind, group, nodes):
        listed = (numbers.setdefault(tuple(node), len(numbers) + 1) for node in nodes.tolist())
        head = [len(elements) + 1, GMSH_TYPES[kind, len(nodes)], 2, group, group]
        elements.append(" ".join(map(str, [*head, *listed])))

    for place in product(range(size), repeat=ndims):
        for kind, shape in cells[place[-2] % len(cells)]:
            nodes = np.rint(4 * (shape + place[::-1])).astype(int)
            add(kind, 1, nodes)
            for face_kind, faces in (
                GmshReader._petype_fnmap[kind].items() if {0, size - 1} & {*place} else ()
            ):
                for face, axis, end in product(faces, range(ndims), (0, 1)):
                    if np.all(nodes[face, axis] == 4 * size * end):
                        add(face_kind, 2 + 2 * axis + end, nodes[face])

    points = np.array(list(numbers)) / (4 * size)
    points = np.pad(side * (bent(points, size) if curved else points), [(0, 0), (0, 3 - ndims)])
    nodes = [" ".join(map(repr, [number, *point])) for number, point in enumerate(points.tolist(), 1)]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for section, rows in {"PhysicalNames": names, "Nodes": nodes, "Elements": elements}.items():
        lines += [f"${section}", str(len(rows)), *rows, f"$End{section}"]
    return "\n".join(lines) + "\n"


class Slices(BasePartitioner):
    """Equal runs of the elements as they are numbered, which needs no METIS."""

    name = "slices"
    has_part_weights = has_multiple_constraints = True
    int_opts = enum_opts = dflt_opts = ()

    def _partition_graph(self, graph, weights):
        count = len(graph.vtab) - 1
        return (np.arange(count) * len(weights) // count).astype(np.int32)


def partition(path, *counts):
    with h5py.File(path, "r+") as mesh:
        for count in counts:
            write_partitioning(mesh, str(count), Slices([1] * count).partition(mesh, NullProgressSequence()))


def write_mesh(path, kinds, size, periodic=(0, 1, 2), curved=False, side=1):
    text = io.StringIO(gmsh_text(kinds.split(","), size, periodic, curved, side))
    GmshReader(text, NullProgressSequence()).write(str(path), 1e-5)


if __name__ == "__main__":
    write_mesh(sys.argv[1], sys.argv[2], int(sys.argv[3]), side=2 * np.pi)
