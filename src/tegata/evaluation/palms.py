"""Tell the two palms apart where a label holds both, as an enrolment folder does.

Neither sign is enough. A mirrored photo looks like the other hand, and a poor one matches nothing. To
split a label on one of them would turn its rejections into impostor pairs, and flatter every figure.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tegata.evaluation.contenders import misjudged
from tegata.evaluation.groups import Group, Grouper, score_among
from tegata.evaluation.results import Palms
from tegata.evaluation.samples import Sample
from tegata.images.labels import LabelledPhoto
from tegata.matching.protocols import Learns
from tegata.pipeline import Pipeline


@dataclass(frozen=True)
class Splitting:
    """When two groups of photos that do not match each other are two palms."""

    fmr: float = 1e-3
    """The chance that a false match joins the two palms of a label. Its pairs share it."""
    pairs: int = 10_000
    """The most that share it, so that the threshold stays among those that were measured."""
    share: float = 1 / 5
    """Of its label's photos that a large group has. A few poor shots that match each other have less."""
    covered: float = 3 / 4
    """The share that the two groups must have together. With less, the photos just match badly."""


SPLITTING = Splitting()


@dataclass(frozen=True)
class _Cleft:
    """A label's largest group, the one most like a second palm, and the rest."""

    palms: tuple[Group, Group]
    sides: tuple[str | None, str | None]
    strays: list[Group]

    @property
    def _photos(self) -> int:
        return sum(map(len, (*self.palms, *self.strays)))

    @property
    def opposite(self) -> bool:
        return set(self.sides) == {"left", "right"}

    @property
    def large(self) -> bool:
        return len(self.palms[1]) >= max(2, SPLITTING.share * self._photos)

    @property
    def clean(self) -> bool:
        return sum(map(len, self.palms)) >= SPLITTING.covered * self._photos


def choose_judge(pipelines: Sequence[Pipeline]) -> Pipeline | None:
    """Return the default pipeline, if the photos may be palms. So no label depends on what is evaluated."""
    first = pipelines[0]
    if first.modality != "palm" or first.scrambling or (first.cropped and isinstance(first.matcher, Learns)):
        return None
    return Pipeline.choose(cropped=first.cropped)


def tell_palms_apart(
    judge: Pipeline, grouper: Grouper, samples: Sequence[Sample], probes: Collection[Path]
) -> tuple[list[str], Palms | None]:
    """Return a label for each of the judge's samples, and what was found, if anything.

    A label is split if it has two large groups of opposite sides. Large groups alone, or opposite sides
    alone, are enough only where most labels are like that: accidents are not so common.
    """
    decider = judge.decider(SPLITTING.fmr)
    groups = grouper.find_groups(
        samples, cache(lambda photos: decider.threshold(min(math.comb(photos, 2), SPLITTING.pairs)))
    )
    clefts = {label: _find_cleft(own, samples) for label, own in groups.items() if len(own) > 1}
    clefts = {label: each for label, each in clefts.items() if each.clean}
    most = max(1, sum(sum(map(len, own)) > 1 for own in groups.values()) / 2)
    mostly_large = sum(each.large for each in clefts.values()) > most
    mostly_small = sum(each.opposite and not each.large for each in clefts.values()) > most
    split = {
        label: each
        for label, each in clefts.items()
        if ((each.opposite or mostly_large) if each.large else (each.opposite and mostly_small))
        and not _parts_the_visits(each, samples, probes)
    }
    doubtful = tuple(
        label
        for label, each in clefts.items()
        if label not in split and (each.large or each.opposite or len(clefts) > most)
    )
    labels = [sample.label for sample in samples]
    if not (split or doubtful) or misjudged(judge, samples):
        return labels, None
    for label, cleft in split.items():
        names = cleft.sides if cleft.opposite else ("palm 1", "palm 2")
        homes = [0, 1, *(_nearer_palm(judge, samples, cleft, stray) for stray in cleft.strays)]
        for group, home in zip((*cleft.palms, *cleft.strays), homes, strict=True):
            for at in group:
                labels[at] = f"{label}/{names[home]}"
    for at, sample in enumerate(samples):
        if sample.template is None and sample.label in split:
            cleft = split[sample.label]
            labels[at] = labels[cleft.palms[sample.side is not None and sample.side == cleft.sides[1]][0]]
    by_scores = tuple(label for label, cleft in split.items() if not cleft.opposite)
    return labels, Palms(tuple(split), by_scores, doubtful)


def relabel_photos(
    photos: Sequence[LabelledPhoto], samples: Sequence[Sample], labels: Sequence[str]
) -> list[LabelledPhoto]:
    """Give photos the new labels of their samples. A refused one goes to the palm that has fewer so far."""
    new = {(sample.path, sample.label): label for sample, label in zip(samples, labels, strict=True)}
    sizes: dict[str, Counter[str]] = {photo.label: Counter() for photo in photos}
    for (_, old), label in new.items():
        sizes[old][label] += 1
    relabelled = []
    for photo in photos:
        if (photo.path, photo.label) not in new and (palms := sizes[photo.label]):
            new[photo.path, photo.label] = palm = palms.most_common()[-1][0]
            palms[palm] += 1
        relabelled.append(replace(photo, label=new.get((photo.path, photo.label), photo.label)))
    return relabelled


def _find_cleft(groups: list[Group], samples: Sequence[Sample]) -> _Cleft:
    first, *others = groups
    sides = [_side(group, samples) for group in groups]
    clefts = (
        _Cleft((first, second), (sides[0], sides[at + 1]), others[:at] + others[at + 1 :])
        for at, second in enumerate(others)
    )
    return max(clefts, key=lambda cleft: (cleft.large, cleft.opposite))


def _side(group: Group, samples: Sequence[Sample]) -> str | None:
    """Return the side that more of a group look like, if any."""
    sides = Counter(samples[at].side for at in group)
    return None if sides["left"] == sides["right"] else "left" if sides["left"] > sides["right"] else "right"


def _parts_the_visits(cleft: _Cleft, samples: Sequence[Sample], probes: Collection[Path]) -> bool:
    """Probes that match each other, but no reference, are the very failure that is to be measured."""
    first, second = ({samples[at].path in probes for at in palm} for palm in cleft.palms)
    return first.isdisjoint(second)


def _nearer_palm(judge: Pipeline, samples: Sequence[Sample], cleft: _Cleft, stray: Group) -> int:
    """Photos that match neither palm still go to one, and count as its rejections."""
    if cleft.opposite and (side := _side(stray, samples)):
        return cleft.sides.index(side)
    first, second = (
        score_among(judge.matcher, judge.deciding_score, samples, stray, palm).max() for palm in cleft.palms
    )
    return int(second > first)
