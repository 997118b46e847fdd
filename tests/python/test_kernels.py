"""Kernels as callables, and what they refuse."""

import struct
from pathlib import Path

import numpy as np
import omnikern as omk
import pytest

SOURCE = Path(__file__).with_name("kernels.c")
scale, split, respond, look_up = (
    omk.kernel(SOURCE, name) for name in ("scale", "split", "respond", "look_up")
)
X = np.array([1.0, 2.0, 3.0])


def test_results_are_arrays_of_the_kind_that_was_given():
    from_numpy, from_array = scale(X, 1), scale(omk.array(X), shift=np.int64(1))
    assert (type(from_numpy), type(from_array)) == (np.ndarray, omk.Array)
    assert (
        from_numpy.tolist() == from_array.tolist() == scale(shift=1, x=[1.0, 2.0, 3.0]).tolist() == [3, 5, 7]
    )


def test_each_call_makes_results_of_its_own_shape_and_type():
    negate = omk.expression("x", "-x")
    given = [X, X + 1, X.astype("i2"), X[:2], X.astype(">f8"), X.astype(">f8"), X, X]
    for result, values in zip([negate(values) for values in given], given, strict=True):
        np.testing.assert_array_equal(result, -values, strict=True)


def test_an_expressions_results_have_their_own_types_or_are_refused():
    product, counts = omk.expression("x, y", "x * y"), np.arange(3)
    assert [product(counts, omk.Variable(factor)).dtype for factor in (0.5, 2)] == ["f8", "i8"]
    with pytest.raises(TypeError, match="result1"):
        omk.expression("x", "x, -x")(counts, result2=counts)


def test_outputs_that_are_left_out_are_made():
    total, pair = split(X, 1.0)
    assert (total.tolist(), pair.tolist()) == ([2, 3, 4], [[1, 1], [2, 1], [3, 1]])
    assert split(X, 2.0, pair=pair).tolist() == [3, 4, 5] and pair[0].tolist() == [1, 2]
    assert omk.kernel(SOURCE, "output_first")(x=pair).tolist() == [-1, 0, 1]
    assert omk.kernel(SOURCE, "output_first")(x=memoryview(pair)).tolist() == [-1, 0, 1]


@pytest.mark.parametrize("make", [np.zeros, omk.zeros])
def test_a_given_output_is_written(make):
    out = make(3)
    assert scale(X, 0, out) is None and out.tolist() == [2, 4, 6]
    assert scale(X, 1, out=out) is None and out.tolist() == [3, 5, 7]


def test_calls_on_the_same_address_follow_each_arrays_shape_and_type():
    memory, out = np.arange(6.0), np.zeros(6)
    for view in memory, memory[:3], memory[::2], memory[:1].view("i8"), memory:
        scale(view, 0, out[: len(view)])
        assert out[: len(view)].tolist() == (2 * view).tolist()


@pytest.mark.parametrize("make", [np.array, omk.array, lambda values: np.array(values, ">f8")])
def test_a_prepared_call_reads_its_arrays_and_variables_each_time(make):
    x, out, shift = make(X), make(X), omk.Variable(0)
    call = scale.prepare(x, shift, result=out)
    call()
    x[...], shift.value = X + 1, 10
    call()
    assert out.tolist() == [14, 16, 18]


def test_sources_take_options_as_keywords(tmp_path):
    folder = tmp_path / "it's, here"
    folder.mkdir()
    (folder / "k.h").write_bytes(b"\xef\xbb\xbf#define K (BASE + 1)\r\n")
    source = '#include "k.h"\ndouble f(double x) { return K * x; }'
    assert omk.kernel(source, "f", include=[folder], define={"BASE": "fmax(1, 2)"})(X).tolist() == [3, 6, 9]


def test_a_kernel_describes_itself():
    assert [(p.name, p.access, p.shape) for p in split.parameters[1:]] == [
        ("b", "read", ()),
        ("sum", "write", ()),
        ("pair", "write", (2,)),
    ]
    assert "scale" in scale.explain(X, 1, options={"source": True})


