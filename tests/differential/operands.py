"""Random nests of views, each with a NumPy twin that says which element of its storage is where."""

import math
from ctypes import c_void_p
from dataclasses import dataclass, replace

import numpy as np
from binding import END, TYPES, Refusal, array_of, counted

LAYOUTS = {"dense": 5, "tiled": 3, "planar": 2, "auto": 1}
# A view's parent is not made much larger than this.
PARENT_LIMIT = 200_000


@dataclass
class Operand:
    array: int
    places: np.ndarray  # for each of its elements, an index into `contents`
    roots: list  # the arrays whose elements, one after another, are the storage
    contents: np.ndarray  # what they held at first
    text: str

    @property
    def values(self):
        return np.asarray(self.contents[self.places])

    def view(self, array, places, text):
        return replace(self, array=array, places=np.asarray(places), text=self.text + text)


class OperandMaker:
    """Makes an operand of a given shape backwards: it picks the last view, then makes a parent for that."""

    def __init__(self, device, draws, dtype, is_written=False, may_repeat=None, **value_options):
        self.device, self.draws, self.dtype, self.value_options = device, draws, dtype, value_options
        self.is_written = is_written
        self.may_repeat = not is_written if may_repeat is None else may_repeat
        self.selections = []

    def make(self, shape):
        operand = self.nest(shape, self.draws.weighted({0: 8, 1: 5, 2: 4, 3: 2, 5: 1}))
        # Only now, since the views of a bank must follow it.
        for bank, member in self.selections:
            self.device.bank_select(bank, member)
        return operand

    def nest(self, shape, depth):
        if depth == 0 or math.prod(extent or 1 for extent in shape) > PARENT_LIMIT:
            return self.draws.weighted({self.new: 12, self.wrapped: 2, self.bank: 2, self.carved: 1})(shape)
        views = {self.selected: 2, self.reshaped: 2, self.read_only: 0 if self.is_written else 0.5}
        if shape:
            views |= {self.sliced: 6, self.permuted: 3, self.indexed: 3, self.indexed_across: 0.5}
        return self.draws.weighted(views)(shape, depth - 1)

    def values(self, shape):
        return self.draws.values(self.dtype, shape, **self.value_options)

    def root(self, array, values, text):
        places = np.arange(values.size).reshape(values.shape)
        return Operand(array, places, [array], values.flatten(), f"{self.dtype}{list(values.shape)}({text})")

    def filled(self, array, shape, text):
        values = self.values(shape)
        self.device.upload(array, values)
        return self.root(array, values, text)

    def allocate(self, shape, options):
        return self.device.array_new(self.device.handle, TYPES.index(self.dtype), *counted(shape), options)

    def new_options(self):
        memory = self.draws.weighted({"device": 4, "unified": 1, "pinned": 1})
        return f"layout={self.draws.weighted(LAYOUTS)},memory={memory}"

    def new(self, shape, options=None):
        options = options or self.new_options()
        return self.filled(self.allocate(shape, options), shape, options)

    def wrapped(self, shape):
        ownership, order = self.draws.choice(["copy", "borrow"]), self.draws.choice("CF")
        values = self.values(shape).copy(order)
        if shape and self.draws.chance(0.3):
            values = np.flip(values, self.draws.axis(len(shape)))
        return self.root(
            self.device.wrap(values, ownership), values, f"{ownership}, strides {values.strides}"
        )

    def bank(self, shape):
        options = self.new_options()
        members = [self.new(shape, options) for _ in range(self.draws.randint(1, 3))]
        bank = self.device.bank_new(len(members), array_of(c_void_p, [member.array for member in members]))
        chosen = self.draws.randrange(len(members))
        self.selections.append((bank, chosen))
        return joined(members)[chosen].view(bank, joined(members)[chosen].places, f".bank({chosen})")

    def carve(self, shapes):
        """Arrays that lie side by side in one block."""
        device, layout = self.device, f"layout={self.draws.weighted(LAYOUTS)}"
        sizes = [
            device.carved_count(device.handle, TYPES.index(self.dtype), *counted(x), layout) for x in shapes
        ]
        block = self.allocate((sum(sizes),), None)
        arrays = [device.carve(block, sum(sizes[:i]), *counted(x), layout) for i, x in enumerate(shapes)]
        return joined(
            [self.filled(x, shape, f"carved, {layout}") for x, shape in zip(arrays, shapes, strict=True)]
        )

    def carved(self, shape):
        return self.carve([(self.draws.randint(1, 40),), shape, (3,)])[1]

    def sliced(self, shape, depth):
        draws = self.draws
        axis, step = draws.randrange(len(shape)), draws.weighted({1: 6, -1: 3, 2: 2, -2: 1, 3: 1, -5: 0.5})
        span = max(0, (shape[axis] - 1) * abs(step) + 1)
        before, after = draws.choice([0, 0, 1, 2, 5, 16]), draws.choice([0, 0, 1, 3])
        extent = before + span + after
        start, stop = (before, before + span) if step > 0 else (before + span - 1, before - 1)
        if span == 0:
            start = stop = before
        elif not 0 <= stop < extent:
            stop = None
        start, stop = (
            x - extent if x is not None and x < extent and draws.chance(0.3) else x for x in (start, stop)
        )
        if span == 0:
            stop = start
        parent = self.nest((*shape[:axis], extent, *shape[axis + 1 :]), depth)
        arguments = draws.axis(len(shape), axis), start, END if stop is None else stop, step
        places = parent.places[(slice(None),) * axis + (slice(start, stop, step),)]
        text = f".slice({arguments[0]}, {start}, {stop}, {step})"
        return parent.view(self.device.slice(parent.array, *arguments), places, text)

    def selected(self, shape, depth):
        axis, extent = self.draws.randint(0, len(shape)), self.draws.choice([1, 2, 3, 5, 18])
        parent = self.nest((*shape[:axis], extent, *shape[axis:]), depth)
        axis, index = self.draws.axis(len(shape) + 1, axis), self.draws.randrange(-extent, extent)
        array = self.device.select(parent.array, axis, index)
        return parent.view(array, parent.places.take(index, axis), f".select({axis}, {index})")

    def permuted(self, shape, depth):
        axes = self.draws.sample(range(len(shape)), len(shape))
        parent = self.nest(tuple(shape[axes.index(axis)] for axis in range(len(shape))), depth)
        array = self.device.permute(parent.array, *counted(axes))
        return parent.view(array, parent.places.transpose(axes), f".permute({axes})")

    def reshaped(self, shape, depth):
        axis = self.draws.randint(0, len(shape))
        count = math.prod(shape[axis : axis + 2])
        factor = self.draws.choice([factor for factor in (1, 2, 3, 4, 16) if count % factor == 0])
        middle = (count,) if self.draws.chance(0.5) else (count // factor, factor)
        parent = self.nest((*shape[:axis], *middle, *shape[axis + 2 :]), depth)
        asked = list(shape)
        if shape and 0 not in shape and self.draws.chance(0.3):
            asked[self.draws.randrange(len(shape))] = -1
        try:
            array = self.device.reshape(parent.array, *counted(asked))
        except Refusal as refusal:
            if refusal.status != "invalid" or self.device.array_layout(parent.array) == "dense":
                raise
            return self.nest(shape, depth)
        return parent.view(array, parent.places.reshape(asked), f".reshape({asked})")

    def read_only(self, shape, depth):
        parent = self.nest(shape, depth)
        return parent.view(self.device.read_only(parent.array), parent.places, ".read_only()")

    def entries(self, count):
        """Gives how many a parent must have, and `count` of them, in runs or not."""
        draws = self.draws
        run = draws.choice([1, 1, 3, 8, 16, 50])
        runs = -(-count // run)
        if self.may_repeat and draws.chance(0.5):
            total = run + draws.randint(0, draws.choice([3, count]))
            starts = draws.arrays.integers(0, total - run, runs, endpoint=True)
        else:
            spare, offset = draws.randint(1, 4), draws.randint(0, 3)
            total = (runs + spare) * run + offset
            starts = draws.arrays.permutation(runs + spare)[:runs] * run + offset
        return total, np.add.outer(starts, np.arange(run)).ravel()[:count]

    def indexed(self, shape, depth):
        total, entries = self.entries(shape[0])
        width = self.draws.choice([2, 3, 8])
        leading = (total,) if self.draws.chance(0.7) else (-(-total // width), width)
        parent = self.nest((*leading, *shape[1:]), depth)
        indices = np.unravel_index(entries, leading)
        table = np.stack(indices, axis=1).astype(np.int64)
        array = self.device.indexed(parent.array, shape[0], len(leading), table.ctypes.data)
        return parent.view(array, parent.places[indices], f".indexed({brief(table)})")

    def indexed_across(self, shape, _):
        total, entries = self.entries(shape[0])
        cut = self.draws.randint(0, total)
        parents = self.carve([(cut, *shape[1:]), (total - cut, *shape[1:])])
        table = np.stack([entries >= cut, np.where(entries >= cut, entries - cut, entries)], axis=1)
        handles = array_of(c_void_p, [parent.array for parent in parents])
        array = self.device.indexed_across(2, handles, shape[0], 1, table.ctypes.data)
        places = np.concatenate([parent.places for parent in parents])[entries]
        return parents[0].view(array, places, f".indexed_across({parents[1].text}, {brief(table)})")


def brief(table):
    return f"{len(table)} entries: {table[:4].tolist()}"


def joined(operands):
    """The same roots as parts of one storage, so that a write to the wrong one is seen."""
    roots, contents = [x.array for x in operands], np.concatenate([x.contents for x in operands])
    starts = np.cumsum([0] + [x.contents.size for x in operands])
    return [
        Operand(x.array, np.asarray(x.places + start), roots, contents, x.text)
        for x, start in zip(operands, starts[:-1], strict=True)
    ]
