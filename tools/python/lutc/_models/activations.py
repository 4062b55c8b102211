"""The layers of a network: activations of weighted sums, and maxima."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .._fixed import Floats, Indexes, nearest, saturate, type_of_bits
from .._types import Number
from .graph import Activation, Maximum
from .source import Source
from .stage import Choices, Context, Held
from .sums import HeldSums, Sums

_MOST_TABLE_BITS, _MOST_BITS = 16, 28
# New rows leave a channel's range by about this share of it, over the root of the samples' count.
_OVERSHOOT = 6
_GRID = np.linspace(0, 1, 1025)[:, None]


@dataclass(frozen=True)
class _Index:
    """The whole number that a sum is rounded to. For each channel, 0 stands for its origin."""

    type: Number
    origin: Floats
    unit: Floats

    @property
    def top(self) -> Floats:
        return self.origin + self.unit * self.type.hi


class ActivationStage:
    def __init__(self, name: str, layer: Activation, context: Context) -> None:
        self._name, self._curve, self._shape = name, layer.curve, layer.inputs.shape
        self._sums = Sums(name, layer.inputs, context)
        self._knob = f"{name} activations"
        self._clamps = context.tail is not None
        self.costs = {self._sums.knob: layer.size / 3, self._knob: float(layer.size)}

        # The units of a channel share a scale, and a table if they need one.
        ones = (1,) * len(self._shape)
        if not self._curve.line:
            self._channel_shape = np.shape(self._curve.function(np.zeros(ones)))
        else:
            self._channel_shape = (*self._shape[:2], *ones[2:])
        channels = np.arange(math.prod(self._channel_shape)).reshape(self._channel_shape)
        self._channels: Indexes = np.broadcast_to(channels, self._shape).ravel()

        sums = self._sums.values
        self.values = self._curve.function(sums.reshape(-1, *self._shape[1:])).reshape(sums.shape)
        self._lo, self._hi = self._usual_range(sums, context)

    def _at(self, points: Floats) -> Floats:
        """The curve, for rows that have a point for each channel."""
        with np.errstate(all="ignore"):
            values = self._curve.function(points.reshape(-1, *self._channel_shape[1:]))
        return np.nan_to_num(values.reshape(points.shape).astype(float), posinf=1e30, neginf=-1e30)

    def _by_channel(self, values: Floats) -> Floats:
        """A column for each channel."""
        count = self._channels.max() + 1
        by_unit = np.atleast_2d(values).T[np.argsort(self._channels, kind="stable")]
        return np.asarray(by_unit.reshape(count, -1).T)

    def _usual_range(self, sums: Floats, context: Context) -> tuple[Floats, Floats]:
        values, tail = self._by_channel(sums), context.tail or 0
        lo, hi = np.quantile(values, [tail, 1 - tail], axis=0)
        room = (hi - lo) * min(1, _OVERSHOOT / math.sqrt(context.sample_count))
        lo, hi = np.clip([lo - room, hi + room], self._curve.lo, self._curve.hi)
        if not self._curve.line and not self._curve.step:
            lo, hi = self._without_flat_ends(lo, hi)
        # A unit that the samples hardly wake would need far larger weights than the others.
        spans = hi - lo
        least = np.median(spans[spans > 0]) / 2 if spans.any() else 1
        hi = np.minimum(np.maximum(hi, lo + least), self._curve.hi)
        return np.maximum(np.minimum(lo, hi - least), self._curve.lo), hi

    def _without_flat_ends(self, lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
        values = self._at(lo + _GRID * (hi - lo))
        noticeable = np.ptp(values, axis=0) * 2.0**-13
        first, last = (
            np.maximum((np.abs(each - each[0]) > noticeable).argmax(axis=0) - 1, 0) * _GRID[1]
            for each in (values, values[::-1])
        )
        return lo + first * (hi - lo), hi - last * (hi - lo)

    def _index(self, choices: Choices) -> _Index:
        curve = self._curve
        most = _MOST_BITS if curve.line else _MOST_TABLE_BITS
        bits = min(choices.widths[self._knob], most)
        origin, unit = self._lo, (self._hi - self._lo) / (2**bits - 1)
        if not self._clamps:
            # More bits of the same size reach all that the sums can, as far as there is room.
            ones = np.ones(self._sums.size)
            trial = self._sums.hold(replace(choices, decisions={}), 0 * ones, ones)
            lows, highs = (self._by_channel(end) for end in trial.ends())
            lo = np.clip(lows.min(axis=0), curve.lo, self._lo)
            hi = np.clip(highs.max(axis=0), self._hi, curve.hi)
            if not curve.line and not curve.step:
                flat_lo, flat_hi = self._without_flat_ends(lo, hi)
                lo = np.minimum(flat_lo, self._lo)
                hi = np.maximum(flat_hi, self._hi)
            needed = math.ceil(math.log2(((hi - lo) / unit).max() + 1) - 1e-9)
            bits = choices.decide(f"{self._name} bits", min(needed, most))
            spare = unit * (2**bits - 1) - (self._hi - self._lo)
            origin = np.maximum(lo, np.minimum(self._lo - spare / 2, hi - unit * (2**bits - 1)))
            # A straight line must stop where the curve does.
            unit = np.minimum(unit, (curve.hi - origin) / (2**bits - 1))
        if curve.step:
            unit = curve.step * np.maximum(np.ceil(unit / curve.step - 1e-6), 1)
            origin = curve.lo + nearest(origin - curve.lo, curve.step)
            reach = curve.hi - curve.lo
            if choices.widths[self._knob] >= math.log2(reach / curve.step + 1) - 1e-6:
                bits = math.ceil(math.log2(reach / curve.step + 1) - 1e-6)
                levels = Number(0, round(reach / curve.step))
                return _Index(
                    levels, np.full_like(origin, curve.lo), np.full_like(unit, curve.step)
                )
        return _Index(Number(0, 2**bits - 1), origin, unit)

    def hold(self, choices: Choices) -> Held:
        index, each = self._index(choices), self._channels
        sums = self._sums.hold(choices, index.origin[each], index.unit[each])
        ones = np.ones(len(each))
        if not self._curve.line:
            return self._hold_table(choices, index, sums)
        slope, intercept = self._curve.line

        def bound(errors: list[Floats]) -> Floats:
            lo, hi = np.clip(self._reach(index, sums), self._curve.lo, self._curve.hi)
            excess = np.maximum(index.origin[each] - lo, hi - index.top[each])
            overshoot = np.maximum(index.top - self._curve.hi, 0)[each]
            own = np.maximum(excess, index.unit[each] / 2) + overshoot + self._curve.step
            return np.asarray(abs(slope) * (sums.bound(errors, index.unit[each]) + own))

        return Held(
            self._name,
            ones,
            0 * ones,
            ones * index.type.hi,
            slope * index.unit[each],
            slope * index.origin[each] + intercept,
            lambda values: saturate(sums.run(values), index.type),
            bound,
            lambda source: self._write(source, sums, f"saturate<{index.type}>({{}})"),
        )

    def _reach(self, index: _Index, sums: HeldSums) -> Floats:
        return np.asarray(index.origin[self._channels] + index.unit[self._channels] * sums.ends())

    def _hold_table(self, choices: Choices, index: _Index, sums: HeldSums) -> Held:
        each = self._channels
        points = index.origin + index.unit * np.arange(index.type.hi + 1)[:, None]
        exact = self._at(points)
        usual = np.ptp(self._at(self._lo + _GRID * (self._hi - self._lo)), axis=0)
        scale = np.where(usual > 0, usual, 1) / (2 ** min(choices.widths[self._knob], 24) - 1)
        least = exact.min(axis=0)
        table = np.minimum(nearest((exact - least) / scale, 1), 2.0**40)
        type = None
        if choices.has_public_weights:
            bits = choices.decide(f"{self._name} table bits", Number(0, int(table.max())).bits)
            type = type_of_bits(bits, 0, False)
            table = saturate(table, type)

        def run(values: list[Floats]) -> Floats:
            return np.asarray(table[saturate(sums.run(values), index.type).astype(int), each])

        def bound(errors: list[Floats]) -> Floats:
            """By sampling the curve around each entry, and beyond the ends of the table."""
            shift = self._by_channel(sums.bound(errors, index.unit[each])).max(axis=0)
            lows, highs = (self._by_channel(end) for end in self._reach(index, sums))
            lo, hi = lows.min(axis=0) - shift, highs.max(axis=0) + shift
            entries, shift = table * scale + least, shift + index.unit / 2
            misses = [self._at(points + part * shift) - entries for part in np.linspace(-1, 1, 9)]
            for end, far in ((0, np.minimum(lo, points[0])), (-1, np.maximum(hi, points[-1]))):
                misses.append(self._at(points[end] + _GRID * (far - points[end])) - entries[end])
            return np.asarray(np.abs(np.vstack(misses)).max(axis=0)[each])

        def write(source: Source) -> None:
            if table.shape[1] == 1:
                name = source.data(f"{self._name}_table", table[:, 0], type)
            else:
                name = source.data(f"{self._name}_tables", table.T, type)
                name += f"[{source.data(f'{self._name}_channels', each)}[n]]"
            self._write(source, sums, f"{name}[saturate<{index.type}>({{}})]")

        ones = np.ones(len(each))
        top = ones * type.hi if type else table.max(axis=0)[each]
        return Held(self._name, ones, 0 * ones, top, scale[each], least[each], run, bound, write)

    def _write(self, source: Source, sums: HeldSums, form: str) -> None:
        shape = " x ".join(map(str, self._shape[1:]))
        after = f", and then {', '.join(self._curve.names)}" if self._curve.names else ""
        source.body.append(f"// {shape} weighted sums{after}.")
        sums.write(source, form)


class MaximumStage:
    def __init__(self, name: str, layer: Maximum, context: Context) -> None:
        self._name = name
        self._source, places = context.places(layer.inputs)
        self._windows = places[layer.windows]
        self.costs: dict[str, float] = {}
        self.values = self._largest(context.values)

    def _largest(self, values: list[Floats]) -> Floats:
        return np.asarray(values[self._source][..., self._windows].max(axis=-1))

    def hold(self, choices: Choices) -> Held:
        held, first = choices.held[self._source], self._windows[:, 0]

        def write(source: Source) -> None:
            windows = source.data(f"{self._name}_windows", self._windows)
            largest = f"max([for i in window {{ {held.name}[i] }}])"
            source.body.append(f"let {self._name} = [for window in {windows} {{ {largest} }}];")

        facts = (each[first] for each in (held.steps, held.lo, held.hi, held.scale, held.offset))
        steps, lo, hi, scale, offset = facts
        return Held(self._name, steps, lo, hi, scale, offset, self._largest, self._largest, write)
