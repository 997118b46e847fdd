"""The parts of PyFR's contract that its solvers reach seldom or never, against NumPy."""

import numpy as np
import pytest
from omnikern.pyfr.source import Generator, is_overwritten
from pyfr.backends import get_backend
from pyfr.backends.base.generator import Arg
from pyfr.inifile import Inifile
from pyfr.mpiutil import init_mpi

COLUMNS = 75  # over two tiles on any device
random = np.random.default_rng(8).random


@pytest.fixture(scope="module")
def backend():
    import omnikern.pyfr.backend  # noqa: F401

    init_mpi()
    backend = get_backend("omnikern", Inifile())
    backend.pointwise.register("templates.kinds")
    return backend


def matrix_of(backend, values, **options):
    return backend.matrix(values.shape, values, dtype=values.dtype.type, **options)


@pytest.mark.parametrize("shape", [(1, 1), (3, COLUMNS), (4, 5, 64), (2, 3, 4, COLUMNS)])
def test_matrices_keep_their_values_before_and_after_allocation(backend, shape):
    first, second, extent = random(shape), random(shape), str(shape)
    matrices = [backend.matrix(shape, extent=extent) for _ in range(3)]
    matrices[0].set(first)
    assert np.array_equal(matrices[0].get(), first)
    backend.commit()
    matrices[1].set(second)
    for matrix, expected in zip(matrices, [first, second, 0 * first], strict=True):
        assert np.array_equal(matrix.get(), expected)


def test_a_constant_matrix_has_its_own_copy(backend):
    values = random((2, 3))
    expected, constant = values.copy(), backend.const_matrix(values)
    values[:] = 0
    assert np.array_equal(constant.get(), expected)
    assert backend.const_matrix(expected) is constant


def test_a_multiply_takes_slices_and_any_factors(backend):
    a, b, c = random((2, 3)), random((5, 2, COLUMNS)), random((4, 2, COLUMNS))
    source, result, width = matrix_of(backend, b), matrix_of(backend, c), backend.csubsz
    slices = source.slice(1, 4, 2 * width), result.slice(2, 4, 2 * width)
    backend.run_kernels([backend.kernel("mul", backend.const_matrix(a), *slices, alpha=2.0, beta=0.5)])
    c[2:, :, width:] = 0.5 * c[2:, :, width:] + 2 * np.tensordot(a, b[1:4, :, width:], 1)
    np.testing.assert_allclose(result.get(), c, 1e-14)


def test_each_run_gets_the_factors_and_the_values_of_its_own_time(backend):
    x, y = random((2, 4, COLUMNS)), random((2, 4, COLUMNS))
    total, term = matrix_of(backend, x), matrix_of(backend, y)
    add = backend.kernel("axnpby", total, term, subdims=[0, 2, 3])
    for factors in [(1, 2), (3, 4)]:
        add.bind(*factors)
        backend.run_kernels([add])
    add.bind(5, 6)
    term.set(0 * y)
    x[:, [0, 2, 3]] = (3 * (x + 2 * y) + 4 * y)[:, [0, 2, 3]]
    np.testing.assert_allclose(total.get(), x, 1e-14)


def test_a_norm_leaves_out_the_padding_and_starts_afresh(backend):
    now, before, steps = (random((2, 3, COLUMNS)) for _ in range(3))
    matrices = [matrix_of(backend, values) for values in (now, before, steps)]
    norm = backend.kernel("reduction", *matrices[:2], method="resid", norm="l2", dt_mat=matrices[2])
    for factor in (1.0, 2.0):
        norm.bind(factor)
        backend.run_kernels([norm], wait=True)
        expected = np.sum(((now - before) / (1e-8 + factor * steps)) ** 2, axis=(0, 2))
        np.testing.assert_allclose(norm.retval, expected, 1e-13)


