"""Real photos as a marked camera would take them, whole or as regions."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import cv2
import numpy as np
from common import photos_of
from marks import as_pixels

from tegata.errors import PhotoError
from tegata.images import read_photo, to_grey
from tegata.regions import MODALITIES, extract_region
from tegata.regions.extraction import MAX_PHOTO_SIDE
from tegata.regions.framing import Placement

PALM = MODALITIES["palm"].framing


@dataclass(frozen=True)
class Scene:
    """A whole grey photo with its anchors, or a region with none.

    The anchors are found before any mark is added, so that no stranger is stopped by the finder alone.
    """

    pixels: np.ndarray
    anchors: np.ndarray | None

    @property
    def region(self):
        return self.pixels if self.anchors is None else PALM.cut(self.pixels, self.anchors)

    def template(self, matcher):
        template = matcher.template(self.region)
        if self.anchors is None:
            return template
        return matcher.placed(template, *PALM.locate(Placement(self.anchors, self.pixels.shape[::-1])))

    def marked(self, mark):
        return replace(self, pixels=mark(self.pixels))

    def retaken(self, mark, random, tremor=0):
        """Return another shot, with its own exposure, noise, compression and anchors."""
        shift = tremor * np.array([np.cos(angle := random.uniform(0, 7)), np.sin(angle)])
        size, noise = self.pixels.shape[::-1], random.uniform(0, 3)
        moved = cv2.warpAffine(
            self.pixels, np.c_[np.eye(2), shift], size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
        )
        levels = mark(moved) * random.uniform(0.9, 1.05) + noise * random.standard_normal(
            moved.shape, np.float32
        )
        anchors = None if self.anchors is None else self.anchors + shift + random.normal(size=(2, 2))
        pixels = resaved(as_pixels(levels), int(random.choice([50, 70, 90, 100])))
        return Scene(pixels, anchors)


def resaved(pixels, quality):
    return cv2.imdecode(
        cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_GRAYSCALE
    )


def scenes_of(source, count, whole=False, shot=0):
    """Return one photo of each of a `TuningSet`'s first identities."""
    scenes = []
    for _, photos in groupby(photos_of(source.name, source.people), lambda photo: photo.label):
        with suppress(PhotoError):
            picture = read_photo(list(photos)[shot].path, max_side=MAX_PHOTO_SIDE)
            region = extract_region(picture, modality=source.modality, cropped=source.cropped)
            found = Scene(to_grey(picture.pixels), region.surround.placement.anchors) if whole else None
            scenes.append(found or Scene(region.pixels, None))
        if len(scenes) == count:
            break
    return scenes
