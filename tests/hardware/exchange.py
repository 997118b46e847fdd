"""Exchanges CUDA arrays both ways with PyTorch and CuPy, whichever are installed, on a real GPU.

usage: python3 tests/hardware/exchange.py PATH/libomnikern.so
"""

import importlib
import importlib.util
import sys
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "interop"))
from binding import READ_WRITE, Device, OmnikernError

COUNT = 1 << 20
CUDA, CUDA_MANAGED = 2, 13
# It adds 1 in many small steps, so whatever fails to wait for it sees the old values.
SLOW_INCREMENT = """void f(double *x) {
    double y = *x;
    for (int i = 0; i < 65536; i++) y += 1.0 / 65536;
    *x = y;
}"""


class Torch:
    takes_managed = False

    def __init__(self, torch):
        self.module = torch

    def arange(self, count):
        return self.module.arange(count, dtype=self.module.float64, device="cuda")

    def address(self, tensor):
        return tensor.data_ptr()

    def on_new_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def on_stream(self, stream):
        return self.module.cuda.stream(self.module.cuda.ExternalStream(stream))


class CuPy:
    takes_managed = True

    def __init__(self, cupy):
        self.module = cupy

    def arange(self, count):
        return self.module.arange(count, dtype="float64")

    def address(self, array):
        return array.data.ptr

    def on_new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def on_stream(self, stream):
        return self.module.cuda.ExternalStream(stream)


def take(device, theirs, versioned=True):
    """Falls back to the legacy form where the library is too old for the other."""
    try:
        return device.from_dlpack(
            theirs, stream=device.native.queue, max_version=(1, 0) if versioned else None
        )
    except TypeError:
        return device.from_dlpack(theirs, stream=device.native.queue)


def give(peer, array, device_type=CUDA):
    array.location = (device_type, 0)
    return peer.module.from_dlpack(array)


def their_strided_view_is_changed_in_place(device, peer):
    for versioned in True, False:
        with peer.on_new_stream():
            theirs = (peer.arange(COUNT) * 3).reshape(-1, 4)
            ours = take(device, theirs[:, 1::2].T, versioned)
            assert ours.native(READ_WRITE).data == peer.address(theirs) + 8
            device.launch(SLOW_INCREMENT, ours)
            ours.release()
            assert theirs[1].tolist() == [12, 16, 18, 22]


def our_array_is_ready_on_their_streams(device, peer):
    ours = device.zeros(COUNT)
    device.launch(SLOW_INCREMENT, ours)
    assert float(give(peer, ours).sum()) == COUNT
    with peer.on_new_stream():
        device.launch(SLOW_INCREMENT, ours)
        theirs = give(peer, ours)
        ours.release()
        assert float(theirs.sum()) == 2 * COUNT


def their_work_runs_in_order_on_our_stream(device, peer):
    ours = device.zeros(COUNT)
    with peer.on_stream(device.native.queue):
        theirs = give(peer, ours)
        for expected in 4, 16, 52:
            device.launch(SLOW_INCREMENT, ours)
            assert ours.native(READ_WRITE).data == peer.address(theirs)
            theirs *= 3
            device.launch(SLOW_INCREMENT, ours)
            assert ours.doubles(2) == [expected, expected]
    ours.release()


def our_memory_outlasts_their_queued_work(device, peer):
    with peer.on_new_stream():
        ours, busy = device.zeros(COUNT), peer.arange(32 * COUNT)
        device.launch(SLOW_INCREMENT, ours)
        theirs = give(peer, ours)
        ours.release()
        for _ in range(200):
            busy += 1
        total = theirs.sum()
        del theirs
        device.zeros(COUNT).release()
        assert float(total) == COUNT


def unified_memory_is_managed_memory(device, peer):
    if peer.takes_managed:
        ours = device.zeros(COUNT, options="memory=unified")
        device.launch(SLOW_INCREMENT, ours)
        theirs = give(peer, ours, CUDA_MANAGED)
        ours.release()
        assert float(theirs.sum()) == COUNT
        back = take(device, theirs)
        assert back.doubles(2) == [1, 1]
        back.release()


CHECKS = [
    their_strided_view_is_changed_in_place,
    our_array_is_ready_on_their_streams,
    their_work_runs_in_order_on_our_stream,
    our_memory_outlasts_their_queued_work,
    unified_memory_is_managed_memory,
]


def passes(check, device, peer):
    try:
        check(device, peer)
    except Exception:
        traceback.print_exc()
        return False
    return True


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    kinds = {"torch": Torch, "cupy": CuPy}
    peers = [
        kind(importlib.import_module(name)) for name, kind in kinds.items() if importlib.util.find_spec(name)
    ]
    if not peers:
        sys.exit("exchange: it needs PyTorch or CuPy")
    try:
        device = Device(Path(sys.argv[1]).resolve(), "cuda:0")
    except OmnikernError as error:
        sys.exit(f"exchange: {error}")
    failures = 0
    for peer in peers:
        for check in CHECKS:
            passed = passes(check, device, peer)
            failures += not passed
            print(
                "passed" if passed else "FAILED",
                peer.module.__name__,
                peer.module.__version__,
                check.__name__,
            )
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
