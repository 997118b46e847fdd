"""Small cases that together use what PyFR's users do. Each is a mesh, and settings on top of `COMMON`."""

from dataclasses import dataclass

COMMON = """
[constants]
gamma = 1.4
mu = 0.002
Pr = 0.71
cpTref = 3.5
cpTs = 1.3
nu = 0.002
ac-zeta = 2.5

[solver]
order = 2

[solver-time-integrator]
scheme = rk4
controller = none
tstart = 0
tend = 0.004
dt = 0.001

[solver-interfaces]
riemann-solver = rusanov
ldg-beta = 0.5
ldg-tau = 0.1

[solver-interfaces-line]
flux-pts = gauss-legendre
[solver-interfaces-quad]
flux-pts = gauss-legendre
[solver-interfaces-tri]
flux-pts = williams-shunn
[solver-elements-quad]
soln-pts = gauss-legendre
[solver-elements-tri]
soln-pts = williams-shunn
[solver-elements-hex]
soln-pts = gauss-legendre
[solver-elements-tet]
soln-pts = shunn-ham
[solver-elements-pri]
soln-pts = williams-shunn~gauss-legendre
[solver-elements-pyr]
soln-pts = gauss-legendre

[soln-ics]
rho = 1 + 0.1*sin(2*pi*x)*cos(2*pi*y)
u = 0.3 + 0.1*sin(2*pi*y)
v = 0.1*cos(2*pi*x)
w = 0.1*sin(2*pi*(x + z))
p = 1 + 0.1*cos(2*pi*(x + y))

[soln-plugin-writer]
dt-out = 0.002
basename = solution-{t:.3f}
async-timeout = 0
"""


def boundaries(**types):
    """Each type of condition takes the values that it needs from one list."""
    values = (
        "rho = 1\nu = 0.3 + 0.1*y*cos(t)\nv = 0\nw = 0\np = 1\ncpTw = 3.5\ncpTt = 3.6\npt = 1.1\ntheta = 0\n"
    )
    values += "mass-flow-rate = 0.3\nalpha = 0.5\neta = 10\nnsteps = 3\nquad-deg = 5\nac-zeta = 2.5\n"
    return "".join(f"[soln-bcs-{side}]\ntype = {kind}\n{values}" for side, kind in types.items())


@dataclass
class Case:
    system: str
    mesh: tuple  # the arguments of write_mesh
    settings: str = ""
    ranks: int = 2

    def texts(self):
        return [COMMON, f"[solver]\nsystem = {self.system}", self.settings]


# These have tiles of curved elements and tiles of linear ones, and a last tile that is not full.
MIXED = ("quad,tri", 9, (), True)
SQUARES = ("quad", 6, (1,))

