"""Devices, queues and events, and the rule that says where work goes."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from array import array
from contextlib import AbstractContextManager, ExitStack
from itertools import count, takewhile
from typing import Self, TypeAlias

from . import _core
from ._graph import Graph, recording
from ._pending import settle_queues
from ._vocabulary import Path, check_instance, option_text


class Device:
    """A newly opened device, such as Device("openmp", threads=4) or Device("cuda:local-rank").

    Keywords are the back end's options, and `config` is an INI file with more. In `with device:` it is the
    thread's default.
    """

    def __init__(self, spec: str = "auto", /, *, config: Path | None = None, **options: object) -> None:
        text = spec_text(spec, options)
        self._set_up(_core.open(text) if config is None else _core.open_config(config, text))

    def _set_up(self, handle: _core.Handle) -> None:
        self._handle = handle
        self.backend = _core.device_backend(handle)
        self.name = _core.device_name(handle)
        self.ordinal = _core.device_ordinal(handle)
        self.alignment = _core.device_property(handle, "alignment")  # bytes
        self.memory = _core.device_property(handle, "memory")  # bytes
        self.tile_width = _core.device_property(handle, "tile-width")  # points
        self.fp64 = bool(_core.device_property(handle, "fp64"))
        self.precision = _core.device_property(handle, "precision")  # the bits of omk_real_t
        self.threads = _core.device_property(handle, "threads")
        self._is_host = self.backend in ("serial", "openmp")
        self.queue = Queue.__new__(Queue)  # the default one
        self.queue._set_up(self, _core.default_queue(handle))
        weakref.finalize(self, _core.forget_loans)

    @property
    def current_queue(self) -> Queue:
        """Where this thread's work on the device goes: the innermost `with queue:`, or the default queue."""
        for queue in thread.queues:
            if queue.device is self:
                return queue
        return self.queue

    def finish(self) -> None:
        """Waits for the work of all its queues, with their lazy expressions."""
        settle_queues(lambda queue: queue.device is self and not queue.is_recording)
        _core.device_finish(self._handle)

    def __enter__(self) -> Self:
        self.current_queue.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.queue.__exit__()

    def __repr__(self) -> str:
        return f"<omnikern.Device {self.backend}:{self.ordinal}, {self.name}>"


DeviceLike: TypeAlias = Device | str | None


class Queue:
    """A new queue. In `with queue:` this thread's work on the queue's device goes to it."""

    def __init__(self, device: DeviceLike = None) -> None:
        device = as_device(device)
        self._set_up(device, _core.queue_new(device._handle))

    def _set_up(self, device: Device, handle: _core.Handle) -> None:
        self.device = device
        self._handle = handle
        self._kept: list[object] | None = None  # while it records: what the graph must keep alive
        all_queues.add(self)

    def _keep(self, needed: object) -> None:
        if self._kept is not None:
            self._kept.append(needed)

    def _catch_up(self) -> None:
        """Lets the host touch what earlier work uses. Recorded work has not been given yet."""
        if not (self.device._is_host or self.is_recording):
            _core.finish(self._handle)

    @property
    def is_recording(self) -> bool:
        return self._kept is not None

    @property
    def native(self) -> int:
        """The address of its CUstream, hipStream_t or cl_command_queue, or 0."""
        return _core.queue_native(self._handle)

    def finish(self) -> None:
        """Waits for the work that it has been given, with its lazy expressions."""
        settle_queues(lambda queue: queue is self)
        _core.finish(self._handle)

    def mark(self) -> Event:
        """An event that happens when the work given so far, with its lazy expressions, is done."""
        settle_queues(lambda queue: queue is self)
        return Event(_core.mark(self._handle))

    def wait_for(self, event: Event) -> None:
        """Makes its later work wait for the event."""
        check_instance(event, Event, "event")
        _core.wait_for(self._handle, event._handle)

    def record(self, **options: object) -> AbstractContextManager[Graph]:
        """In `with queue.record() as graph:` work is recorded, and does not run. Option: fuse=False."""
        return recording(self, option_text(options))

    def __enter__(self) -> Self:
        thread.queues = (self, *thread.queues)
        thread.note_queues()
        return self

    def __exit__(self, *_: object) -> None:
        thread.queues = thread.queues[1:]
        thread.note_queues()

    def __repr__(self) -> str:
        return f"<omnikern.Queue on {self.device.backend}:{self.device.ordinal}>"


class Event:
    """A place in a queue's work: see Queue.mark."""

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    def wait(self) -> None:
        _core.event_wait(self._handle)

    def since(self, start: Event) -> float:
        """The seconds from an earlier event of the same device. It waits for both."""
        check_instance(start, Event, "start")
        seconds = array("d", [0])
        _core.elapsed(start._handle, self._handle, seconds)
        return seconds[0]


class Thread(threading.local):
    """What a thread has entered. The class holds what is true of a thread that is in no `with`."""

    queues: tuple[Queue, ...] = ()  # the innermost first
    # For _core.launch_quickly: the queue to use unless the arrays are on another device. False forbids it.
    quick_queue: _core.Handle | bool | None = None

    def note_queues(self) -> None:
        if not self.queues:
            vars(self).pop("quick_queue", None)
        elif all(queue.device is self.queues[0].device for queue in self.queues):
            self.quick_queue = self.queues[0]._handle
        else:
            self.quick_queue = False


thread = Thread()
all_queues: weakref.WeakSet[Queue] = weakref.WeakSet()
shared_devices: dict[str, Device] = {}
opening = threading.RLock()


def spec_text(spec: str, options: dict[str, object]) -> str:
    if not isinstance(spec, str):
        raise TypeError(f"device needs a Device or a spec such as 'openmp', got {type(spec).__name__}")
    return ",".join(filter(None, (spec, option_text(options))))


def as_device(device: DeviceLike) -> Device:
    """Equal specs give the same device, so that their arrays can meet."""
    if isinstance(device, Device):
        return device
    if device is None:
        return default_device()
    spec = spec_text(device, {})
    with opening:
        if spec not in shared_devices:
            opened = Device(spec)
            if spec == "auto":
                meaning = os.environ.get("OMNIKERN_DEVICE") or opened.backend
                set_default_device(shared_devices.setdefault(meaning, opened))
            shared_devices.setdefault(spec, opened)
        return shared_devices[spec]


def default_device() -> Device:
    """The device of the innermost `with`, or the one that set_default_device chose, or "auto"."""
    return thread.queues[0].device if thread.queues else shared_devices.get("auto") or as_device("auto")


def set_default_device(device: Device | str) -> None:
    """Says what "auto" and no device stand for, on all threads."""
    chosen = shared_devices["auto"] = as_device(device)
    Thread.quick_queue = chosen.queue._handle


def backends() -> list[str]:
    """The names of all back ends, whether or not they have a device here."""
    return list(takewhile(bool, map(_core.backend_at, count())))


def devices(backend: str | None = None) -> list[str]:
    """A spec for each device here. For one back end that has none, the error says why."""
    names = [backend] if backend else filter(_core.device_count, backends())
    return [spec for name in names for spec in _core.device_list(name).splitlines()]


@atexit.register
def finish_all() -> None:
    """Drivers unload as the process ends, so no work may still be running then."""
    with ExitStack() as stack:  # a fault in one queue is reported, and does not leave the others running
        for queue in list(all_queues):
            stack.callback(queue._catch_up)
