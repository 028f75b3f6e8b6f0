"""Tell whether frames show the same palm or face. Whatever a gallery matches with, textures are `poc`'s.

That needs no download and no training, and frames that are moments apart suit it even for faces.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from tegata._support.arrays import Flags, Pixels
from tegata.errors import PhotoError, UndecidedError
from tegata.liveness.parameters import FINGERS, HEAD
from tegata.matching import create_matcher
from tegata.matching.protocols import Learns
from tegata.pipeline import Pipeline, Probe
from tegata.pipeline.scoring import score_templates

_FMR = {"palm": FINGERS.fmr, "face": HEAD.fmr}
_OWN_FMR = 1e-3  # The chance that the next person is taken for the last, and has to step out of view first.


def alike(probe: Probe, earlier: Sequence[Probe]) -> bool:
    """Return whether a probe shows the same palm or face as any of some from moments ago."""
    modality = probe.pipeline.modality
    own, *others = (texture_of(each.region.pixels, modality) for each in (probe, *earlier))
    return bool(matching(own, others, modality).any())


def accepted(probe: Probe, others: Sequence[Probe]) -> bool | None:
    """Return whether the gallery's own matcher takes a probe for any of others, if it can say."""
    pipeline, templates = probe.pipeline, [each.template for each in others]
    if not templates or isinstance(pipeline.matcher, Learns):
        return None
    (scores,) = score_templates(pipeline.matcher, [probe.template], templates, pipeline.deciding_score)
    try:
        return pipeline.decider(_OWN_FMR).verify(scores).match
    except UndecidedError:  # Its thresholds do not reach so far.
        return None


def matching(texture: Any, others: Sequence[Any], modality: str) -> Flags:
    """Return which of the other textures match this one. None matches nothing."""
    judge, found = _judge(modality), np.zeros(len(others), bool)
    usable = [at for at, other in enumerate(others) if other is not None]
    if texture is not None and usable:
        (scores,) = score_templates(
            judge.matcher, [texture], [others[at] for at in usable], judge.deciding_score
        )
        found[usable] = scores >= _threshold(modality)
    return found


def texture_of(region: Pixels, modality: str) -> Any:
    """Return the template of a grey region, or None if it shows nothing to go by."""
    try:
        return _judge(modality).matcher.template(region)
    except PhotoError:
        return None


@cache
def _judge(modality: str) -> Pipeline:
    return Pipeline(create_matcher("poc"), modality)


@cache
def _threshold(modality: str) -> float:
    return _judge(modality).decider(_FMR[modality]).threshold()
