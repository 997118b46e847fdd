"""The part of omnikern's public API that the trials use, through ctypes."""

import ctypes
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np

# Each is in the order of its enumeration.
TYPES = [np.dtype(code) for code in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")]
MEMORY_KINDS = ["device", "unified", "pinned", "host"]
OWNERSHIPS = ["copy", "borrow", "own"]
STATUSES = ["ok", "invalid", "unavailable", "compile", "no memory", "io", "driver"]
END = 2**63 - 1


class Argument(ctypes.Structure):
    _fields_ = (("kind", c_uint32), ("flags", c_uint32), ("payload", c_uint64 * 2))


class Buffer(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("memory", c_int),
        ("ownership", c_int),
        ("strides", c_void_p),
        ("release", c_void_p),
        ("user", c_void_p),
    )


# Besides these C types, a result may be "!", a status, or "h", a handle that the caller owns.
CODES = dict(p=c_void_p, s=c_char_p, i=c_int, l=c_int64, u=c_uint64, z=c_size_t, d=c_double, a=Argument)
RESULT_CODES = CODES | {"!": c_int, "h": c_void_p, "v": None, "L": ctypes.POINTER(c_int64)}
PROTOTYPES = """
    last_error s:  last_status i:  release v:p  open h:s  default_queue p:p  device_property l:ps
    array_new h:piips  array_wrap h:ppiips  array_type i:p  array_rank i:p  array_shape L:p
    array_memory i:p  array_layout s:p  write !:pppz  read !:pppz  device_finish !:p
    slice h:pilll  select h:pil  permute h:pip  reshape h:pip  read_only h:p
    indexed h:plip  indexed_across h:zplip  carve h:plips  carved_count l:piips
    bank_new h:zp  bank_select !:pz
    arg_array a:p  real a:d  integer a:l  unsigned a:u  arg_constant a:a  combine a:ip
    kernel_from_expression h:sss  launch !:ppzp  apply h:ppzp  apply_many !:ppzpzp
    reduce h:pipip  reduce_into !:pipipp  dot h:pppip  dot_into !:pppipp
    cumulative_sum h:ppi  cumulative_sum_into !:ppip
"""


class Refusal(Exception):
    """A call failed."""

    def __init__(self, status, message):
        super().__init__(f"{message} ({status})")
        self.status = status


def array_of(element, items):
    return (element * len(items))(*items)


def counted(numbers):
    """What OMK_SHAPE and OMK_AXES stand for."""
    return len(numbers), array_of(c_int64, numbers)


class Device:
    """An open device. `omk_NAME` is its attribute NAME, which raises a Refusal where the function fails."""

    def __init__(self, library, spec):
        self.library = ctypes.CDLL(library)
        self.owned = []
        self.borrowed = []  # buffers that arrays in `owned` use
        words = PROTOTYPES.split()
        for name, prototype in zip(words[::2], words[1::2], strict=True):
            setattr(self, name, self._bind(name, *prototype.split(":")))
        self.open(spec)
        self.handle = self.owned.pop()
        self.queue = self.default_queue(self.handle)

    def _bind(self, name, result, parameters):
        function = getattr(self.library, f"omk_{name}")
        function.restype = RESULT_CODES[result]
        function.argtypes = [CODES[code] for code in parameters]

        def call(*arguments):
            value = function(*(x.encode() if isinstance(x, str) else x for x in arguments))
            if (result == "!" and value != 0) or (result == "h" and not value):
                raise Refusal(STATUSES[self.last_status()], self.last_error())
            if result == "h":
                self.owned.append(value)
            return value.decode() if result == "s" else value

        return call

    def release_owned(self):
        while self.owned:
            self.release(self.owned.pop())
        self.device_finish(self.handle)
        self.borrowed.clear()

    def close(self):
        self.release(self.handle)

    def upload(self, array, values):
        dense = values.copy(order="C")
        self.write(self.queue, array, dense.ctypes.data, dense.nbytes)

    def download(self, array):
        shape = self.array_shape(array)[: self.array_rank(array)]
        values = np.empty(shape, TYPES[self.array_type(array)])
        self.read(self.queue, array, values.ctypes.data, values.nbytes)
        return values

    def wrap(self, values, ownership):
        strides = array_of(c_int64, [stride // values.itemsize for stride in values.strides])
        buffer = Buffer(
            values.ctypes.data,
            MEMORY_KINDS.index("host"),
            OWNERSHIPS.index(ownership),
            ctypes.addressof(strides),
        )
        self.borrowed.append(values)
        element = TYPES.index(values.dtype)
        return self.array_wrap(self.handle, ctypes.byref(buffer), element, *counted(values.shape), None)

    def number(self, value):
        if isinstance(value, float):
            return self.real(value)
        return self.unsigned(value) if value >= 2**63 else self.integer(value)

    def results_of(self, kernel, arguments, count):
        listed = len(arguments), array_of(Argument, arguments)
        if count == 1:
            return [self.apply(self.queue, kernel, *listed)]
        results = (c_void_p * count)()
        self.apply_many(self.queue, kernel, *listed, count, results)
        self.owned += results
        return list(results)
