"""Arrays act as NumPy's do."""

import copy
import enum

import numpy as np
import omnikern as omk
import pytest
from numpy import s_
from numpy.testing import assert_allclose, assert_array_equal
from omnikern._elementwise import UFUNCS

VALUES = np.arange(60.0).reshape(3, 4, 5)
MASK = VALUES[:, :, 0] % 2 == 0
KEYS = [s_[1], s_[-1, ::-2], s_[..., None, 1:4], s_[2, 1, 0], s_[5:], s_[[2, 0]], s_[[0, 0, 1], [1, 1, 3]]]
MORE_KEYS = [
    *(s_[()], s_[None], s_[:, -9:9:3], s_[::-1, 2:0:-1, -6::-1], s_[:, :, :: 10**30], s_[np.int8(1), ..., 2]),
    *(
        s_[np.array(1)],
        s_[[]],
        s_[:, [[0, -1], [1, 2]]],
        s_[1, :, [0, 2]],
        s_[:, 1, [0, 2]],
        s_[[0, 1], None, [1, 2]],
    ),
    *(
        s_[[[0], [2]], 1:, [1, 1, 4]],
        s_[MASK],
        s_[MASK, 1],
        s_[VALUES > 41],
        s_[..., [True, False] * 2 + [True]],
    ),
]
ALL_KEYS = [*KEYS, *(pytest.param(key, marks=pytest.mark.full) for key in MORE_KEYS)]


def test_an_array_says_what_it_is(device):
    array = omk.zeros((40, 3), "f4", layout="tiled", memory="pinned")
    assert (array.shape, array.dtype, array.ndim, array.size, array.nbytes) == ((40, 3), "f4", 2, 120, 480)
    assert (array.device, array.memory, array.layout, len(array)) == (device, "pinned", "tiled", 40)
    like = omk.empty_like(array, int)
    assert (like.shape, like.dtype, like.memory, like.layout) == ((40, 3), "i8", "pinned", "tiled")


def test_the_text_is_numpys(device):
    assert repr(omk.array([1, 2], "i1")) == f"Array([1, 2], dtype=int8, device='{device.backend}')"
    large = np.arange(5000.0).reshape(1000, 5)
    assert str(omk.array(large)) == str(large)
    assert "shape=(1000, 5)" in repr(omk.array(large))
    assert f"{omk.array(0.125):.2e}" == "1.25e-01"
    assert [f"{omk.array(number)}" for number in (6.0, 1 / 3)] == ["6.0", "0.3333333333333333"]


def test_constructors_give_numpys_values():
    for name, arguments in ("ones", (3,)), ("full", (2, 7)), ("arange", (1, 9, 3)), ("linspace", (0, 1, 5)):
        assert_array_equal(getattr(omk, name)(*arguments).numpy(), getattr(np, name)(*arguments), strict=True)


@pytest.mark.parametrize("key", ALL_KEYS, ids=str)
def test_indexing_reads_and_writes_as_numpys(key):
    array, expected = omk.array(VALUES), VALUES.copy()
    assert_array_equal(array[key].numpy(), VALUES[key], strict=True)
    new = -np.arange(VALUES[key].size, dtype=float).reshape(VALUES[key].shape)
    array[key] = expected[key] = new
    assert_array_equal(array.numpy(), expected)


@pytest.mark.full
@pytest.mark.parametrize("key", KEYS + MORE_KEYS, ids=str)
def test_a_tiled_array_is_indexed_alike(key):
    assert_array_equal(omk.array(VALUES, layout="tiled")[key].numpy(), VALUES[key], strict=True)


@pytest.mark.parametrize(
    "key", [3, -4, (0, 0, 0, 0), [3], 1.5, "a", (..., ...), [True], ([0, 1], [0, 1, 2])], ids=str
)
def test_a_bad_index_is_an_index_error(key):
    with pytest.raises(IndexError):
        omk.array(VALUES)[key]


def test_slices_are_views_and_elements_are_copies():
    array = omk.array([1.0, 2.0, 3.0])
    tail = array[1:]
    array[0], array[1] = array[1], array[0]
    assert (array.tolist(), tail.tolist(), [float(x) for x in tail]) == ([2, 1, 3], [1, 3], [1, 3])


def test_an_assignment_converts_broadcasts_and_masks():
    array = omk.zeros((2, 3), int)
    array[...] = omk.array([1.9, -2.9, 3.0])
    array[array < 0] = 7
    assert array.tolist() == [[1, 7, 3]] * 2
    with pytest.raises(ValueError, match=r"shape \(2,\) .* shape \(2, 3\)"):
        array[...] = [1, 2]


