import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import tegata
from tegata.cli import run
from tegata.demo.faces import draw_face, draw_face_region
from tegata.demo.hands import draw_palm
from tegata.errors import ModelError, PhotoError, TegataError
from tegata.gallery import search
from tegata.images import read_photo, to_grey, write_image
from tegata.matching.embedding import EmbeddingMatcher
from tegata.matching.embedding.description import Description, align, describe
from tegata.matching.embedding.matcher import shipped_crowding
from tegata.networks import runtime, table
from tegata.pipeline import Pipeline
from tegata.regions.face import find_face

MATCHER = EmbeddingMatcher()
PORTRAIT = data.astronaut()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    for person in range(12):
        for shot in (0, 1):
            write_image(folder / f"p{person}" / f"{shot}.jpg", draw_face(person, shot))
    return folder


@given(seed=st.integers(0, 2**32 - 1), apart=st.floats(0.01, 0.05))
def test_a_score_is_the_formula_and_the_same_either_way_round(seed, apart):
    rng, crowding = np.random.default_rng(seed), shipped_crowding()
    vectors = rng.normal(0, 0.1, 128) + rng.normal(0, apart, (2, 128))
    faces = [Description(each / np.linalg.norm(each), rng.uniform(0, 0.1, 4)) for each in vectors]
    templates = [MATCHER.template_of(face, crowding) for face in faces]
    (scores,) = MATCHER.score(templates, MATCHER.references(templates, "ab"), MATCHER.score_names)
    logs = [crowding.offset + np.hstack(face) @ np.hstack(crowding[1:]) for face in faces]
    expected = 1 - (abs(1 - faces[0].direction @ faces[1].direction) / 0.12) ** np.exp(-sum(logs))
    assert scores[0, 1] == scores[1, 0] == pytest.approx(expected, abs=0.002)
    assert scores.diagonal().tolist() == [1, 1]


@pytest.mark.parametrize(
    "change",
    [
        np.fliplr,
        np.rot90,
        to_grey,
        lambda photo: photo // 4,
        lambda photo: photo[60:185, 175:278],
        lambda photo: cv2.resize(photo, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA),
    ],
    ids=["mirrored", "sideways", "grey", "dim", "tight", "small"],
)
@pytest.mark.parametrize("cropped", [False, True])
def test_the_portrait_matches_its_altered_copy(change, cropped):
    assert tegata.compare(PORTRAIT, change(PORTRAIT), modality="face", cropped=cropped).score > 0.7


def test_the_aligned_face_has_its_eyes_where_the_network_expects_them():
    span, row = table.FACE_EMBEDDING.eyes
    expected = 150 * np.array([[0.5 - span / 2, row], [0.5 + span / 2, row]])
    assert np.abs(find_face(align(np.rot90(PORTRAIT))).anchors - expected).max() < 4


def test_each_flaw_is_seen_by_itself():
    face = Pipeline(MATCHER, "face").examine(PORTRAIT).region.surround.colour
    shaded = face.copy()
    shaded[62:94, 44:148] //= 8
    flawed = [cv2.GaussianBlur(face, (0, 0), 3), shaded, face // 6, face[50:160, 48:144]]
    assert not describe(face).flaws.any()
    assert [describe(each).flaws.argmax() for each in flawed] == [0, 1, 2, 3]
    assert all(describe(each).flaws.any() for each in flawed)
    assert (shipped_crowding().flaws > 0).all()


@pytest.mark.parametrize("picture", [draw_palm(0), np.full((192, 192), 128, np.uint8), data.gravel()])
def test_a_crop_without_a_face_is_refused_rather_than_matched(picture):
    with pytest.raises(PhotoError, match="the reference: no face"):
        tegata.compare(picture, picture, modality="face", cropped=True)


@pytest.mark.parametrize(
    ("choices", "name"),
    [
        ({"modality": "face"}, "embedding"),
        ({"modality": "face", "scores": ["similarity"]}, "embedding"),
        ({"modality": "face", "scores": ["fused"]}, "poc"),
        ({"modality": "face", "ransac": True}, "poc"),
        ({"modality": "face", "matcher": "sift"}, "sift"),
        ({"matcher": "embedding"}, "embedding"),
        ({}, "poc"),
    ],
    ids=str,
)
def test_it_is_the_default_for_faces(choices, name):
    assert Pipeline.choose(**choices).matcher.name == name


def test_it_is_not_for_palms():
    with pytest.raises(TegataError, match="for faces"):
        tegata.compare(draw_palm(0), draw_palm(0), cropped=True, matcher="embedding", modality="palm")


def test_to_name_it_is_to_ask_for_faces():
    faces = draw_face(1, 0), draw_face(1, 1)
    assert tegata.compare(*faces, matcher="embedding") == tegata.compare(*faces, modality="face")


def test_its_thresholds_rise_and_stay_within_reach():
    thresholds = [Pipeline(MATCHER, "face").decider(fmr).threshold() for fmr in np.logspace(-1, -10, 19)]
    assert thresholds[0] > 0
    assert (np.diff(thresholds) > 0).all()
    assert thresholds[-1] < 1
    assert table.FACE_EMBEDDING.file.sha256[:12] in MATCHER.version


def test_evaluate_tells_the_drawn_people_apart(folder, capsys):
    assert run(["evaluate", str(folder), "--modality", "face", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["settings"]["matcher"], result["failed"], result["eer"]) == ("embedding", [], 0)
    assert (result["decisions"]["fmr"], result["decisions"]["fnmr"]) == (0, 0)


def test_a_gallery_searches_by_sketches_and_refuses_a_blurred_face(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "SHORT_LIST", 2)
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key", modality="face") as gallery:
        assert not gallery.enroll_folder(folder).failed
        assert [gallery.identify(draw_face(person, 2)).person for person in (3, 7)] == ["p3", "p7"]
        assert not gallery.identify(PORTRAIT)
        assert not gallery.verify("p3", draw_face(4, 2))
        with pytest.raises(PhotoError, match="blurred"):
            gallery.enroll("astronaut", cv2.GaussianBlur(PORTRAIT, (0, 0), 2.5))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("person", "colour"), [(0, (0x14, 0x75, 0x3C)), (1, (0xB3, 0x26, 0x1E))])
def test_the_explanation_shows_both_faces_and_the_score_in_the_verdicts_colour(tmp_path, person, colour):
    photos = draw_face_region(0), draw_face_region(person, 1)
    tegata.compare(*photos, modality="face", cropped=True, explain=tmp_path / "why.png")
    picture = read_photo(tmp_path / "why.png").pixels
    assert find_face(picture[140:720, :470]).quality > 0
    assert find_face(picture[140:720, 470:930]).quality > 0
    assert (picture[220:630, 1080:] == colour).all(axis=2).any(axis=1).all()
    assert (picture[:, -10:] == 255).all()  # No text runs off the edge.


def test_without_its_model_a_run_ends_at_once_and_makes_no_gallery(folder, tmp_path, monkeypatch):
    damaged = shutil.copy(__file__, tmp_path / "dlib_face_recognition_resnet_model_v1.dat")
    monkeypatch.setenv("TEGATA_MODELS", str(damaged.parent))
    monkeypatch.delitem(runtime._idle, table.FACE_EMBEDDING, raising=False)
    runtime._graph.cache_clear()
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key", modality="face") as gallery:
        for work in (
            gallery.create,
            lambda: gallery.enroll_folder(folder),
            lambda: tegata.evaluate(folder, modality="face"),
        ):
            with pytest.raises(ModelError, match="tegata models install"):
                work()
    assert not (tmp_path / "a.db").exists()
