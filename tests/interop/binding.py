"""Just enough of omnikern, through ctypes, to exchange arrays by Python's DLPack protocol."""

import ctypes
from ctypes import byref, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p, py_object

READ, WRITE, READ_WRITE = 1, 2, 3
FLOAT64 = 10
VERSIONED, LEGACY = b"dltensor_versioned", b"dltensor"
# A capsule keeps the address of its name.
USED = {VERSIONED: b"used_dltensor_versioned", LEGACY: b"used_dltensor"}


class Argument(ctypes.Structure):
    _fields_ = (("private", ctypes.c_uint64 * 3),)


class NativeQueue(ctypes.Structure):
    _fields_ = (("queue", c_void_p), ("context", c_void_p))


class NativeArray(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("offset", c_size_t), ("strides", c_int64 * 12))


PROTOTYPES = {
    "last_error": (c_char_p,),
    "release": (None, c_void_p),
    "open": (c_void_p, c_char_p),
    "default_queue": (c_void_p, c_void_p),
    "finish": (c_int, c_void_p),
    "array_new": (c_void_p, c_void_p, c_int, c_int, c_void_p, c_char_p),
    "array_is_read_only": (c_bool, c_void_p),
    "slice": (c_void_p, c_void_p, c_int, c_int64, c_int64, c_int64),
    "kernel_from_source": (c_void_p, c_char_p, c_char_p, c_char_p),
    "arg_array": (Argument, c_void_p),
    "launch": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "map": (c_void_p, c_void_p, c_void_p, c_int),
    "unmap": (c_int, c_void_p, c_void_p),
    "queue_native": (c_int, c_void_p, c_void_p),
    "array_native": (c_int, c_void_p, c_void_p, c_int, c_void_p),
    "to_dlpack": (c_void_p, c_void_p, c_void_p, c_void_p),
    "to_dlpack_legacy": (c_void_p, c_void_p, c_void_p, c_void_p),
    "from_dlpack": (c_void_p, c_void_p, c_void_p),
    "from_dlpack_legacy": (c_void_p, c_void_p, c_void_p),
}


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


capsule_new = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_name = python_function("PyCapsule_GetName", c_char_p, py_object)
capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
capsule_rename = python_function("PyCapsule_SetName", c_int, py_object, c_char_p)


class OmnikernError(Exception):
    pass


class Device:
    def __init__(self, library_path, spec):
        self.library = ctypes.CDLL(str(library_path))
        for name, (result, *parameters) in PROTOTYPES.items():
            function = getattr(self.library, f"omk_{name}")
            function.restype, function.argtypes = result, parameters
        self.handle = self.call("open", spec.encode())
        self.queue = self.call("default_queue", self.handle)
        self.native = NativeQueue()
        self.call("queue_native", self.queue, byref(self.native))

    def call(self, name, *arguments):
        function = getattr(self.library, f"omk_{name}")
        result = function(*arguments)
        if (function.restype is c_int and result != 0) or (function.restype is c_void_p and not result):
            raise OmnikernError(self.library.omk_last_error().decode())
        return result

    def zeros(self, *shape, options=""):
        extents = (c_int64 * len(shape))(*shape)
        return Array(
            self, self.call("array_new", self.handle, FLOAT64, len(shape), extents, options.encode())
        )

    def from_dlpack(self, producer, **request):
        capsule = producer.__dlpack__(**request)
        name = capsule_name(capsule)
        function = "from_dlpack" if name == VERSIONED else "from_dlpack_legacy"
        array = Array(self, self.call(function, self.handle, capsule_pointer(capsule, name)))
        capsule_rename(capsule, USED[name])
        return array

    def launch(self, source, *arrays):
        kernel = self.call("kernel_from_source", source.encode(), b"f", None)
        arguments = (Argument * len(arrays))(*(self.call("arg_array", array.handle) for array in arrays))
        try:
            self.call("launch", self.queue, kernel, len(arrays), arguments)
        finally:
            self.call("release", kernel)


class Array:
    # What __dlpack_device__ says, which consumers ask before they choose a stream.
    location = (1, 0)

    def __init__(self, device, handle):
        self.device, self.handle = device, handle

    def release(self):
        self.device.call("release", self.handle)
        self.handle = None

    def slice(self, axis, start, stop, step):
        return Array(self.device, self.device.call("slice", self.handle, axis, start, stop, step))

    def native(self, access):
        native = NativeArray()
        self.device.call("array_native", self.device.queue, self.handle, access, byref(native))
        return native

    def doubles(self, count):
        """The first elements, through a mapping."""
        address = self.device.call("map", self.device.queue, self.handle, READ)
        values = list((ctypes.c_double * count).from_address(address))
        self.device.call("unmap", self.device.queue, self.handle)
        return values

    def __dlpack_device__(self):
        return self.location

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        """The capsule has no destructor, so it must be consumed."""
        versioned = max_version is not None and max_version[0] >= 1
        function = "to_dlpack" if versioned else "to_dlpack_legacy"
        tensor = self.device.call(function, self.device.queue, self.handle, stream)
        return capsule_new(tensor, VERSIONED if versioned else LEGACY, None)
