"""What the benchmark has measured, the ratios that follow, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from peer import Timing
from suite import BenchError, Evaluation, describe_processor

# Keeps one lopsided case from deciding a mean.
LARGEST_RATIO = 100


@dataclass(frozen=True, order=True)
class Ratio:
    """How many times as fast lutc is."""

    value: float
    is_lower_bound: bool

    def __str__(self) -> str:
        return f"{'over ' * self.is_lower_bound}{self.value:,.{2 if self.value < 100 else 0}f}"


@dataclass
class ConcretePlan:
    """What Concrete made of a case."""

    formulation: str = ""
    log2_failure: int = 0
    key_bytes: int = 0
    complexity: float = 0
    # Why it has no time: it cannot compile the case, it is not worth its keys, or its process died.
    refusal: str = ""
    estimated_seconds: float = 0
    crash: str = ""


@dataclass(frozen=True)
class Result:
    """One case on one number of threads. Each time is a median."""

    case: str
    threads: int
    composable: Evaluation
    one_shot: Evaluation
    key_bytes: int
    keygen_seconds: float
    bootstrap_seconds: float
    tfhe_rs: Timing | None
    concrete: Timing | None
    concrete_plan: ConcretePlan | None

    def tfhe_rs_ratio(self) -> Ratio | None:
        return ratio_of(self.tfhe_rs, self.composable)

    def concrete_ratio(self) -> Ratio | None:
        return ratio_of(self.concrete, self.one_shot)

    def ratio(self) -> Ratio | None:
        """To the faster peer."""
        return min(filter(None, (self.tfhe_rs_ratio(), self.concrete_ratio())), default=None)


def ratio_of(theirs: Timing | None, ours: Evaluation) -> Ratio | None:
    return Ratio(theirs.seconds / ours.seconds, theirs.was_stopped) if theirs else None


@dataclass
class Results:
    processor: str = field(default_factory=describe_processor)
    rows: list[Result] = field(default_factory=list)
    # Sentences on what is not a row of the table, by subject.
    notes: dict[str, str] = field(default_factory=dict)

    def add(self, new: Result) -> None:
        kept = [old for old in self.rows if (old.threads, old.case) != (new.threads, new.case)]
        self.rows = sorted([*kept, new], key=lambda row: (row.threads, row.case))

    def by_threads(self) -> dict[int, list[Result]]:
        counts = sorted({row.threads for row in self.rows})
        return {count: [row for row in self.rows if row.threads == count] for count in counts}


def save_results(path: Path, results: Results) -> None:
    draft = path.with_name(path.name + ".new")
    draft.write_text(json.dumps(asdict(results), indent=1) + "\n")
    draft.replace(path)


def load_results(path: Path) -> Results:
    parts = {
        "composable": Evaluation,
        "one_shot": Evaluation,
        "tfhe_rs": Timing,
        "concrete": Timing,
        "concrete_plan": ConcretePlan,
    }
    try:
        saved = json.loads(path.read_text())
        for row in saved["rows"]:
            row.update({name: kind(**row[name]) for name, kind in parts.items() if row[name]})
        return Results(saved["processor"], [Result(**row) for row in saved["rows"]], saved["notes"])
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"{path} does not hold this benchmark's results: {error!r}") from error
