"""A sample as it is kept: the record, which is for good, and what the matcher derives from it."""

import hashlib
import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tegata.gallery.settings import Settings
from tegata.images import encode_image, read_photo
from tegata.matching.base import Matcher
from tegata.regions import Region, Surround
from tegata.regions.extraction import find_modality

_PLACING = struct.Struct("<I4d")  # the framing's version, and x and y of both landmarks


@dataclass(frozen=True, eq=False)
class NewSample:
    """A photo made ready for the store.

    Attributes:
        photo: Its name in messages, which is not kept.
        digest: Equal for equal surrounds, so that a photo is enrolled once.
    """

    photo: str
    digest: str
    record: bytes = field(repr=False)
    template: Any = field(repr=False)
    sketch: bytes = field(repr=False)


def make_sample(matcher: Matcher, region: Region, template: Any) -> NewSample:
    surround = region.surround
    record = _PLACING.pack(surround.version, *surround.landmarks.ravel()) + encode_image(surround.pixels)
    digest = hashlib.sha256(surround.pixels.tobytes()).hexdigest()[:32]
    return NewSample(region.name, digest, record, template, sketch_of(matcher, template))


def sketch_of(matcher: Matcher, template: Any) -> bytes:
    """Return what the search ranks a sample by. A matcher's sketches have one length, which may be 0."""
    return bytes(matcher.sketch(template)) if hasattr(matcher, "sketch") else b""


def template_of(record: bytes, settings: Settings) -> Any:
    """Derive a template with today's framing and matcher."""
    version, *landmarks = _PLACING.unpack_from(record)
    surround = Surround(read_photo(record[_PLACING.size :]).pixels, np.reshape(landmarks, (2, 2)), version)
    pixels = find_modality(settings.modality).region_of(surround)
    return settings.intake("the gallery").template(Region(pixels, "a record", surround, settings.scrambling))
