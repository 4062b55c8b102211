"""Converts a model that has been read: chooses its widths, and checks what they give."""

import hashlib
import math
import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._columns import Cells, Column
from .._errors import Error, LutcWarning, UsageError
from .._fixed import Floats
from .._preprocessor import Feature, Preprocessor, refuse_odd_values
from .converted import Branches, ConvertedModel
from .features import KNOB, FeatureStage, named_features
from .graph import after
from .judge import PROBABILITY_TOLERANCE, Judge, usual_tolerance
from .model import Model
from .options import Options, Settings
from .original import Original
from .outputs import ClassHead, Head, LabelHead, ProbabilityHead, ScoreHead, by_class, probabilities
from .record import Record
from .samples import TRIAL_ROWS, Samples, trial_rows
from .search import FINEST, cheapest_widths
from .source import Source
from .stage import Choices, Widths
from .stages import Quantised, Stages

_GAPPED_ROWS = 500
_OTHER_SHAPE = (
    "this model has other layers than the earlier one, so it cannot run on that build; pass "
    "weights='constant' and build it for the same interface"
)


def convert_model(original: Original, rows: Any, options: Options) -> ConvertedModel:
    settings = Settings.of(options, original.outcome)
    return _Conversion(original, original.layout.split(rows), settings).converted()


def _gap_marks(columns: list[Column]) -> dict[int, Any]:
    """What stands for a missing value, in each column of the data that is only filled in."""
    marks = {e.source: e.steps[0][1] for e in columns if e.only_fills}
    for each in columns:
        if not each.only_fills and each.steps != (["equals", marks.get(each.source)],):
            marks.pop(each.source, None)
    return {source: np.nan if mark is None else mark for source, mark in marks.items()}


def _with_a_gap(table: list[Cells], marks: dict[int, Any]) -> list[Cells]:
    """The types must hold what gaps are filled with, even if the samples have none."""
    if not marks:
        return table
    return [
        np.append(cells, np.where(True, marks[i], cells[:1]) if i in marks else cells[:1])
        for i, cells in enumerate(table)
    ]


