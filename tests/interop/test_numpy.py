"""Arrays exchanged with NumPy, in both of DLPack's forms."""

import os
import weakref

import numpy as np
import pytest
from binding import Device, OmnikernError

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
DOUBLING = "void f(double *x) { *x *= 2; }"
VERSIONED = {"max_version": (1, 0)}


class Legacy:
    """Hides the newer protocol from a consumer."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.fixture(scope="module", params=["openmp", "check"])
def device(request):
    return Device(os.environ["OMNIKERN_LIBRARY"], request.param)


@pytest.fixture(params=[VERSIONED, {}], ids=["versioned", "legacy"])
def form(request):
    return request.param


def to_numpy(array, form):
    return np.from_dlpack(array if form else Legacy(array))


@pytest.mark.parametrize("code", TYPES)
def test_views_of_every_type_come_back_as_they_were(device, form, code):
    whole = np.arange(24).astype(code).reshape(2, 3, 4)
    for view in whole, whole.T, whole[::-1, 1:, ::2], whole[1, 2, 3, ...], whole[:, :0]:
        back = to_numpy(device.from_dlpack(view, **form), form)
        np.testing.assert_array_equal(back, view, strict=True)
        assert view.size == 0 or back.ctypes.data == view.ctypes.data


def test_a_kernel_writes_into_numpys_memory(device, form):
    whole = np.arange(12.0).reshape(3, 4)
    expected = whole.copy()
    expected[::-2, 1:] *= 2
    array = device.from_dlpack(whole[::-2, 1:], **form)
    device.launch(DOUBLING, array)
    array.release()
    np.testing.assert_array_equal(whole, expected)


def test_numpy_reads_and_writes_an_arrays_memory(device):
    array = device.zeros(40, 3, options="layout=planar,memory=unified")
    np.from_dlpack(array)[...] = np.arange(120).reshape(40, 3)
    device.launch(DOUBLING, array)
    view = array.slice(0, 5, 1, -2)
    seen = np.from_dlpack(view)
    assert view.doubles(6) == [30, 32, 34, 18, 20, 22]
    view.release()
    array.release()
    assert seen.tolist() == [[30, 32, 34], [18, 20, 22]]


def test_memory_lasts_as_long_as_its_last_user_on_either_side(device, form):
    original = np.arange(3.0)
    alive = weakref.ref(original)
    array = device.from_dlpack(original, **form)
    back = to_numpy(array, form)
    del original
    array.release()
    assert alive() is not None and back.tolist() == [0, 1, 2]
    del back
    assert alive() is None


def test_read_only_is_kept(device):
    array = device.from_dlpack(np.broadcast_to(np.arange(2.0), (2, 2)), **VERSIONED)
    assert device.call("array_is_read_only", array.handle)
    assert array.doubles(4) == [0, 1, 0, 1]
    assert not np.from_dlpack(array).flags.writeable
    with pytest.raises(OmnikernError, match="read-only"):
        device.launch(DOUBLING, array)


@pytest.mark.parametrize("code", ["f2", "c16"])
def test_a_refused_array_is_freed_by_numpy(device, form, code):
    original = np.zeros(2, code)
    alive = weakref.ref(original)
    with pytest.raises(OmnikernError, match="float32 or float64"):
        device.from_dlpack(original, **form)
    del original
    assert alive() is None
