"""Real photos as a marked camera would take them, whole or as regions."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import cv2
import numpy as np
from common import photos_of
from marks import as_pixels, hard_shadow

from tegata.errors import PhotoError
from tegata.images import read_photo, to_grey
from tegata.regions import MODALITIES, extract_region
from tegata.regions.extraction import MAX_PHOTO_SIDE
from tegata.regions.framing import Placement, similarity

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

    def retaken(self, mark, random, tremor=0, jitter=1):
        """Return another shot, with its own exposure, noise, compression and anchors."""
        shift = tremor * np.array([np.cos(angle := random.uniform(0, 7)), np.sin(angle)])
        size, noise = self.pixels.shape[::-1], random.uniform(0, 3)
        moved = cv2.warpAffine(
            self.pixels, np.c_[np.eye(2), shift], size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT
        )
        levels = mark(moved) * random.uniform(0.9, 1.05) + noise * random.standard_normal(
            moved.shape, np.float32
        )
        anchors = None if self.anchors is None else self.anchors + shift + random.normal(0, jitter, (2, 2))
        pixels = resaved(as_pixels(levels), int(random.choice([50, 70, 90, 100])))
        return Scene(pixels, anchors)


def staged(regions, random):
    """Lay regions before one camera as hands would lie: each in a place, size and turn of its own."""
    size, care = np.exp(random.uniform(np.log(0.8), np.log(1.9))), random.choice([0.1, 0.4, 1, 2, 3])
    own, side = (
        PALM.anchors() @ [1, 1j] - (1 + 1j) * (PALM.size - 1) / 2,
        max(320, int((230 + 50 * care) * size)),
    )
    for region in regions:
        turn = size * np.exp(care * complex(*random.normal(0, [0.04, 0.08])))
        places = own * turn + (1 + 1j) * side / 2 + care * size * complex(*random.normal(0, 12, 2))
        anchors = np.c_[places.real, places.imag]
        square, to_photo = cv2.resize(region, (PALM.size,) * 2), similarity(PALM.anchors(), anchors)
        yield Scene(
            cv2.warpAffine(square, to_photo, (side, side), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT), anchors
        )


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


def tilted(region, random):
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(region.shape[::-1])
    moved = corners + np.float32(random.normal(0, 0.06, (4, 2)) * region.shape[::-1])
    view = cv2.getPerspectiveTransform(corners, moved)
    return cv2.warpPerspective(region, view, region.shape[::-1], borderMode=cv2.BORDER_REFLECT)


def degraded(region, random):
    """Return a region as some other camera might show it, in some other light."""
    size, level = region.shape[::-1], region.mean()
    changes = (
        lambda each: tilted(each, random),
        lambda each: hard_shadow(each, random),
        lambda each: cv2.GaussianBlur(each, (0, 0), random.uniform(0.5, 2.5)),
        lambda each: cv2.resize(
            cv2.resize(each, None, None, *[random.uniform(0.4, 1)] * 2, cv2.INTER_AREA), size
        ),
        lambda each: as_pixels(level + (each - level) * random.uniform(0.4, 2.5)),
        lambda each: as_pixels(each + random.normal(0, random.uniform(1, 6), each.shape)),
        lambda each: cv2.addWeighted(each, 3, cv2.GaussianBlur(each, (0, 0), random.uniform(1, 3)), -2, 0),
        lambda each: cv2.createCLAHE(random.uniform(1, 4)).apply(each),
        lambda each: resaved(each, int(random.integers(20, 90))),
    )
    for change in changes:
        region = change(region) if random.random() < 0.3 else region
    return region
