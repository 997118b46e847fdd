"""New arrays. Keywords are the options layout, memory and temporary."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _host
from ._array import Array
from ._device import DeviceLike, as_device
from ._vocabulary import Path, ShapeLike, element_type, integers, option_text, type_code


def zeroed(made: Array, options: dict[str, object]) -> Array:
    """A new array starts as zeros only once, so a recording gets a fill for each of its runs."""
    if made.device.current_queue.is_recording and "init" not in options and not options.get("temporary"):
        made.fill(0)
    return made


def zeros(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None, **options: object
) -> Array:
    device = as_device(device)
    handle = _core.array_new(device._handle, type_code(dtype), integers(shape, "shape"), option_text(options))
    return zeroed(Array(handle, device), options)


def empty(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None, **options: object
) -> Array:
    return zeros(shape, dtype, device=device, init="none", **options)


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    **options: object,
) -> Array:
    made = empty(shape, np.asarray(fill_value).dtype if dtype is None else dtype, device=device, **options)
    made.fill(fill_value)
    return made


def ones(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None, **options: object
) -> Array:
    return full(shape, 1, dtype, device=device, **options)


def zeros_like(
    model: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, **options: object
) -> Array:
    """It has the model's device, shape, type, layout and memory kind, unless you say otherwise."""
    model = asarray(model, device=device)
    text = option_text({"type": None if dtype is None else element_type(dtype).name, **options})
    return zeroed(Array(_core.array_like(model._handle, text), model.device), options)


def empty_like(model: Any, dtype: DTypeLike | None = None, **options: Any) -> Array:
    return zeros_like(model, dtype, init="none", **options)


def full_like(model: Any, fill_value: Any, dtype: DTypeLike | None = None, **options: object) -> Array:
    made = empty_like(model, dtype, **options)
    made.fill(fill_value)
    return made


def ones_like(model: Any, dtype: DTypeLike | None = None, **options: object) -> Array:
    return full_like(model, 1, dtype, **options)


def is_foreign(values: object) -> bool:
    return hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray | Array)


def array(
    values: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, **options: object
) -> Array:
    """A copy of the values. Copies with read_only=True and equal contents may share their memory."""
    if is_foreign(values):
        values = _host.from_dlpack(values)
    if not isinstance(values, Array):
        found = _host.to_ndarray(values if dtype is None else np.asanyarray(values, dtype), "values")
        return _host.upload(found, as_device(device), options)
    device = values.device if device is None else as_device(device)
    if options.get("read_only"):
        return array(values.numpy(), dtype, device=device, **options)
    options.pop("read_only", None)
    converted = values.copy(type=element_type(dtype).name) if dtype is not None else values
    if device is values.device:
        return converted.copy(**options) if options or converted is values else converted
    made = empty(values.shape, converted.dtype, device=device, **options)
    made[...] = converted
    return made


def asarray(
    values: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, **options: object
) -> Array:
    """The values with no copy, where the device works in their memory and no option is given."""
    if is_foreign(values):
        values = _host.from_dlpack(values)
    if isinstance(values, Array | np.ndarray) and not options and (dtype is None or values.dtype == dtype):
        if isinstance(values, Array):
            if device is None or as_device(device) is values.device:
                return values
        elif (device := as_device(device))._is_host:
            shared = _host.share(_host.to_ndarray(values, "values"), device)
            if shared is not None:
                return shared
    return array(values, dtype, device=device, **options)


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    **options: object,
) -> Array:
    """NumPy's arange, for (stop), (start, stop) or (start, stop, step)."""
    device = as_device(device)
    bounds = (0, start, step) if stop is None else (start, stop, step)
    numbers = [_host.to_ndarray(bound, "a bound").item() for bound in bounds]
    if dtype is None:
        dtype = float if any(isinstance(number, float) for number in numbers) else int
    queue = device.current_queue
    return Array(_core.arange(queue._handle, type_code(dtype), numbers, option_text(options)), device)


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike = float,
    device: DeviceLike = None,
    **options: object,
) -> Array:
    """NumPy's linspace."""
    device = as_device(device)
    queue, text = device.current_queue, option_text({"endpoint": bool(endpoint), **options})
    return Array(_core.linspace(queue._handle, type_code(dtype), start, stop, num, text), device)


def load(path: Path, *, device: DeviceLike = None, **options: object) -> Array:
    """Reads a .npy file."""
    device = as_device(device)
    return Array(_core.array_load(device.current_queue._handle, path, option_text(options)), device)


def save(path: Path, values: Any) -> None:
    """Writes a .npy file at exactly that path, in one step."""
    saved = asarray(values)
    _core.array_save(saved.device.current_queue._handle, saved._handle, path)


def carved_count(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None, **options: object
) -> int:
    """How many elements of its block Array.carve takes up."""
    handle = as_device(device)._handle
    return _core.carved_count(handle, type_code(dtype), integers(shape, "shape"), option_text(options))