def test_a_struct_is_a_dict_or_its_bytes():
    members = {"law": "SQUARE", "weights": np.array([2, 0.5]), "inner": {"offset": -3}}
    assert respond(X, members).tolist() == [-0.5, 5.5, 15.5]
    assert respond(X, struct.pack("i2dl", 1, 2, 0.5, -3)).tolist() == [-0.5, 5.5, 15.5]
    swapped = np.array((1, 2, 0.5, -3), np.dtype(">i4, >f8, >f8, >i8", align=True))
    assert respond(X, swapped).tolist() == respond(X, swapped[()]).tolist() == [-0.5, 5.5, 15.5]


@pytest.mark.full
@pytest.mark.parametrize(
    "value", [0.1, 5e-324, -1.7976931348623157e308, -np.inf, np.nan, -(2**63), 2**64 - 1]
)
def test_a_member_keeps_every_bit(value):
    kind = "double" if isinstance(value, float) else "long" if value < 0 else "unsigned long"
    get = omk.kernel(f"struct s {{ {kind} m; }}; {kind} get(struct s s) {{ return s.m; }}", "get")
    np.testing.assert_equal(get({"m": value}).item(), value)


def test_indices_ranges_constants_and_whole_arrays():
    table = np.arange(8.0)[::2]
    assert look_up(omk.points(3), omk.index(), table).tolist() == [0, 2, 4]
    out = np.zeros(2)
    look_up(np.array([3, 1], "i4"), table, out)
    assert (out.tolist(), scale(X, omk.constant(4)).tolist()) == ([6, 2], [6, 8, 10])


def test_a_work_group_kernel_runs_over_a_range():
    x = np.arange(8.0)
    omk.kernel(SOURCE, "reverse")(omk.points(8), x)
    assert x.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]


def test_a_qfunction_takes_a_dict_for_its_context_and_raises_its_code(device):
    weigh = omk.qfunction(SOURCE.with_name("qfunctions.h"), "weigh", inputs=[2, 1], outputs=1)
    pairs, weights = np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[1.0], [10.0]])
    assert weigh({"factor": 2, "limit": 10}, pairs, in1=weights).tolist() == [[6], [140]]
    with pytest.raises(omk.KernelError, match="7"):
        weigh({"factor": 2, "limit": 10}, pairs, weights + 1)


def test_a_combine_folds_into_its_array():
    total = np.full((), 100.0)
    scale(X, 0, omk.combine("sum", total))
    assert total == 112


def test_an_expression_gives_each_of_its_outputs():
    total, smaller = omk.expression("a, b", "a + b, minimum(a, b)")(X, b=2)
    assert (total.tolist(), smaller.tolist()) == ([3, 4, 5], [1, 2, 2])


def unaligned(values):
    array = np.frombuffer(bytearray(values.nbytes + 1), values.dtype, offset=1)
    array[...] = values
    return array


def packed_field(values):
    records = np.zeros(len(values), [("value", "f8"), ("flag", "u1")])
    records["value"] = values
    return records["value"]


@pytest.mark.parametrize("spoil", [unaligned, packed_field, lambda values: values.astype(">f8")])
def test_unaligned_and_byte_swapped_arrays_give_the_right_answer(device, spoil):
    accumulate, x, total, out = omk.kernel(SOURCE, "accumulate"), spoil(X), spoil(10 * X), spoil(X)
    accumulate(x, total)
    np.add(omk.asarray(x), x, out=out)
    assert (total.tolist(), out.tolist()) == ([11, 22, 33], [2, 4, 6])
    with pytest.raises(ValueError, match=r"\(x\) is unaligned or byte-swapped"), device.queue.record():
        accumulate(x, omk.zeros(3))


