"""The library's failures as exceptions."""

from typing import NoReturn


class Error(Exception):
    """A failure in the C library, with its message."""


class InvalidError(Error, ValueError):
    """The caller's mistake. Nothing was changed."""


class UnavailableError(Error, RuntimeError):
    """There is no such device, library, compiler or feature here."""


class CompileError(Error):
    """A kernel's source could not be read or compiled."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has no memory left."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DriverError(Error, RuntimeError):
    """A driver failed, or the `check` device found a fault."""


class KernelError(Error, RuntimeError):
    """A QFunction returned a code other than 0."""


# In the order of omk_status, after OMK_OK.
CLASSES = (
    InvalidError,
    UnavailableError,
    CompileError,
    OutOfMemoryError,
    FileError,
    DriverError,
    KernelError,
)


def fail(status: int, message: bytes) -> NoReturn:
    """The extension calls this."""
    kind = CLASSES[status - 1] if 0 < status <= len(CLASSES) else Error
    raise kind(message.decode(errors="replace"))
