"""Lines up a model's layers as stages, and runs them in fixed point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import Error
from .._fixed import Floats
from .activations import ActivationStage, MaximumStage
from .features import KNOB, FeatureStage
from .forests import ForestStage
from .graph import Activation, Forest, Outcome
from .model import Model
from .outputs import Head, Result, by_class
from .source import Source
from .stage import Choices, Context, Stage
from .sums import Scores


def _labelled(tree: Forest, outcome: Outcome) -> Forest:
    """The tree whose leaves are the indexes of their classes."""
    classes = by_class(tree.leaves + tree.base, outcome.link).argmax(axis=1)
    is_leaf = tree.low == np.arange(len(tree.low))
    return replace(tree, leaves=(classes * is_leaf)[:, None].astype(float), base=np.zeros(1))


class Stages:
    def __init__(
        self,
        model: Model,
        features: FeatureStage,
        *,
        epsilon: float,
        tail: float | None,
        wants_class: bool,
        tree_inputs: Callable[[], NDArray[Any]],
    ) -> None:
        """The trial rows are the samples in `features.values`, and probes that this adds."""
        if model.is_constant:
            raise Error(
                "the model gives one result for every input, so there is nothing to compute"
            )
        self.features = features
        self.stages: list[Stage] = [features]
        context = Context(
            [np.array(model.atoms)], [], epsilon, tail, model.has_activations, len(features.values)
        )
        layers, final = list(model.layers), model.final_forest
        self.is_labelled = bool(final and wants_class and len(final.roots) == 1)
        if final:
            layers[-1] = _labelled(final, model.outcome) if self.is_labelled else final
        for each in model.layers:
            context.atoms.append(np.arange(len(model.graph.owners))[model.atoms_of(each)])

        names = [f"layer{i + 1}" for i in range(len(layers))]
        votes = model.outcome.link == "shares" and not self.is_labelled
        forests = {
            i: ForestStage("scores", each, context, features, votes=votes)
            if final and i == len(layers) - 1
            else ForestStage(names[i], each, context, features, votes=False)
            for i, each in enumerate(layers)
            if isinstance(each, Forest)
        }
        self.forests = list(forests.values())
        if len(self.forests) == 1 and self.forests[0].reads_features:
            self.forests[0].follow(tree_inputs())
        self._add_probes()

        context.values.append(features.values)
        for i, layer in enumerate(layers):
            stage: Stage
            if isinstance(layer, Forest):
                forests[i].observe(context.values)
                stage = forests[i]
            elif isinstance(layer, Activation):
                stage = ActivationStage(names[i], layer, context)
            else:
                stage = MaximumStage(names[i], layer, context)
            self.stages.append(stage)
            context.values.append(stage.values)
        if not final:
            self.stages.append(Scores(model.outcome.scores, context))
        first = self.stages[1]
        splits = sum(each.split_count for each in self.forests if each.reads_features)
        features.costs = {KNOB: splits / 200 + min(first.costs.values(), default=1) * (not splits)}

    def _add_probes(self) -> None:
        features, samples = self.features, self.features.samples
        readers = [each for each in self.forests if each.reads_features]
        for forest in readers:
            for column, axis in forest.axes().items():
                place = int(forest.places[column])
                features.marks[place] = np.union1d(features.marks.get(place, []), axis.places)
        steps = [each.whole_step() or 0 for each in readers]
        features.whole_step = min(steps, default=0) or None
        is_whole = samples.look_whole & bool(features.whole_step) | samples.is_discrete
        features.values = np.vstack([features.values, samples.probes(is_whole, features.marks)])

    @property
    def scores(self) -> Floats:
        return self.stages[-1].values

    @property
    def costs(self) -> dict[str, float]:
        return {knob: cost for each in self.stages for knob, cost in each.costs.items()}

    def hold(self, head: Head, choices: Choices) -> "Quantised":
        for stage in self.stages:
            choices.held.append(stage.hold(choices))
        return Quantised(choices, head.hold(choices))


@dataclass(frozen=True)
class Quantised:
    choices: Choices
    result: Result

    def run(self, features: Floats) -> Floats:
        first, *rest = self.choices.held
        values = [first.run([features])]
        for held in rest:
            values.append(held.run(values))
        return self.result.run(values[-1])

    def bound(self) -> float:
        errors: list[Floats] = []
        for held in self.choices.held:
            errors.append(held.bound(errors))
        return float(self.result.bound(errors[-1]))

    def source(self) -> Source:
        source = Source()
        for each in self.choices.held:
            each.write(source)
        self.result.write(source)
        return source
