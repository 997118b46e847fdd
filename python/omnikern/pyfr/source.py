"""Turns the body of one of PyFR's pointwise kernels into a C function of one point."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
from pyfr.backends.base.generator import Arg

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
REAL_LITERAL = re.compile(r"(?<![\w.])(?:(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)(?![\w.])")
CONTROL = re.compile(r"\b(?:if|for|while|do|switch|goto|return)\b|#")
LOOP = re.compile(r"\bfor\s*\(")
TARGET = re.compile(r"[\s{}]*(\w+)((?:\[\d+\])*)\s*=(?!=)")


def subscripts_of(argument: Arg) -> Iterator[str]:
    for indices in product(*map(range, argument.cdims)):
        yield "".join(f"[{index}]" for index in indices)


def is_overwritten(argument: Arg, body: str) -> bool:
    """Whether the body is sure to assign all of an argument before it reads any.

    The declared intent does not tell: an `out` may be left alone, and an `inout` may never be read. Only the
    statements before the first branch or loop count.
    """
    unwritten = set(subscripts_of(argument))
    mention = re.compile(rf"\b{argument.name}\b")
    for statement in CONTROL.split(body, maxsplit=1)[0].split(";")[:-1]:
        written, at = set(), 0
        while target := TARGET.match(statement, at):
            if target[1] == argument.name:
                written.add(target[2])
            at = target.end()
        if mention.search(statement, at):
            return False
        unwritten -= written
        if not unwritten:
            return True
    return False


class Generator:
    """What PyFR's templates make of a kernel. The arguments that its body does not mention are left out."""

    def __init__(
        self, name: str, ndim: int, specs: Mapping[str, str], body: str, fpdtype: type, ixdtype: type
    ) -> None:
        self.name, self.ndim = name, ndim
        # ISO C has no empty initialiser before C23.
        self.body = re.sub(r"=\s*\{\s*\}", "= {0}", COMMENT.sub(" ", body))
        if fpdtype == np.float32:
            self.body = REAL_LITERAL.sub(r"\g<0>f", self.body)
        self.declared = [Arg(key, spec, self.body) for key, spec in sorted(specs.items())]
        self.used = [a for a in self.declared if re.search(rf"\b{a.name}\b", self.body)]

    def argspec(self) -> tuple[int, "Generator", list[Any]]:
        """PyFR hands the second item back to the provider, where it would have a list of names."""
        return self.ndim, self, []

    def is_pointer(self, argument: Arg) -> bool:
        return bool(argument.intent != "in" and not argument.cdims and not argument.isscalar)

    def declare(self, argument: Arg) -> str:
        star = "*" if self.is_pointer(argument) else ""
        if argument.isbroadcast:
            mark = "OMK_WHOLE const "
        elif argument.intent == "in":
            mark = "const "
        else:
            mark = "OMK_OUT " if is_overwritten(argument, self.body) else ""
        return f"{mark}{argument.dtype} {star}{argument.name}{argument.cdimstr}"

    def takes_whole_elements(self) -> bool:
        """As the entropy filter does. With its loops over their points unrolled, it compiles for minutes."""
        return self.ndim == 1 and not any(argument.isview for argument in self.used)

    def render(self) -> str:
        body = self.body
        for argument in filter(self.is_pointer, self.used):
            body = re.sub(rf"\b{argument.name}\b", r"(*\g<0>)", body)
        if self.takes_whole_elements():
            body = LOOP.sub(r'_Pragma("GCC unroll 1") \g<0>', body)
        parameters = ",\n    ".join(map(self.declare, self.used))
        return f"void {self.name}(\n    {parameters})\n{{\n{body}\n}}\n"
