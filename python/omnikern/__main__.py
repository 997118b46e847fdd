"""The `omnikern` command, which is a C program inside the package."""

import os
import signal
import sys
from typing import NoReturn

from ._tools import prefix


def main() -> NoReturn:
    # Python ignores these signals, and a program would inherit that.
    for ignored in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(prefix() / "bin" / "omnikern", ["omnikern", *sys.argv[1:]])


if __name__ == "__main__":
    main()
