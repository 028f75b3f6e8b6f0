from dataclasses import replace

import cv2
import numpy as np
import pytest

from tegata import etc
from tegata.cli import run
from tegata.demo.faces import draw_face_region
from tegata.images import read_photo, write_image
from tegata.keys import Key
from tegata.regions.preparation import prepare_face
from tegata.scrambling import scramble
from tegata.scrambling.audit import run as auditing
from tegata.scrambling.audit.posture import Posture
from tegata.scrambling.audit.seams import guess_block

KEY = Key("etc", bytes(range(32)))


@pytest.fixture(scope="module")
def faces():
    return [draw_face_region(person) for person in range(10)]


def alike(found, plain):
    """Equal up to an overall turn, flip or inversion."""
    views = [np.rot90(each, quarters) for each in (plain, plain.T, ~plain, ~plain.T) for quarters in range(4)]
    return any(np.array_equal(found, view) for view in views)


@pytest.mark.parametrize("lighting", ["none", "corrected"])
def test_faces_for_matching_are_recovered_exactly(faces, tmp_path, capsys, lighting):
    for person, face in enumerate(faces):
        write_image(tmp_path / "in" / f"{person}/0.png", face)
    etc.encrypt(
        tmp_path / "in", tmp_path / "held", key=KEY, for_matching=True, cropped=True, lighting=lighting
    )
    assert run(["etc", "audit", str(tmp_path / "held"), "--out", str(tmp_path / "seen")]) == 0
    assert "10 of 10 images reassembled without the key" in capsys.readouterr().out
    for person, face in enumerate(faces):
        assert alike(read_photo(tmp_path / "seen" / f"{person}/0.png").pixels, prepare_face(face, lighting))


def test_a_mixed_folder_without_headers(faces, tmp_path, monkeypatch):
    monkeypatch.setattr(auditing, "_LIMITS", replace(auditing._LIMITS, blocks=100))
    held, oblong = tmp_path / "held", [cv2.resize(face, (96, 128)) for face in faces]
    for person, face in enumerate(oblong):
        write_image(held / f"{person}.png", scramble(np.dstack([face] * 3), KEY, block=16))
    write_image(held / "large.png", scramble(cv2.resize(faces[0], (160, 160)), KEY))
    write_image(held / "plain.png", faces[0])
    (held / "broken.png").touch()
    result = etc.audit(held, tmp_path / "seen")
    assert (result.whole, result.partial, result.untried, result.plain, len(result.failed)) == (
        10,
        0,
        1,
        1,
        1,
    )
    seen = read_photo(tmp_path / "seen" / "3.png").pixels
    assert seen.shape == (128, 96)
    assert alike(seen, oblong[3])


@pytest.mark.parametrize("block", [2, 4, 8, 16])
def test_the_block_size_shows(faces, block):
    assert guess_block(scramble(prepare_face(faces[0], "none"), KEY, block=block)) == block


def test_noise_is_not_called_whole():
    noise = np.random.default_rng(0).integers(0, 256, (5, 32, 32), np.uint8)
    assert not auditing.reassemble(noise, 8)[1]


@pytest.mark.parametrize("person", range(8))
def test_a_face_is_stood_upright_from_any_turn(person):
    face = prepare_face(draw_face_region(person))
    for turned in (face, face[::-1], face.T, face[::-1].T):
        posture = replace(Posture.guess(turned[None], face.shape), invert=False)
        assert np.array_equal(posture.apply(turned), face)
