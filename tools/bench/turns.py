"""Times one case on lutc and on its peers. They take turns, so noise slows all alike."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median

from concrete_peer import seconds_per_complexity, start_concrete
from peer import Peer, Timing
from results import LARGEST_RATIO, ConcretePlan, Result
from suite import APPS, SUITE, Evaluation, Program, ServerStopped, cases_in

# Every case is also timed beside one bootstrap.
UNIT_CASE = "table4"
# A peer's limit is set by lutc's first run, and this allows for a slower median.
LIMIT_MARGIN = 1.5
# To stop a peer sooner would save less than it takes to start it again.
SHORTEST_LIMIT_SECONDS = 15
# Concrete's keys are slow to make. Large ones are not made where it is sure to be the slower peer.
LARGE_KEY_BYTES = 1e9
HOPELESS_FACTOR = 3


@dataclass(frozen=True)
class Settings:
    lutc: Path
    # The Python environment that has Concrete, unless that is left out.
    concrete: Path | None
    with_tfhe_rs: bool
    with_composable: bool
    options: Sequence[str]
    runs: int
    # A side whose runs of a case have taken so long takes no more turns.
    enough_seconds: float
    limit: float | None


class OurSide:
    def __init__(self, program: Program, threads: int) -> None:
        self.program, self.threads = program, threads
        self.runs: list[Evaluation] = []

    def take_turn(self, enough: float) -> None:
        if sum(run.seconds for run in self.runs) < enough:
            self.runs.append(self.program.evaluate(self.threads))

    def median(self) -> Evaluation:
        return replace(self.runs[0], seconds=median(run.seconds for run in self.runs))


class TheirSide:
    def __init__(self, time: Callable[[float | None], Timing], ours: OurSide, limit: float | None):
        """Takes the first turn, which is the only one with a limit."""
        decisive = LIMIT_MARGIN * LARGEST_RATIO * ours.median().seconds
        own_limit = max(decisive, SHORTEST_LIMIT_SECONDS)
        self.time = time
        self.runs = [time(min(own_limit, limit or own_limit))]

    def take_turn(self, enough: float) -> None:
        if not self.runs[0].was_stopped and sum(run.seconds for run in self.runs) < enough:
            self.runs.append(self.time(None))

    def median(self) -> Timing:
        return Timing(
            median(run.seconds for run in self.runs),
            self.runs[0].was_stopped,
            any(run.was_wrong for run in self.runs),
        )


def join_concrete(
    settings: Settings, ours: OurSide, rival_ratio: float, stack: ExitStack
) -> tuple[TheirSide | None, ConcretePlan]:
    """Gives Concrete its first turn, or says in the plan why it has none."""
    assert settings.concrete
    case, plan = ours.program.case, ConcretePlan()
    try:
        peer, plan = stack.enter_context(
            start_concrete(settings.concrete, settings.lutc, case, ours.threads)
        )
        if plan.refusal:
            return None, plan
        if plan.key_bytes > LARGE_KEY_BYTES:
            scale = seconds_per_complexity(settings.concrete, settings.lutc)
            estimate = scale * plan.complexity / ours.threads
            if estimate / ours.median().seconds > HOPELESS_FACTOR * rival_ratio:
                return None, replace(plan, estimated_seconds=estimate)
        return TheirSide(partial(peer.time, case), ours, settings.limit), plan
    except ServerStopped as error:
        return None, replace(plan, crash=str(error))


def measure(settings: Settings, tfhe_rs: Peer, case: str, threads: int) -> Result:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lutc-bench-")))
        modes = [[], ["--composable"]] if settings.with_composable else [[]]
        ours = [
            OurSide(
                Program(settings.lutc, case, folder, [*settings.options, *mode], threads), threads
            )
            for mode in modes
        ]
        one_shot, composable = ours[0], ours[-1]
        for side in ours:
            side.take_turn(settings.enough_seconds)
        first = second = plan = None
        if settings.with_tfhe_rs and case in cases_in(SUITE) + cases_in(APPS):
            first = TheirSide(partial(tfhe_rs.time, case), composable, settings.limit)
            if settings.concrete and case in cases_in(SUITE):
                ratio = first.median().seconds / composable.median().seconds
                # A peer that was stopped early may be slower by any factor.
                rival = LARGEST_RATIO if first.median().was_stopped else min(ratio, LARGEST_RATIO)
                second, plan = join_concrete(settings, one_shot, rival, stack)
        units = [tfhe_rs.time(UNIT_CASE).seconds]
        for _ in range(settings.runs - 1):
            for side in ours:
                side.take_turn(settings.enough_seconds)
            for peer_side in filter(None, (first, second)):
                peer_side.take_turn(settings.enough_seconds)
            units.append(tfhe_rs.time(UNIT_CASE).seconds)
    return Result(
        case=case,
        threads=threads,
        composable=composable.median(),
        one_shot=one_shot.median(),
        key_bytes=composable.program.key_bytes,
        keygen_seconds=composable.program.keygen_seconds,
        bootstrap_seconds=median(units),
        tfhe_rs=first.median() if first else None,
        concrete=second.median() if second else None,
        concrete_plan=plan,
    )
