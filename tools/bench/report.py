"""Prints the benchmark's results in Markdown."""

from collections.abc import Callable
from statistics import geometric_mean

from peer import Timing
from results import LARGEST_RATIO, ConcretePlan, Ratio, Result, Results
from suite import APPS, cases_in, format_bytes, format_seconds, print_head, print_row

# Those that suit TFHE-rs best, which get a mean of their own.
NATIVE_CASES = "nand table4 table6 add8 add32 add64 mul8 mul32 div16 greater32 max8 relu8".split()
# It takes no rotation, so it would only flatter a mean.
UNCOUNTED_CASE = "negative21"
USUAL_LOG2_FAILURE = -128


def describe_threads(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"


def format_timing(timing: Timing | None) -> str:
    if not timing:
        return ""
    return (
        "over " * timing.was_stopped + format_seconds(timing.seconds) + ", wrong" * timing.was_wrong
    )


def format_concrete(timing: Timing | None, plan: ConcretePlan | None) -> str:
    if not plan:
        return ""
    if plan.refusal or plan.crash:
        return "refuses" if plan.refusal else "crashed"
    time = format_timing(timing) or f"not run; estimated {format_seconds(plan.estimated_seconds)}"
    return time + f" at 2^{plan.log2_failure}" * (plan.log2_failure != USUAL_LOG2_FAILURE)


COLUMNS: dict[str, Callable[[Result], object]] = {
    "Case": lambda row: row.case,
    "Ratio to the faster peer": lambda row: row.ratio() or "",
    "lutc, ms": lambda row: format_seconds(row.composable.seconds),
    "TFHE-rs, ms": lambda row: format_timing(row.tfhe_rs),
    "Ratio to TFHE-rs": lambda row: row.tfhe_rs_ratio() or "",
    "lutc one-shot, ms": lambda row: format_seconds(row.one_shot.seconds),
    "Concrete, ms": lambda row: format_concrete(row.concrete, row.concrete_plan),
    "Ratio to Concrete": lambda row: row.concrete_ratio() or "",
    "In TFHE-rs bootstraps": lambda row: f"{row.composable.seconds / row.bootstrap_seconds:,.1f}",
    "Rotations (one-shot)": lambda row: (
        f"{row.composable.rotations:,} ({row.one_shot.rotations:,})"
    ),
    "Evaluation key": lambda row: format_bytes(row.key_bytes),
    "Input": lambda row: format_bytes(row.composable.input_bytes),
    "Result": lambda row: format_bytes(row.composable.result_bytes),
    "Key generation, s": lambda row: f"{row.keygen_seconds:.2f}",
}


def start_table(processor: str, threads: int) -> None:
    print(f"{processor}, {describe_threads(threads)}:\n")
    print_head(*COLUMNS)


def print_result(row: Result) -> None:
    print_row(*(str(cell(row)) for cell in COLUMNS.values()))


def print_tables(results: Results) -> None:
    for threads, rows in results.by_threads().items():
        start_table(results.processor, threads)
        for row in rows:
            print_result(row)
        print()


def mean_ratio(ratios: list[Ratio]) -> Ratio:
    return Ratio(
        geometric_mean(min(ratio.value, LARGEST_RATIO) for ratio in ratios),
        any(ratio.is_lower_bound and ratio.value < LARGEST_RATIO for ratio in ratios),
    )


def print_means(results: Results) -> None:
    lines = []
    for threads, rows in results.by_threads().items():
        compared = [row for row in rows if row.tfhe_rs and row.case != UNCOUNTED_CASE]
        native = [row for row in compared if row.case in NATIVE_CASES]
        apps = [row for row in compared if row.case in cases_in(APPS)]
        suite = [row for row in compared if row not in apps]
        named = {f"these {len(apps)} applications": apps, f"these {len(suite)}": suite}
        groups = {name: group for name, group in named.items() if group}
        if len(native) == len(NATIVE_CASES):
            groups["the twelve that suit TFHE-rs best"] = native
        for name, group in groups.items():
            means = (
                str(mean_ratio([ratio for row in group if (ratio := of(row))]))
                for of in (Result.ratio, Result.tfhe_rs_ratio)
            )
            lines.append((f"{name}, on {describe_threads(threads)}", *means))
    if lines:
        print(f"Geometric means, in which no ratio counts for more than {LARGEST_RATIO}:\n")
        print_head("Cases", "To the faster peer", "To TFHE-rs")
        for line in lines:
            print_row(*line)
        print()


def print_concrete_plans(results: Results) -> None:
    plans = {row.case: row.concrete_plan for row in results.rows if row.concrete_plan}
    if not plans:
        return
    print(
        "What Concrete made of each case. It is not run where its keys are large and its own cost"
    )
    print("model puts it far behind TFHE-rs.\n")
    print_head("Case", "Cheapest formulation", "Failure of a bootstrap", "Evaluation key")
    for case, plan in sorted(plans.items()):
        if plan.formulation:
            print_row(
                case, plan.formulation, f"2^{plan.log2_failure}", format_bytes(plan.key_bytes)
            )
        else:
            print_row(case, f"none: {plan.refusal or plan.crash}", "", "")
    print()


def print_summary(results: Results) -> None:
    print_means(results)
    print_concrete_plans(results)
    for note in results.notes.values():
        print(note)
