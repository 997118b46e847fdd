"""PyFR 3.1 on the Taylor-Green vortex, for navier_stokes.py, which starts this in PyFR's own Python.

The arguments are a folder to work in, a back end, the size, the order, the time step, and optionally a Gmsh
mesh and a case file to use instead of those written here. Each line of input is a request, and gets one line:

    rate N     the seconds for each of N right-hand sides
    energy T   the mean kinetic energy, after advancing to that time
    memory     the bytes resident now, and at most
"""

import math
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

CASE = """
[backend]
precision = double
[constants]
gamma = 1.4
mu = 0.000625
Pr = 0.71
P = 111.607
[solver]
system = navier-stokes
order = {order}
[solver-time-integrator]
scheme = rk4
controller = none
tstart = 0
tend = 1000
dt = {step}
[solver-interfaces]
riemann-solver = rusanov
ldg-beta = 0.5
ldg-tau = 0.1
[solver-interfaces-quad]
flux-pts = gauss-legendre
[solver-elements-hex]
soln-pts = gauss-legendre
[soln-ics]
p = P + (cos(2*x) + cos(2*y))*(cos(2*z) + 2)/16
rho = 1 + (cos(2*x) + cos(2*y))*(cos(2*z) + 2)/(16*P)
u = sin(x)*cos(y)*cos(z)
v = -cos(x)*sin(y)*cos(z)
w = 0
"""


def box_mesh(size: int) -> Iterator[str]:
    """The lines of a periodic box of side 2 pi, in Gmsh's format 2.2."""
    corners = [(x, y, z) for z, y, x in product(range(size + 1), repeat=3)]
    number = {corner: i + 1 for i, corner in enumerate(corners)}
    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    groups = ['3 1 "fluid"']
    cells = [
        (5, 1, [(x + i, y + j, z + k) for k in (0, 1) for i, j in ring])
        for z, y, x in product(range(size), repeat=3)
    ]
    for axis, (end, at) in product(range(3), [("l", 0), ("r", size)]):
        groups.append(f'2 {len(groups) + 1} "periodic_{axis}_{end}"')
        for a, b in product(range(size), repeat=2):
            square = [(at, a + i, b + j) for i, j in ring]
            cells.append((3, len(groups), [(p[-axis], p[1 - axis], p[2 - axis]) for p in square]))

    width = 2 * math.pi / size
    sections = {
        "PhysicalNames": groups,
        "Nodes": [f"{i} {x * width!r} {y * width!r} {z * width!r}" for (x, y, z), i in number.items()],
        "Elements": [
            f"{i + 1} {kind} 2 {group} {group} " + " ".join(str(number[p]) for p in points)
            for i, (kind, group, points) in enumerate(cells)
        ],
    }
    yield from ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for name, lines in sections.items():
        yield from [f"${name}", str(len(lines)), *lines, f"$End{name}"]


def make_solver(folder: Path, backend: str, mesh: Path, case: Path) -> Any:
    imported = folder / "box.pyfrm"
    subprocess.run([sys.executable, "-m", "pyfr", "import", mesh, imported], check=True, stdout=sys.stderr)
    import_module("mpi4py").rc.initialize = False
    import_module("pyfr.mpiutil").init_mpi()
    settings = import_module("pyfr.inifile").Inifile.load(str(case))
    return import_module("pyfr.solvers").get_solver(
        import_module("pyfr.backends").get_backend(backend, settings),
        import_module("pyfr.readers.native").NativeReader(str(imported)).mesh,
        None,
        settings,
    )


def time_rate(solver: Any, runs: str) -> float:
    solver.system.rhs(0.0, 0, 1)
    solver.backend.wait()
    start = time.perf_counter()
    for _ in range(int(runs)):
        solver.system.rhs(0.0, 0, 1)
    solver.backend.wait()
    return (time.perf_counter() - start) / int(runs)


def kinetic_energy(solver: Any, until: str) -> float:
    solver.advance_to(float(until))
    u = solver.soln[0]  # (points, fields, elements)
    _, line = np.polynomial.legendre.leggauss(round(len(u) ** (1 / 3)))
    weights = np.einsum("i,j,k", line, line, line).ravel() / 8
    return float(np.mean(weights @ (np.sum(u[:, 1:4] ** 2, axis=1) / (2 * u[:, 0]))))


def resident_bytes(_: Any) -> str:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return " ".join(str(1024 * int(status[key].split()[0])) for key in ("VmRSS", "VmHWM"))


def main() -> None:
    folder, backend, size, order, step, *files = sys.argv[1:]
    mesh, case = map(Path, files or [f"{folder}/box.msh", f"{folder}/box.ini"])
    if not files:
        mesh.write_text("".join(f"{line}\n" for line in box_mesh(int(size))))
        case.write_text(CASE.format(order=order, step=step))
    solver = make_solver(Path(folder), backend, mesh, case)
    answers: dict[str, Any] = {"rate": time_rate, "energy": kinetic_energy, "memory": resident_bytes}
    for line in sys.stdin:
        request, *arguments = line.split()
        print(answers[request](solver, *arguments), flush=True)


if __name__ == "__main__":
    main()