class _Conversion:
    def __init__(self, original: Original, table: list[Cells], settings: Settings) -> None:
        self.original, self.settings, self.earlier = original, settings, settings.earlier
        self.outcome = original.outcome
        self.model = Model.of(original.graph, self.outcome)
        self.own_columns = self.model.columns
        if self.earlier:
            self.model = self.model.on(self.earlier.preprocessor, original.layout)
        table = _with_a_gap(table, _gap_marks(self.own_columns))
        self.table = [column[trial_rows(len(column))] for column in table]
        self.features = self._features(table)
        self._add_gaps()
        # The trial rows are so many samples, and then the probes.
        self.count = len(self.table[0])
        self.stages = Stages(
            self.model,
            self.features,
            epsilon=original.epsilon,
            tail=None if settings.output == "score" else (1 - settings.agreement) / 50,
            wants_class=settings.output == "class",
            tree_inputs=lambda: original.tree_inputs(self.table),
        )
        if settings.has_public_weights and self.stages.forests:
            raise UsageError("only a linear model or a network can have public weights, not trees")
        self.head, self.truth, self.judge = self._head()

    def _features(self, table: list[Cells]) -> FeatureStage:
        layout, array = self.original.layout, self.original.array
        features = list(self.earlier.preprocessor.features) if self.earlier else None
        columns = [each.column for each in features] if features else self.own_columns
        values = layout.values(table, columns)
        if not features:
            # Such rows are pixels or counts, and in a network a fraction of them would cost much.
            if self.model.has_activations and Samples.of(values, columns).look_whole.all():
                columns = [e if e.is_whole else after(e, ["whole"], is_whole=True) for e in columns]
            is_missing = np.isnan(values).any(axis=0)
            may_miss = is_missing | np.array([not e.steps for e in columns]) & is_missing.any()
            may_miss |= np.array([each.makes_gaps for each in columns])
            may_miss &= self.model.takes_missing_values and not array
            features = named_features(columns, may_miss.tolist(), layout)
        refuse_odd_values(values, np.array([bool(e.flag) for e in features]), columns, layout)
        samples = Samples.of(values, columns)
        return FeatureStage(features, array, samples, values[trial_rows(len(values))])

    def _add_gaps(self) -> None:
        """Repeats some samples with values missing: those that have a flag, and those that an
        earlier model's clients fill in otherwise."""
        features, random = self.features.features, np.random.default_rng(0)
        sources = {each.column.source for each in features if each.flag and not each.column.steps}
        sources -= {each.column.source for each in features if not each.flag}
        marks = dict.fromkeys(sources, np.nan)
        changed = {each.source for each in self._changed_columns()}
        marks |= {i: mark for i, mark in _gap_marks(self.own_columns).items() if i in changed}
        if not marks:
            return
        for i, cells in enumerate(self.table):
            copies = cells[:_GAPPED_ROWS]
            if i in marks:
                copies = np.where(random.random(len(copies)) < 0.3, marks[i], copies)
            self.table[i] = np.concatenate([cells, copies])
        columns = [each.column for each in features]
        self.features.values = self.original.layout.values(self.table, columns)

    def _changed_columns(self) -> list[Column]:
        """The model's own, where its clients take other steps."""
        given = {
            (column.source, column.label): tuple(e for e in column.steps if e != ["whole"])
            for column in (each.column for each in self.features.features)
        }
        return [own for own in self.own_columns if given[own.source, own.label] != own.steps]

    def _head(self) -> tuple[Head, Floats, Judge]:
        """With what it should give for the trial rows."""
        scores, link, output = self.stages.scores, self.outcome.link, self.settings.output
        earlier = self.earlier.result if self.earlier else None
        if self.stages.is_labelled:
            count = max(self.outcome.scores.size, 2)
            return LabelHead(count), np.eye(count)[scores[:, 0].astype(int)], Judge(None)
        if output == "class":
            return ClassHead(scores, link), by_class(scores, link), Judge(None)
        if output == "probability" or link == "shares":
            tolerance = self.settings.tolerance or PROBABILITY_TOLERANCE
            head = ProbabilityHead(scores.shape[1], link or "softmax", tolerance, earlier)
            return head, probabilities(scores, link), Judge(tolerance)
        usual = scores if self.features.samples.are_few else scores[: self.count]
        tolerance = self.settings.tolerance or usual_tolerance(usual)
        return ScoreHead(tolerance, earlier), scores, Judge(tolerance)

    def _own_results(self) -> Floats:
        """What the original gives for the samples."""
        output, read = self.settings.output, self.truth[: self.count]
        results, share = self.original.results(self.table, output, read, self.judge)
        changed = self._changed_columns()
        if (
            output == "class"
            and self.stages.forests
            and not self.stages.is_labelled
            and not changed
        ):
            # Trees that were misread may still give the class of every training row.
            scores, judge = self.stages.scores[: self.count], Judge(PROBABILITY_TOLERANCE)
            share = min(share, self.original.results(self.table, "score", scores, judge)[1])
        if share >= min(self.settings.agreement, 0.99):
            return results
        if changed:
            raise Error(
                f"the clients prepare {self.original.layout.describe(changed[0].source)} as the "
                f"earlier model did, and then only {share:.1%} of the trial rows agree; fit the "
                "new model behind the earlier one's fitted steps, or pass a lower 'agreement'"
            )
        raise Error(
            f"cannot convert {self.original.title}: its weighted sums or leaves give its own "
            f"results for only {share:.1%} of the samples"
            + "; a probability must be the sigmoid or softmax of those"
            * (output == "probability")
        )

    def _hold(self, widths: Widths, decisions: dict[str, int]) -> Quantised:
        is_rounded_plainly = self.settings.input_bits and self.features.given_types
        keeps_branches = len(self.stages.forests) == 1 and not is_rounded_plainly
        choices = Choices(widths, self.settings.has_public_weights, decisions, keeps_branches)
        return self.stages.hold(self.head, choices)

    def _run(self, quantised: Quantised) -> Floats:
        results = quantised.run(self.features.values)
        return by_class(results, self.outcome.link) if self.judge.tolerance is None else results

    @cached_property
    def _least_bound(self) -> float:
        """What the model's own arithmetic leaves."""
        return self._hold(dict.fromkeys(self.stages.costs | self.head.costs, FINEST), {}).bound()

    def _excess(self, widths: Widths) -> float:
        quantised, samples = self._hold(widths, {}), self.features.samples
        forests = self.stages.forests
        if len(forests) == 1 and forests[0].can_keep_branches and quantised.choices.cuts is None:
            return math.inf
        # New rows may be few and unlucky, so fewer probes may disagree than was asked for. In a
        # network that margin is dear, and many samples make up for some of it.
        asked, margin = 1 - self.settings.agreement, 1 / 8
        if self.model.has_activations:
            margin = min(max(len(samples.rows) / (2 * TRIAL_ROWS), 1 / 4), 1 / 2)
        ours, theirs = (np.split(each, [self.count]) for each in (self._run(quantised), self.truth))
        excess = self.judge.excess(ours[1], theirs[1], asked * margin)
        if not samples.are_few:
            excess = max(excess, self.judge.excess(ours[0], theirs[0], asked * max(margin, 1 / 3)))
        if self.judge.tolerance and not self.outcome.classifies and not self.model.has_activations:
            excess = max(
                excess, quantised.bound() / max(self.judge.tolerance, 2 * self._least_bound)
            )
        return excess

    def _choose(self) -> tuple[dict[str, int], Quantised]:
        settings, earlier = self.settings, self.earlier
        costs, decisions = self.stages.costs | self.head.costs, {}
        if earlier and earlier.digest and settings.has_public_weights:
            if earlier.widths.keys() != costs.keys():
                raise Error(_OTHER_SHAPE)
            widths, decisions = dict(earlier.widths), dict(earlier.decisions)
        else:
            widths = cheapest_widths(costs, self._excess)
            if bits := settings.weight_bits:
                widths |= {knob: bits for knob in costs if knob.endswith(("weights", "leaves"))}
        if earlier:
            widths[KNOB] = earlier.widths[KNOB]
            self.features.given_types = [each.type for each in earlier.preprocessor.features]
        elif settings.input_bits:
            widths[KNOB] = settings.input_bits
            self.features.given_types = self.features.tight_types(settings.input_bits)
        return widths, self._hold(widths, decisions)

    def _measure(self, quantised: Quantised, own_results: Floats) -> tuple[float, float]:
        """The agreement and the error, when rows are rounded as a client does it."""
        ours, settings = self._run(quantised), self.settings
        agreement = min(
            self.judge.agreement(ours[: self.count], own_results),
            self.judge.agreement(ours[self.count :], self.truth[self.count :]),
        )
        if agreement < settings.agreement and not (settings.input_bits or settings.weight_bits):
            cause, remedy = "at any width, as where ties decide or the model rounds coarsely", ""
            if self.earlier:
                cause = "within the earlier model's types"
                remedy = ", or convert without 'like' and make new keys"
            raise Error(
                f"only {agreement:.1%} of trial rows agree with the model {cause}; pass a lower "
                f"'agreement' to accept that{remedy}"
            )
        errors = np.abs(ours - self.truth).max(axis=1)
        return agreement, float(np.quantile(errors, settings.agreement))

    def _record(self, features: list[Feature], quantised: Quantised, source: Source) -> Record:
        outcome, earlier, choices = self.outcome, self.earlier, quantised.choices
        labels = outcome.labels or tuple(range(max(outcome.scores.size, 2)))
        preprocessor = Preprocessor(
            self.original.layout,
            tuple(features),
            self.original.array,
            self.settings.output,
            labels if outcome.classifies else None,
        )
        digest = None
        if choices.has_public_weights:
            text = replace(source, heading=[]).text(stands_alone=True)
            digest = hashlib.sha256(text.encode()).hexdigest()
        if earlier and earlier.preprocessor.labels != preprocessor.labels:
            raise Error(
                f"the clients know the classes {earlier.preprocessor.labels}, but this model has "
                f"{preprocessor.labels}"
            )
        if earlier and earlier.digest and digest not in (None, earlier.digest):
            raise Error(_OTHER_SHAPE)
        if earlier and earlier.result != quantised.result.type:
            warnings.warn(
                f"the scores outgrow {earlier.result}, so decrypting needs the new interface",
                LutcWarning,
                stacklevel=5,
            )
        widths, result = dict(choices.widths), quantised.result.type
        decisions = choices.decisions if digest else {}
        return Record(preprocessor, result, self.judge.tolerance, widths, decisions, digest)

    def converted(self) -> ConvertedModel:
        own_results = self._own_results()
        widths, quantised = self._choose()
        features = self.features.typed(widths[KNOB])
        source = quantised.source()
        record = self._record(features, quantised, source)
        agreement, error = self._measure(quantised, own_results)
        source.heading = [f"Converted from {self.original.title}."]
        if labels := record.preprocessor.labels:
            source.heading.append(
                f"Its classes are {list(labels)!a}, and it gives a {self.settings.output}."
            )
        branches = None
        if cuts := quantised.choices.cuts:
            places = self.stages.forests[0].places
            by_input = {column: (int(places[column]), each) for column, each in cuts.items()}
            branches = Branches(self.original.tree_inputs, by_input)
        return ConvertedModel(agreement, error, quantised.bound(), source, record, branches)
