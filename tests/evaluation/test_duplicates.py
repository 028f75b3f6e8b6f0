from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tegata.demo.hands import draw_hand
from tegata.evaluation import AllPairs, Sample, evaluate
from tegata.evaluation.duplicates import COPYING, find_duplicates, make_miniature
from tegata.images import read_photo
from tegata.images.labels import LabelledPhoto


@pytest.mark.parametrize("protocol", [{}, {"enroll": 2}])
def test_copies_are_found_however_they_were_saved_and_other_shots_are_not(tmp_path, protocol):
    for person in range(2):
        (tmp_path / f"p{person}").mkdir()
        for shot in range(2):
            Image.fromarray(read_photo(draw_hand(person, shot)).pixels).save(
                tmp_path / f"p{person}/{shot}.png"
            )
    with Image.open(tmp_path / "p0/0.png") as photo:
        photo.convert("L").save(tmp_path / "p0/grey.jpg", quality=60)
        photo.resize((photo.width * 2 // 3, photo.height * 2 // 3)).save(tmp_path / "p1/small.jpg")
    (group,) = evaluate(tmp_path, **protocol).details.duplicates
    assert [(each.label, each.path.name) for each in group] == [
        ("p0", "0.png"),
        ("p0", "grey.jpg"),
        ("p1", "small.jpg"),
    ]


def test_copies_are_found_across_blocks_and_blank_photos_are_none():
    pictures = np.random.default_rng(0).integers(256, size=(2 * COPYING.rows + 9, 20, 20), dtype=np.uint8)
    pictures[[200, -1]], pictures[4], pictures[7:9] = pictures[150], pictures[3], 90
    photos = [LabelledPhoto(Path(str(index)), "a") for index in range(len(pictures))]
    groups = find_duplicates(photos, np.array([make_miniature(each) for each in pictures]))
    assert groups == ((photos[3], photos[4]), (photos[150], photos[200], photos[-1]))


def test_what_goes_to_workers_shows_nothing_around_the_region(shade_matcher):
    samples = [Sample(Path(name), name, 0, miniature=np.ones(4)) for name in "ab"]
    assert [each.miniature for each in AllPairs().pair(shade_matcher(), samples).probes] == [None, None]
