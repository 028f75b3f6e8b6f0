"""Real inputs for features.py, laid out in the current folder. Sets are links to the data."""

from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from common import DATA

from tegata.images import read_photo, write_image
from tegata.images.folders import find_photos
from tegata.images.frames import read_frames

VIDEO = DATA / "hand-videos" / "hand2.mp4"
_FRAMES = 90  # In these the fingers curl and open.
_WELL_KNOWN = 10  # photos of a person


def enlarged(photo: Path, name: str, width: int = 8000) -> Path:
    """Widen a square photo to 4:3, and enlarge it. A sensor's noise makes it about as hard to decode."""
    small = read_photo(photo).pixels
    wide = np.pad(small, [(0, 0), (len(small) // 6,) * 2, (0, 0)], mode="edge")
    large = cv2.resize(wide, (width, width * 3 // 4), interpolation=cv2.INTER_CUBIC)
    write_image(name, cv2.add(large, np.random.default_rng(0).integers(8, size=large.shape, dtype=np.uint8)))
    return Path(name).absolute()


def heic(photo: Path) -> Path:
    path, pixels = Path(f"{photo.stem}.heic").absolute(), read_photo(photo).pixels
    size = pixels.shape[1::-1]
    pillow_heif.encode("RGB", size, pixels.tobytes(), path, quality=50, enc_params={"preset": "ultrafast"})
    return path


def enlarged_frames() -> Path:
    """Return a folder with the start of the video, at twice its size."""
    for at, frame in zip(range(_FRAMES), read_frames(VIDEO), strict=False):
        write_image(f"frames/{at}.jpg", cv2.resize(frame.pixels, None, fx=2, fy=2))
    return Path("frames").absolute()


def linked(name: str, photos: list[Path]) -> Path:
    """Return a labelled folder of just these photos."""
    for photo in photos:
        (link := Path(name, photo.parent.name, photo.name)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(photo.absolute())
    return Path(name).absolute()


def hands(first: int, people: int) -> list[Path]:
    """Return the photos of some people of casia."""
    return [each for each in find_photos(DATA / "casia") if 0 <= int(each.parent.name[:4]) - first < people]


def faces() -> list[list[Path]]:
    """Return the photos of each person who has many in lfw, but for those whom anything was tuned on."""
    tuned = set((DATA / "lfw" / "pairsDevTrain.txt").read_text().split())
    people = (
        sorted(each.glob("*.jpg")) for each in sorted((DATA / "lfw").iterdir()) if each.name not in tuned
    )
    return [photos for photos in people if len(photos) >= _WELL_KNOWN]


def pair_list(each: int) -> Path:
    """Return lfw's list, cut to so many genuine and so many impostor pairs in each fold."""
    head, *lines = (DATA / "lfw" / "pairs.txt").read_text().splitlines()
    folds, whole = map(int, head.split())
    kept = [line for at, line in enumerate(lines) if at % whole < each]
    (path := Path(f"pairs-{each}.txt").absolute()).write_text("\n".join([f"{folds}\t{each}", *kept]))
    return path
