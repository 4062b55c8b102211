"""The part of a graph that its outcome depends on."""

from dataclasses import dataclass, replace

import numpy as np

from .._columns import Column, Layout
from .._errors import Error
from .._preprocessor import Preprocessor
from .graph import Activation, Affine, Forest, Graph, Layer, Outcome, widened


@dataclass(frozen=True)
class Model:
    graph: Graph
    outcome: Outcome
    # The atoms of the features, by the order of their columns in the data.
    atoms: list[int]
    layers: list[Layer]

    @classmethod
    def of(cls, graph: Graph, outcome: Outcome) -> "Model":
        used: set[int] = set()
        layers: set[Layer] = set()
        waiting = [outcome.scores]
        while waiting:
            atoms = np.unique(waiting.pop().matrix.indices).tolist()
            used.update(atoms)
            for owner in (graph.owners[atom] for atom in atoms):
                if not isinstance(owner, Column) and owner not in layers:
                    layers.add(owner)
                    waiting.append(owner.inputs)
        columns = [
            (owner.source, atom)
            for atom, owner in enumerate(graph.owners)
            if isinstance(owner, Column) and (atom in used or atom not in graph.spent)
        ]
        ordered = [each for each in graph.owners if not isinstance(each, Column) and each in layers]
        return cls(graph, outcome, [atom for _, atom in sorted(columns)], [*dict.fromkeys(ordered)])

    def on(self, earlier: Preprocessor, layout: Layout) -> "Model":
        """The same, but with the features that the clients of an earlier model send."""
        if earlier.layout != layout:
            raise Error(
                f"the earlier model takes rows of {earlier.layout.names or earlier.layout.shape}, "
                f"but this one of {layout.names or layout.shape}"
            )
        if any(each.flag for each in earlier.features) and not self.takes_missing_values:
            raise Error(
                "the earlier model's clients may send missing values, which only trees take"
            )
        own = {(e.source, e.label): atom for e, atom in zip(self.columns, self.atoms, strict=True)}
        atoms = []
        for column in (each.column for each in earlier.features):
            if (atom := own.pop((column.source, column.label), None)) is None:
                atom = len(self.graph.owners)
                self.graph.add_columns([column])
            atoms.append(atom)
        for source, label in own:
            what = f"{label!r} of " * bool(label) + layout.describe(source)
            raise Error(
                f"this model takes {what}, which the earlier one's clients do not send; fit it "
                "behind the earlier pipeline's fitted steps"
            )
        return replace(self, atoms=atoms)

    @property
    def columns(self) -> list[Column]:
        return [
            owner for atom in self.atoms if isinstance(owner := self.graph.owners[atom], Column)
        ]

    def atoms_of(self, layer: Layer) -> slice:
        first = next(atom for atom, owner in enumerate(self.graph.owners) if owner is layer)
        return slice(first, first + layer.size)

    @property
    def has_activations(self) -> bool:
        return any(isinstance(each, Activation) for each in self.layers)

    @property
    def takes_missing_values(self) -> bool:
        """Whether only trees read the features."""
        readers: list[Affine] = [e.inputs for e in self.layers if not isinstance(e, Forest)]
        read = np.concatenate([each.matrix.indices for each in (*readers, self.outcome.scores)])
        return not np.isin(read, self.atoms).any()

    @property
    def final_forest(self) -> Forest | None:
        """The trees whose leaves add up to the scores, if there are such."""
        scores = self.outcome.scores
        if not self.layers or not isinstance(forest := self.layers[-1], Forest):
            return None
        weights = widened(scores.matrix, len(self.graph.owners))[:, self.atoms_of(forest)]
        if weights.nnz < scores.matrix.nnz:
            return None
        base = weights @ forest.base + scores.bias
        return replace(forest, leaves=forest.leaves @ weights.toarray().T, base=base)

    @property
    def is_constant(self) -> bool:
        def is_stump(layer: Layer) -> bool:
            return isinstance(layer, Forest) and len(layer.low) == len(layer.roots)

        is_unread = not self.outcome.scores.matrix.count_nonzero()
        return is_unread or bool(self.layers) and all(map(is_stump, self.layers))