CASES = {
    "euler_with_sources_and_a_filter": Case(
        "euler",
        MIXED,
        boundaries(left="sup-in-fa", right="sup-out-fn", bottom="slp-adia-wall", top="char-riem-inv")
        + """
        [solver-interfaces]
        riemann-solver = hllc
        [solver-plugin-source]
        rho = 0.1*sin(x + 100*t)
        rhou = -0.2*rhov
        rhov = 0.2*rhou
        E = y*rho
        [soln-filter]
        nsteps = 2
        alpha = 2
        order = 4
        cutoff = 1
        """,
    ),
    "euler_with_the_entropy_filter": Case(
        "euler",
        ("quad,tri", 5, (1,)),
        boundaries(left="slp-adia-wall", right="sup-out-fn")
        + """
        [solver]
        shock-capturing = entropy-filter
        [solver-time-integrator]
        scheme = tvd-rk3
        [soln-ics]
        rho = 0.55 - 0.45*tanh(200*(x - 0.47))
        p = 0.55 - 0.45*tanh(200*(x - 0.47))
        """,
    ),
    "euler_with_anti_aliasing": Case(
        "euler",
        ("tri", 4),
        """
        [solver]
        anti-alias = flux
        [solver-interfaces]
        riemann-solver = exact
        [solver-time-integrator]
        scheme = rk34
        [solver-elements-tri]
        quad-deg = 6
        quad-pts = witherden-vincent
        """,
    ),
    "artificial_viscosity_and_adaptive_steps": Case(
        "navier-stokes",
        MIXED,
        boundaries(left="sub-in-frv", right="sub-out-fp", bottom="no-slp-adia-wall", top="no-slp-isot-wall")
        + """
        [solver]
        shock-capturing = artificial-viscosity
        viscosity-correction = sutherland
        [solver-artificial-viscosity]
        max-artvisc = 0.002
        s0 = 0.00001
        kappa = 2
        [solver-interfaces]
        riemann-solver = roem
        ldg-beta = 0
        [solver-time-integrator]
        scheme = rk45
        controller = pi
        atol = 1e-5
        rtol = 1e-5
        """,
    ),
    "anti_aliasing_and_plugins": Case(
        "navier-stokes",
        ("quad", 9, (), True),
        boundaries(
            left="sub-in-ftpttang",
            right="char-riem-inv-mass-flow",
            bottom="no-slp-adia-wall",
            top="slp-adia-wall",
        )
        + """
        [solver]
        anti-alias = flux, surf-flux
        [solver-interfaces]
        ldg-beta = -0.5
        [solver-interfaces-line]
        quad-deg = 7
        quad-pts = gauss-legendre
        [solver-elements-quad]
        quad-deg = 7
        quad-pts = gauss-legendre
        [soln-plugin-writer]
        write-gradients = true
        [soln-plugin-nancheck]
        nsteps = 1
        [soln-plugin-residual]
        nsteps = 2
        file = residual.csv
        [soln-plugin-fluidforce-bottom]
        nsteps = 2
        file = force.csv
        quad-deg = 5
        [soln-plugin-integrate]
        nsteps = 1
        file = integral.csv
        quad-deg = 5
        int-vorticity = pow(grad_u_y - grad_v_x, 2)
        [soln-plugin-sampler]
        nsteps = 1
        file = samples.csv
        samp-pts = [(0.21, 0.33), (0.8, 0.95)]
        sample-gradients = true
        [soln-plugin-tavg]
        nsteps = 1
        dt-out = 0.004
        basename = average
        precision = double
        async-timeout = 0
        avg-u = u
        avg-shear = grad_u_y
        """,
        ranks=3,
    ),
    "flux_points_among_the_solution_points": Case(
        "navier-stokes",
        SQUARES,
        boundaries(left="char-riem-inv", right="sup-out-fn")
        + """
        [solver]
        order = 3
        [solver-interfaces-line]
        flux-pts = gauss-legendre-lobatto
        [solver-elements-quad]
        soln-pts = gauss-legendre-lobatto
        """,
    ),
    "all_solid_elements": Case(
        "navier-stokes",
        ("hex,pri,pyr+tet", 3, (2,), True),
        boundaries(left="char-riem-inv", right="char-riem-inv", bottom="char-riem-inv", top="char-riem-inv"),
    ),
    "synthetic_turbulence": Case(
        "navier-stokes",
        ("hex", 3),
        """
        [solver]
        order = 1
        [solver-time-integrator]
        scheme = euler
        [solver-plugin-turbulence]
        avg-rho = 1
        avg-u = 30
        avg-mach = 0.25
        turbulence-intensity = 0.1
        turbulence-length-scale = 0.2
        sigma = 0.7
        centre = (0.5, 0.5, 0.5)
        y-dim = 1
        z-dim = 1
        rot-axis = (0, 0, 1)
        rot-angle = 0
        """,
    ),
    "dual_time_with_multigrid": Case(
        "ac-navier-stokes",
        SQUARES,
        boundaries(left="ac-in-fv", right="ac-out-fp")
        + """
        [solver-time-integrator]
        formulation = dual
        scheme = sdirk33
        dt = 0.002
        pseudo-scheme = rk34
        pseudo-controller = local-pi
        pseudo-dt = 0.0005
        pseudo-niters-min = 1
        pseudo-niters-max = 3
        pseudo-resid-tol = 1e-9
        atol = 0.1
        [solver-dual-time-integrator-multip]
        pseudo-dt-fact = 1.5
        cycle = [(2, 1), (1, 1), (0, 2), (1, 1), (2, 2)]
        [soln-plugin-pseudostats]
        file = iterations.csv
        """,
    ),
    "dual_time_with_one_pseudo_step": Case(
        "ac-euler",
        ("tri", 4, (1,)),
        boundaries(left="ac-char-riem-inv", right="slp-wall")
        + """
        [solver]
        # PyFR 3.1 cannot run this system without it.
        anti-alias = flux
        [solver-elements-tri]
        quad-deg = 6
        quad-pts = witherden-vincent
        [solver-time-integrator]
        formulation = dual
        scheme = backward-euler
        pseudo-scheme = tvd-rk3
        pseudo-controller = none
        pseudo-dt = 0.0005
        pseudo-niters-min = 1
        pseudo-niters-max = 3
        pseudo-resid-tol = 1e-9
        pseudo-resid-norm = uniform
        [soln-plugin-pseudostats]
        file = iterations.csv
        """,
    ),
}
