"""Tell whether frames show the same palm or face. Whatever a gallery matches with, this takes `poc`.

It needs no download and no training, and frames that are moments apart suit it even for faces.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from tegata._support.arrays import Flags, Floats, Pixels
from tegata.errors import PhotoError
from tegata.liveness.parameters import FINGERS, HEAD
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline, Probe

_FMR = {"palm": FINGERS.fmr, "face": HEAD.fmr}


def alike(probe: Probe, earlier: Sequence[Probe]) -> bool:
    """Return whether a probe shows the same palm or face as any of some from moments ago."""
    return bool(matching(texture_of(probe), list(map(texture_of, earlier)), probe.pipeline.modality).any())


def matching(texture: Any, others: Sequence[Any], modality: str) -> Flags:
    """Return which of the other textures match this one. None matches nothing."""
    judge, found = _judge(modality), np.zeros(len(others), bool)
    usable = [at for at, other in enumerate(others) if other is not None]
    if texture is not None and usable:
        references = judge.matcher.references([others[at] for at in usable], [""] * len(usable))
        scores = judge.matcher.score([texture], references, [judge.deciding_score])[0, 0]
        found[usable] = scores >= judge.decider(_FMR[modality]).threshold()
    return found


def texture_of(probe: Probe) -> Any:
    """Return the texture of the very region that a gallery will match."""
    surround = probe.region.surround
    return texture_at(surround.pixels, surround.anchors, probe.pipeline.modality)


def texture_at(pixels: Pixels, anchors: Floats, modality: str) -> Any:
    """Return the template of the region at these anchors, or None if it shows nothing to go by."""
    judge = _judge(modality)
    try:
        return judge.matcher.template(judge.framing.cut(pixels, anchors))
    except PhotoError:
        return None


@cache
def _judge(modality: str) -> Pipeline:
    return Pipeline(create_matcher("poc"), modality)
