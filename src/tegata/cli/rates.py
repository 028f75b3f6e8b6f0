"""The table that `evaluate` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tegata._support.text import percent, signed_percent
from tegata.cli.terminal import counted, say, say_table

if TYPE_CHECKING:
    from tegata.evaluation import Evaluation
    from tegata.evaluation.bootstrap import Interval
    from tegata.evaluation.results import Gap, ScoreRates


def say_evaluation(result: "Evaluation") -> None:
    """Print the sizes, the figures of each score, and what Tegata's own threshold did."""
    say(
        f"{result.images:,} photos, {len(result.failed):,} failed, {result.identities:,} identities "
        f"({result.seconds.extract:.1f} s)"
    )
    say(f"{result.genuine:,} genuine and {result.impostor:,} impostor pairs ({result.seconds.compare:.1f} s)")
    for finding in result.palms.describe() if result.palms else ():
        say(finding)
    say()
    rows = []
    for name, rates in result.scores.items():
        rows += [[f"Score: {name}", "", "95% interval"], *_rows(rates), ["", "", ""]]
    for name, differences in result.differences.items():
        gaps = [_gap_row(*each) for each in differences.named().items()]
        rows += [[f"{name} minus {differences.against}", "", "95% interval"], *gaps, ["", "", ""]]
    say_table(rows)
    if folds := result.folds:
        say(
            f"The accuracy is by {'the list' if folds.listed else 'Tegata'}'s {len(folds.accuracies)} folds, "
            f"with a standard error of {percent(folds.standard_error)}."
            + f" It counts {counted(folds.unscored, 'pair')} with a failed photo as wrong."
            * bool(folds.unscored)
        )
    for name, rates in result.scores.items():
        if decisions := rates.decisions:
            say(
                f"The threshold of {name} for an FMR of {percent(result.settings.fmr)} gave FMR "
                f"{percent(decisions.fmr)} and FNMR {percent(decisions.fnmr)} "
                f"({percent(decisions.frr)} with failed photos as rejections)."
            )
        else:
            say(f"Tegata has no calibrated threshold for {name} with these options.")
    suspects, copies = len(result.details.label_errors), len(result.details.duplicates)
    if suspects or copies:
        say(f"Likely label errors: {suspects:,}. Groups of duplicates: {copies:,}. The --report names them.")


def _rows(rates: "ScoreRates") -> Iterator[list[str]]:
    if rates.accuracy is not None and (span := rates.intervals.accuracy):
        yield ["Accuracy", f"{rates.accuracy:.2%}", f"{span.low:.2%} to {span.high:.2%}"]
    yield _row("EER", rates.eer, rates.intervals.eer)
    for fmr, fnmr in rates.fnmr_at_fmr.items():
        yield _row(f"FNMR at FMR {percent(fmr)}", fnmr, rates.intervals.fnmr_at_fmr[fmr])
    if search := rates.identification:
        for k, rate in search.rank.items():
            yield _row(f"Rank {k}", rate, search.rank_intervals[k])
        for fpir, fnir in search.fnir_at_fpir.items():
            yield _row(f"FNIR at FPIR {percent(fpir)}", fnir, search.fnir_intervals[fpir])
    if rates.d_prime is not None:
        yield ["d'", f"{rates.d_prime:.2f}", ""]


def _gap_row(name: str, gap: "Gap") -> list[str]:
    return [name, signed_percent(gap.value), " to ".join(map(signed_percent, gap.interval))]


def _row(name: str, rate: float | None, interval: "Interval | None") -> list[str]:
    if rate is None or interval is None:
        return [name, "not measurable", "too few pairs"]
    return [name, percent(rate), f"{percent(interval.low)} to {percent(interval.high)}"]
