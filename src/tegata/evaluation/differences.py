"""Hold each score against the first, on the same resamples of the identities."""

from collections.abc import Mapping

from tegata.evaluation.bootstrap import paired_interval
from tegata.evaluation.rates import Measured
from tegata.evaluation.results import Differences, Gap


def find_differences(measured: Mapping[str, Measured]) -> dict[str, Differences]:
    """Return the figures of each score but the first, less those of the first."""
    (against, first), *others = measured.items()

    def gap(other: Measured, figure: str | float) -> Gap | None:
        if figure not in first.figures or figure not in other.figures:
            return None
        mine, theirs = other.figures[figure], first.figures[figure]
        value = mine.value - theirs.value
        return Gap(value, paired_interval(value, mine.replicates - theirs.replicates, mine.identities))

    return {
        name: Differences(
            against,
            eer=gap(other, "eer"),
            fnmr_at_fmr={fmr: gap(other, fmr) for fmr in other.rates.fnmr_at_fmr},
            rank_1=gap(other, "rank_1"),
            accuracy=gap(other, "accuracy"),
        )
        for name, other in others
    }