@pytest.mark.parametrize("code", ["f8", ">f8"])
def test_a_read_only_array_is_never_written(code):
    out = np.zeros(3, code)
    scale(X, 0, out)
    out.flags.writeable = False
    writes = [
        lambda: scale(X, 1, out),
        lambda: scale.prepare(X, 1, out)(),
        lambda: scale(X, 1, omk.combine("sum", out)),
        lambda: np.add(omk.ones(3), 1, out=out),
        lambda: omk.ones(3).numpy(out),
    ]
    for write in writes:
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert out.tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: scale(X), TypeError, r"argument 2 \(shift\) is missing"),
        (lambda: scale(X, 1, X, X), TypeError, r"takes 3 arguments \(x, shift, result\), got 4"),
        (lambda: scale(X, 1, x=X), TypeError, "two values for x"),
        (lambda: scale(X, shfit=1), TypeError, "no parameter shfit"),
        (lambda: scale("text", 1), TypeError, r"\(x\) needs an array or a number.* got str"),
        (lambda: scale(None, 1, X.copy()), TypeError, r"\(x\) .* got NoneType"),
        (lambda: scale({}, 1), TypeError, r"\(x\) .* got dict"),
        (lambda: scale(1j, 1), TypeError, r"\(x\) .* got complex128"),
        (lambda: scale(X.astype("f2"), 1, X.copy()), TypeError, r"\(x\) .* got float16"),
        (lambda: scale(np.ma.array(X), 1), TypeError, r"\(x\) is a masked array"),
        (lambda: scale([[1], [2, 3]], 1), ValueError, r"\(x\)"),
        (lambda: scale(np.ones((1,) * 13), 1), ValueError, r"\(x\) has 13 axes"),
        (lambda: scale(X, 0.5), ValueError, r"\(shift\) .* needs an integer"),
        (lambda: scale(X, 2**40, X.copy()), ValueError, r"\(shift\) .* out of its range"),
        (lambda: scale(X, 2**70, X.copy()), ValueError, r"\(shift\) .* 64 bits"),
        (lambda: scale(omk.ones(3), 2**70), ValueError, r"\(shift\) .* 64 bits"),
        (lambda: scale(X, X), ValueError, r"\(shift\) is read as int32"),
        (lambda: scale(X, 1, [0.0] * 3), TypeError, r"\(result\) is written"),
        (lambda: scale(X, 1, np.zeros(4)), ValueError, r"\(result\) has points \(4"),
        (lambda: split(X, 1, pair=np.zeros((3, 3))), ValueError, r"\(pair\) needs shape \(\.\.\., 2\)"),
        (
            lambda: split(omk.ones(3), omk.ones(3, device=omk.Device("serial"))),
            ValueError,
            r"\(b\) belongs to another",
        ),
        (lambda: omk.kernel(SOURCE, "accumulate")(X), TypeError, r"\(total\) is missing; only .* OMK_OUT"),
        (lambda: respond(X, 1.0), TypeError, r"\(material\) is a struct"),
        (lambda: respond(X, np.arange(4)), TypeError, r"\(material\) is a struct, got NumPy's int64"),
        (lambda: setattr(omk.Variable(0), "value", 0.5), TypeError, "value needs an integer"),
        (lambda: respond(X, {"lore": 1}), ValueError, "material.* lore"),
        (lambda: respond(X, {"law": "1 + 1"}), ValueError, "material.law needs a name"),
        (lambda: respond(X, {"weights": [1, None]}), TypeError, r"material.weights\[1\]"),
        (lambda: respond(X, b"short"), ValueError, r"\(material\) needs a struct of 32 bytes"),
        (lambda: omk.kernel(SOURCE, "absent"), ValueError, "no function absent"),
        (lambda: omk.kernel("absent.c", "f"), omk.Error, r"absent\.c"),
        (lambda: omk.kernel(SOURCE, "scale", maths="fast"), ValueError, "unknown option 'maths'"),
        (lambda: omk.kernel(SOURCE, "sca\0le"), ValueError, "null"),
        (lambda: omk.kernel("int f(int x) {\n return y; }", "f")(1), omk.CompileError, ":2"),
        (lambda: omk.foreign_kernel(b"no code", "f", "int n"), omk.Error, "PTX"),
        (lambda: scale.ceed_ptx(registers=64), ValueError, "known options: .*max-registers"),
        (lambda: omk.zeros(3, complex), TypeError, "dtype .* got complex128"),
        (lambda: omk.zeros(2.5), TypeError, "shape"),
        (lambda: omk.zeros(-1), ValueError, "-1"),
        (lambda: omk.zeros(3, device=0), TypeError, "device"),
        (lambda: omk.zeros(3, layout="dense,init=none"), ValueError, "layout needs dense"),
        (lambda: omk.Device("abacus"), omk.Error, "abacus"),
        (lambda: omk.axpby(X, 1, X), TypeError, "out needs an omnikern.Array"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