def test_overlapping_operands_are_read_before_they_are_written():
    x = omk.array([1.0, 2.0, 3.0, 4.0])
    x[1:] = x[:3]
    a = omk.full((3, 3), -1.0)
    a *= np.sign(a.reshape(-1)[::4])
    assert (x.tolist(), a.tolist()) == ([1, 1, 2, 3], [[1] * 3] * 3)


def test_a_reshape_copies_only_if_it_must():
    array = omk.array(VALUES)
    assert array.reshape(-1, 5).address == array.address
    assert_array_equal(array.T.reshape(-1).numpy(), VALUES.T.ravel())
    with pytest.raises(ValueError, match="cannot be a view"):
        array.T.reshape(-1, copy=False)


def test_operators_have_numpys_types_and_values():
    def formula(i, f):
        return ((i // 2 - i % 3) << 1 ^ ~i) * abs(-f) ** 2 / (2 - f) + ((f > 0.5) | (i == 4)) + [1, 2, 3]

    i, f = np.array([[-7], [4]], "i2"), np.array([0.25, 0.75, -1.5], "f4")
    result = formula(omk.array(i), omk.array(f))
    assert isinstance(result, omk.Array) and result.dtype == formula(i, f).dtype
    assert_allclose(result.numpy(), formula(i, f), rtol=1e-6, strict=True)


def test_pythons_numbers_are_weak_and_numpys_are_not():
    single = omk.array([2], "f4")
    assert_array_equal((single * 0.5).numpy(), np.ones(1, "f4"), strict=True)
    assert_array_equal((np.float64(0.5) * single).numpy(), np.ones(1), strict=True)


IDIOMS = [
    "x = x == 1j",
    "x = x == None",
    "x = x / 10**30",
    "x = x.astype('f4') + enum.IntEnum('Law', 'LINEAR').LINEAR",
    "x = x * np.matrix([[1, 2], [3, 4]])",
    "y = x; y += np.ones(2, 'f2')",
    "x @= np.ones(2)",
    "x[0] = np.ones((1, 1, 2))",
    "x = lib.zeros(2, 'i1'); x[:] = [1, 300]",
    "x = lib.zeros(2, 'i8'); x[:] = [2**60 + 1, 0.0]",
    "x[np.array(0)].fill(9)",
    "x.flatten().fill(9)",
    "x = x.mean(dtype=int)",
    "x = np.sum(x, 0, out=np.zeros(2))",
    "x.mean(0, out=x)",
    "x = round(x.sum() / 7, 2), x.itemsize, None in x",
    "x = lib.arange(0, 1, step=0.25)",
    "x = lib.linspace(0, 1, 4, False)",
    "x = lib.full_like(x, fill_value=2, device=x.device)",
]


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("code", IDIOMS)
def test_an_idiom_has_numpys_answer_or_its_error(code):
    def outcome(lib):
        names = {"x": lib.array([[1.0, 2.0], [3.0, 5.0]]), "lib": lib, "np": np, "enum": enum}
        try:
            exec(code, names)
        except (ValueError, OverflowError) as error:
            return type(error)
        return repr(np.asarray(names["x"]))

    assert outcome(omk) == outcome(np)


def test_a_copy_of_a_variable_is_another():
    original = omk.Variable(1.0)
    copy.copy(original).value = 2
    assert original.value == 1


def test_a_bad_operation_raises_at_once():
    small = omk.zeros(3, "i1")
    with pytest.raises(OverflowError):
        small + 300
    with pytest.raises(TypeError):
        small += 0.5
    with pytest.raises(TypeError):
        small + None
    with pytest.raises(ValueError, match=r"\(3,\) and \(2,\)"):
        small + omk.zeros(2)
    with pytest.raises(ValueError, match="operand 2 is on"):
        small + omk.zeros(3, device=omk.Device("serial"))
    with pytest.raises(ValueError, match="one element"):
        bool(small)


@pytest.mark.full
@pytest.mark.parametrize("name", sorted(UFUNCS))
def test_a_ufunc_agrees_with_numpy(name):
    ufunc = getattr(np, name)
    takes_reals = any(types.startswith("d") for types in ufunc.types)
    values = np.array(
        [[0.3, -0.8, 1.7, 2.0], [1.5, 2.0, -0.6, 2.0]] if takes_reals else [[5, -3, 0], [1, 2, 3]]
    )
    with np.errstate(all="ignore"):
        expected = ufunc(*values[: ufunc.nin])
    result = ufunc(*map(omk.array, values[: ufunc.nin]))
    assert result.dtype == expected.dtype
    assert_allclose(result.numpy(), expected, rtol=1e-14, strict=True)


def test_numpy_does_what_the_library_lacks():
    array, out = omk.array([1.0, 4.0]), omk.zeros(2)
    assert np.reciprocal(array, out=out) is out and out.tolist() == [1, 0.25]
    assert (np.add.reduce(array), np.median(array)) == (5, 2.5)
    np.add.at(array, [0, 0], 1)
    assert array.tolist() == [3, 4]


def test_a_ufunc_writes_to_numpys_array():
    total = np.ones(2)
    total += omk.array([1.0, 2.0])
    assert type(total) is np.ndarray and total.tolist() == [2, 3]


def test_where_and_clip_are_lazy_too():
    x = omk.array([-2.0, 0.5, 3.0])
    assert omk.where(x > 0, np.clip(x, 0, 1), -1).tolist() == [-1, 0.5, 1]


QUICK_REDUCTIONS = [("sum", None), ("max", 1), ("argmin", -1), ("mean", (0, 2)), ("cumsum", 1)]
MORE_REDUCTIONS = [(name, axis) for name in ("prod", "min", "any", "all", "argmax") for axis in (None, 0)]


@pytest.mark.parametrize(
    ("name", "axis"),
    QUICK_REDUCTIONS + [pytest.param(*case, marks=pytest.mark.full) for case in MORE_REDUCTIONS],
)
def test_a_reduction_of_an_array_or_an_expression_agrees_with_numpy(name, axis):
    values, function = (VALUES * 7 % 11).astype("i4"), getattr(np, name)
    for array in omk.array(values), -omk.array(-values):
        result = function(array, axis=axis)
        assert isinstance(result, omk.Array)
        assert_array_equal(result.numpy(), function(values, axis=axis), strict=True)


def test_a_reduction_keeps_axes_skips_nan_and_fills_an_output():
    array, out = omk.array([[1, np.nan, 0.1]]), omk.ones(())
    assert array.max(1, keepdims=True).shape == (1, 1) and np.isnan(float((-array).max()))
    assert omk.reduce("min-skip-nan", array, out=out) is out and float(out) == 0.1
    with pytest.raises(ValueError, match="norm-2"):
        omk.reduce("median", array)


@pytest.mark.parametrize(
    ("left", "right", "code"),
    [
        ((3, 4), (4, 2), "f8"),
        ((3, 4), (4,), "f8"),
        *(
            pytest.param(*case, marks=pytest.mark.full)
            for case in [
                ((4,), (4,), "f4"),
                ((4,), (2, 4, 3), "f8"),
                ((2, 3, 4), (4, 2), "f8"),
                ((3, 4), (4, 2), "i4"),
            ]
        ),
    ],
)
def test_a_matrix_product_agrees_with_numpy(left, right, code):
    a, b = (np.arange(np.prod(shape), dtype=code).reshape(shape) for shape in (left, right))
    assert_array_equal((omk.array(a) @ b).numpy(), a @ b, strict=True)
    with pytest.raises(ValueError, match="columns"):
        omk.array(a) @ np.ones((5, 2))


def test_an_operator_multiplies_along_an_axis():
    matrix, values = np.array([[-1.0, 1, 0], [0, -1, 1]]), np.arange(120.0).reshape(40, 3) ** 2
    result = omk.Operator(matrix).apply(omk.array(values, layout="tiled"), 1)
    assert result.layout == "tiled"
    assert_array_equal(result.numpy(), np.diff(values))


def test_carved_views_banks_and_indexed_views_share_their_block():
    count = omk.carved_count((2, 3))
    block = omk.zeros(2 * count)
    halves = [block.carve(start, (2, 3)) for start in (0, count)]
    bank = omk.Bank(halves)
    row = bank[1]
    bank.select(1)
    row[...] = np.array([1.0, 2.0, 3.0])
    across, buffer = omk.indexed_across(halves, [[1, 1], [0, 0]]), omk.empty(6)
    omk.pack(buffer, across)
    assert (bank.selected, buffer.tolist()) == (1, [1, 2, 3, 0, 0, 0])
    omk.unpack(halves[0], buffer)
    assert block[:3].tolist() == [1, 2, 3]


def test_an_array_moves_between_devices(device):
    other = omk.array([1.0, 2.0]).to(omk.Device("serial"))
    assert (other.device.backend, other.to(device).device, other.to(device).tolist()) == (
        "serial",
        device,
        [1, 2],
    )
