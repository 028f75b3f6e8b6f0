"""Do before the port opens what the first client would otherwise wait for."""

import logging
from contextlib import suppress
from typing import Any

import numpy as np

from tegata.demo.faces import draw_face, draw_face_region
from tegata.demo.hands import draw_hand, draw_palm
from tegata.errors import GalleryError, PhotoError, TegataError
from tegata.gallery import Gallery, Probe
from tegata.gallery.records import sketch_of
from tegata.gallery.settings import Settings
from tegata.images import encode_image
from tegata.matching.intake import Intake
from tegata.regions.extraction import extract_region

# By the modality and whether the photos are regions already.
_SYNTHETIC = {
    ("palm", False): draw_hand,
    ("palm", True): draw_palm,
    ("face", False): draw_face,
    ("face", True): draw_face_region,
}
_PEOPLE = 3  # enough for a matcher that learns

_log = logging.getLogger(__name__)


def warm_up(gallery: Gallery, fmr: float) -> None:
    """Compile the kernels, load the index or the model, and say if the gallery cannot decide yet."""
    settings = gallery.settings()
    probe = _match_synthetic(settings)
    if not settings.cropped:
        _refuse_synthetic(settings.modality)
    try:
        gallery.identify(probe, fmr=fmr)
    except GalleryError:
        raise
    except TegataError as error:
        _log.warning("%s", error)


def _refuse_synthetic(modality: str) -> None:
    """The advice on a photo that shows something else needs the other modalities' finders."""
    for (shown, cropped), draw in _SYNTHETIC.items():
        if shown != modality and not cropped:
            with suppress(PhotoError):
                extract_region(encode_image(draw(0)), modality=modality)


def _match_synthetic(settings: Settings) -> Probe:
    """Take synthetic photos through every step, in the types of array that the gallery passes."""
    matcher, draw = settings.matcher, _SYNTHETIC[settings.modality, settings.cropped]
    intake = Intake(matcher, settings.modality, settings.cropped)
    probes = [Probe(*intake.take(encode_image(draw(person))), settings) for person in range(_PEOPLE)]
    stored: Any = np.frombuffer(b"".join(each.template.tobytes() for each in probes), matcher.template_type)
    references = matcher.references(stored, list(map(str, range(_PEOPLE))))
    template = probes[0].template
    matcher.score([template], references, [settings.score_name])
    if rate := getattr(matcher, "rate", None):
        rate(template, np.frombuffer(sketch_of(matcher, template), np.uint8)[None])
    return probes[0]
