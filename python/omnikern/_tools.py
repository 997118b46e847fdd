"""Profiles, the disk cache, and the files that come with the package."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import _core


class Profile:
    def summary(self) -> str:
        """A table for each device, with the kernels that took longest first."""
        return _core.profile_summary()


@contextmanager
def profile() -> Iterator[Profile]:
    """Counts the work that any thread gives to any queue inside the `with`. A process has one profile."""
    _core.profile_start()
    try:
        yield Profile()
    finally:
        _core.profile_stop()


def options_help(subject: str) -> str:
    """Describes the options of array, kernel, operator, graph and others, or of a back end."""
    return _core.options_help(subject)


def describe_cache(*, entries: bool = False) -> str:
    """The folder, the size and the limit of the disk cache of compiled code."""
    return _core.cache_describe(entries)


def clear_cache() -> None:
    _core.cache_clear()


def prefix() -> Path:
    """The folder with the installed package's bin, include and lib, for CMAKE_PREFIX_PATH and the like."""
    return Path(_core.__file__).parent
