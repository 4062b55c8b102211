"""The numbers that a program takes: their names and their types.

A client sees these, so they come from the samples, and from one width for all. They say nothing of
which features the model reads.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .._columns import Column, Layout
from .._errors import Error
from .._fixed import Floats, ends_of, nearest, step_for, step_of, type_holding
from .._preprocessor import Feature
from .._types import Array, Number
from .cuts import FARTHEST
from .samples import Samples
from .source import Source, listing
from .stage import Choices, Held

KNOB = "inputs"
_MOST_BITS = 64
_TAKEN = re.compile(
    r"as|break|const|continue|else|false|fn|for|if|in|let|match|mut|pub|return|true"
    r"|features|scores(_\w+)?|(layer|trees)\d+(_\w+)?|trees|SCORES_\w+"
    r"|LAYER\d+_\w+"
)


def identifier(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
    return name if name[:1].isalpha() and not _TAKEN.fullmatch(name) else f"x_{name}"


def _key(name: str) -> str:
    """Data files match names whatever their letter case and underscores."""
    return name.lower().replace("_", "")


def named_features(
    columns: list[Column], may_miss: Sequence[bool], layout: Layout
) -> list[Feature]:
    """Their types are yet to be chosen."""
    stems = [identifier(name) for name in layout.names or ()]
    if not stems or len(set(map(_key, stems))) < len(stems):
        stems = [f"x{i}" for i in range(np.prod(layout.shape))]
    taken: set[str] = set()

    def fresh(text: str) -> str:
        name = stem = identifier(text)
        for count in range(2, len(taken) + 3):
            if _key(name) not in taken:
                break
            name = f"{stem}_{count}"
        taken.add(_key(name))
        return name

    names = [fresh(f"{stems[each.source]} {each.label}") for each in columns]
    return [
        Feature(name, column, Number(0, 1), fresh(f"{name} missing") if has_flag else None)
        for name, column, has_flag in zip(names, columns, may_miss, strict=True)
    ]


@dataclass
class FeatureStage:
    features: list[Feature]
    array: str | None
    samples: Samples
    values: Floats
    costs: dict[str, float] = field(default_factory=dict)
    # The places of trees' thresholds, which a type must reach so that clipping changes no branch.
    marks: dict[int, Floats] = field(default_factory=dict)
    # The step of the features that look whole, if trees bear that out.
    whole_step: float | None = None
    # They replace the choice by width.
    given_types: list[Number] | None = None

    def types(self, bits: int) -> list[Number]:
        if self.given_types:
            return self.given_types
        samples = self.samples
        if self.array:
            lo, hi = float(samples.rows.min()), float(samples.rows.max())
            room = (hi - lo) / 8 or 1
            step = 1 if samples.is_discrete.all() else min(step_for(8 * room, bits), 1)
            reach = max(lo - room, 0) if lo >= 0 else lo - room, hi + room
            return [type_holding(*self.features[0].column.ends or reach, step)] * len(self.features)
        types = []
        for i, spread in enumerate(samples.spreads):
            step = 1 if samples.is_discrete[i] else min(step_for(spread, bits), 1)
            if self.whole_step and samples.look_whole[i] and not samples.is_discrete[i]:
                step = self.whole_step
            lo, hi = (ends := self.features[i].column.ends) or samples.reach(i)
            if i in self.marks and not ends:
                first, last = self.marks[i][[0, -1]]
                lo = first - FARTHEST * step if first < lo else lo
                hi = last + FARTHEST * step if last >= hi else hi
            types.append(type_holding(lo, hi, step))
        return types

    def tight_types(self, bits: int) -> list[Number]:
        """With about so many bits across the samples' range, and no room to spare."""
        ends = np.array([self.samples.ends(i) for i in range(len(self.features))])
        spans = self.samples.spans
        if self.array:
            ends[:], spans = (ends.min(), ends.max()), np.full_like(spans, np.ptp(ends) or 1)
        return [
            type_holding(lo, hi, 1 if is_discrete else min(step_for(span, bits), 1))
            for (lo, hi), span, is_discrete in zip(
                ends, spans, self.samples.is_discrete, strict=True
            )
        ]

    def typed(self, bits: int) -> list[Feature]:
        are_whole = self.samples.look_whole & bool(self.whole_step and not self.given_types)
        features = [
            replace(each, type=type, is_whole=each.is_whole or bool(is_whole))
            for each, type, is_whole in zip(self.features, self.types(bits), are_whole, strict=True)
        ]
        for each in features:
            if each.type.bits > _MOST_BITS and not self.given_types:
                lo, hi = ends_of(each.type)
                raise Error(
                    f"to agree with the model, the feature '{each.name}' needs steps of "
                    f"{step_of(each.type):.3g} from {lo:.3g} to {hi:.3g}, which is more than "
                    f"{_MOST_BITS} bits; clip its outliers or take its logarithm and fit again, or "
                    "set 'input_bits' to accept other predictions"
                )
        return features

    def hold(self, choices: Choices) -> Held:
        types = self.types(choices.widths[KNOB])
        steps = np.array([step_of(each) for each in types])
        lo, hi = np.array([ends_of(each) for each in types]).T

        def write(source: Source) -> None:
            if self.array:
                source.parameters.append(f"{self.array}: {Array(types[0], len(types))}")
                return
            for each, type in zip(self.features, types, strict=True):
                source.parameters.append(f"{each.name}: {type}")
                source.parameters += [f"{each.flag}: bool"] if each.flag else []
            source.body += listing("let features = [", [each.name for each in self.features], "];")
            if flags := [each.flag for each in self.features if each.flag]:
                source.body += listing("let _ = [", flags, "];")

        return Held(
            self.array or "features",
            steps,
            lo,
            hi,
            np.ones_like(steps),
            np.zeros_like(steps),
            lambda values: np.clip(nearest(values[0], steps), lo, hi),
            lambda _: np.where(self.samples.is_discrete, 0, steps / 2),
            write,
        )
