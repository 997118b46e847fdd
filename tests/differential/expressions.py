"""Random expressions, which are evaluated as they grow."""

import ast
from dataclasses import dataclass, field

import numpy as np
import operations
from bounds import Bounds

FAMILIES = [
    (operations.ARITHMETIC, 9),
    (operations.BITS, 3),
    (operations.COMPARISONS, 2),
    (operations.CHOICES, 3),
    (operations.CASTS, 2),
    (operations.EXACT_FUNCTIONS, 3),
    (operations.INEXACT_FUNCTIONS, 3),
    (operations.SYNONYMS, 1.5),
]
CONSTANTS = {"pi": np.pi, "e": np.e, "inf": np.inf, "nan": np.nan, "True": True, "False": False}


@dataclass
class Expression:
    text: str
    bounds: Bounds
    names: set  # the parameters that it uses
    operands: list = field(default_factory=list)

    def parts(self):
        """Itself and all below it that have operands, innermost first."""
        return [part for operand in self.operands for part in operand.parts()] + [self] * bool(self.operands)

    def over(self, shape):
        return self.bounds.map(lambda part: np.broadcast_to(part, shape))


class ExpressionMaker:
    def __init__(self, draws, parameters):
        self.draws = draws
        self.parameters = [Expression(name, Bounds.exactly(x), {name}) for name, x in parameters.items()]
        self.refused = []  # the texts for which NumPy raised

    def leaf(self):
        if self.draws.chance(0.8):
            return self.draws.choice(self.parameters)
        number = self.draws.weak_number()
        text, number = (
            self.draws.choice(list(CONSTANTS.items())) if self.draws.chance(0.1) else (repr(number), number)
        )
        return Expression(text, Bounds.exactly(number), set())

    def make(self, depth):
        while depth > 0:
            operation = self.draws.choice(self.draws.choices(*zip(*FAMILIES, strict=True))[0])
            depths = [depth - 1] + [self.draws.randrange(depth) // 2 for _ in range(1, operation.arity)]
            operands = [self.make(each) for each in self.draws.sample(depths, len(depths))]
            if all(x.bounds.is_weak for x in operands) and self.draws.chance(0.7):
                continue
            # Python takes out the parentheses that its precedence makes needless.
            text = ast.unparse(ast.parse(operation.template.format(*(x.text for x in operands))))
            try:
                bounds = operations.evaluate(operation, [x.bounds for x in operands])
                return Expression(text, bounds, set().union(*(x.names for x in operands)), operands)
            except operations.NumpyError:
                self.refused.append(text)
            except operations.Undefined:
                pass
        return self.leaf()

    def output(self, depth=None):
        while True:
            expression = self.make(depth or self.draws.weighted({1: 3, 2: 3, 3: 3, 4: 2, 7: 1}))
            if not expression.bounds.is_weak:
                return expression