def test_views_tables_minima_and_outputs_that_are_left_alone(backend):
    values, table, old = random((7, 3, COLUMNS)), random((2, 3)), random((2, COLUMNS))
    field, sometimes, least = (matrix_of(backend, v) for v in (values, old, np.full((1, 5), 9.0)))
    points = np.arange(COLUMNS)
    columns, rows, strides = points[::-1], points % 3, 1 + points % 4
    kernel = backend.kernel(
        "kinds",
        tplargs={"rank": 1},
        dims=[COLUMNS],
        gathered=backend.view(np.full(COLUMNS, field.mid), rows, columns, strides, vshape=(2, 3)),
        table=matrix_of(backend, table),
        sometimes=sometimes,
        least=backend.view(np.full(COLUMNS, least.mid), 0 * points, points % 5),
    )
    sums = values[rows, :, columns] @ table[0] + values[rows + strides, :, columns] @ table[1]
    kernel.bind(limit=sums.mean(), t=0.0)
    backend.run_kernels([kernel])
    old[1, sums > sums.mean()] = 10
    assert np.array_equal(sometimes.get(), old)
    np.testing.assert_allclose(least.get()[0], sums.reshape(-1, 5).min(axis=0), 1e-14)


def test_broadcasts_along_rows_and_columns(backend):
    by_row, by_column = random((3, 2)), np.arange(2 * COLUMNS, dtype=np.uint32).reshape(2, -1)
    result = backend.matrix((3, COLUMNS))
    given = {"by_row": backend.const_matrix(by_row), "by_column": matrix_of(backend, by_column)}
    kernel = backend.kernel(
        "kinds", tplargs={"rank": 2}, dims=[3, COLUMNS], shift=2.0, result=result, **given
    )
    backend.run_kernels([kernel])
    np.testing.assert_allclose(result.get(), np.outer(by_row[:, 1], by_column[1] // 2) + 2, 1e-14)


def test_a_graph_packs_sends_receives_and_unpacks(backend):
    values = random((4, 3, COLUMNS))
    field, points = matrix_of(backend, values), np.arange(COLUMNS)
    sent, received = (
        backend.xchg_view(np.full(COLUMNS, field.mid), 0 * points + row, columns, 0 * points + 2, (2, 3))
        for row, columns in [(0, points), (1, points[::-1])]
    )
    pack, graph = backend.kernel("pack", sent), backend.graph()
    graph.add_mpi_req(received.recvreq(0, 1))
    graph.add(pack)
    graph.add_mpi_req(sent.sendreq(0, 1), deps=[pack])
    graph.commit()
    backend.run_graph(graph)
    backend.run_kernels([backend.kernel("unpack", received)])
    assert np.array_equal(received.xchgmat.get(), values[::2].reshape(2, -1))
    values[1::2] = values[::2, :, ::-1]
    assert np.array_equal(field.get(), values)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x[0] = 1; { y = x[1] = 2; } if (y) y = x[0];", True),
        ("x[0] = 1;", False),
        ("x[0] = x[1]; x[1] = 2;", False),
        ("x[0] += 1; x[1] = 2;", False),
        ("x[0] == 1; x[1] = 2;", False),
        ("x[0] = 1; if (y) { y = 0; x[1] = 2; }", False),
        ("x[0] = 1; y ? x[1] = 2 : 0;", False),
        ("x[0] = 1; xx[1] = 2; x[i] = 3;", False),
    ],
)
def test_only_an_argument_that_is_surely_assigned_counts_as_overwritten(body, expected):
    assert is_overwritten(Arg("x", "inout fpdtype_t[2]", body), body) == expected


def test_single_precision_marks_real_literals_and_nothing_else():
    body = "x = 1.5 + .5 + 2. + 1e-3 + 2.5E+2 + 3 + 0x1e5 + r1e2 + 1.5f;"
    expected = "x = 1.5f + .5f + 2.f + 1e-3f + 2.5E+2f + 3 + 0x1e5 + r1e2 + 1.5f;"
    assert Generator("k", 1, {}, body, np.float32, np.int32).body == expected
