import json
import pickle
import sys

import numpy as np
import pytest

import tegata
from tegata import Embedder, Gallery, PhotoError, TegataError
from tegata.cli import run
from tegata.errors import GalleryError, TemplateError, UndecidedError
from tegata.images import write_image
from tegata.matching import catalogue, create_matcher
from tegata.matching.protocols import Stack
from tegata.pipeline.own_calibration import read_calibration


class Distance:
    """A whole matcher that is no dataclass, and whose scores are negative."""

    name = variant = "distance"
    version = 1
    template_type = np.dtype((np.float32, 32 * 32))
    score_names = ("nearness",)

    def template(self, region):
        return np.float32(region).ravel()

    def references(self, templates, labels):
        return Stack(np.array(templates), labels)

    def score(self, probes, references, names):
        return -abs(np.array(probes)[:, None] - references.templates).mean(axis=2)[None]


@pytest.fixture
def files(tmp_path):
    return tmp_path / "staff.db", tmp_path / "staff.key"


@pytest.fixture
def _staff(files, mine, calibration, draw):
    with Gallery(*files, calibration=calibration, **mine) as gallery:
        gallery.enroll("ann", [draw(101), draw(101, 2)])
        gallery.enroll("bob", draw(102))


@pytest.fixture
def _installed(tmp_path, monkeypatch, mine):
    (package := tmp_path / "site" / "theirs-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    rows = f"distance = {__name__}:Distance\ndetail = {__name__}:detail\nbroken = nowhere:thing"
    (package / "entry_points.txt").write_text(f"[tegata.matchers]\n{rows}\nmisnamed = {__name__}:Distance\n")
    monkeypatch.setattr(sys.modules[__name__], "detail", mine["matcher"], raising=False)
    monkeypatch.syspath_prepend(package.parent)
    yield
    catalogue._plug_in.cache_clear()


def test_a_function_scores_the_cosine_of_its_vectors(draw, mine):
    photos = [draw(person // 2, person) for person in range(4)]
    vectors = np.array([mine["matcher"](photo).ravel() for photo in photos])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    table = tegata.scores(photos, photos, **mine)
    assert table == pytest.approx(vectors @ vectors.T, abs=1e-4)
    assert table[1, 2] == tegata.scores(photos[2], photos[1], **mine).item()


def test_it_is_evaluated_at_once_and_decides_once_calibrated(camera, draw, mine, calibration, files):
    result = tegata.evaluate(camera, **mine)
    assert (result.eer, result.decisions) == (0, None)
    with pytest.raises(UndecidedError, match="tegata calibrate"):
        tegata.compare(draw(101), draw(101, 1), **mine)
    with pytest.raises(UndecidedError, match="tegata calibrate"):
        Gallery(*files, **mine).enroll("ann", draw(101))
    assert not files[0].exists()
    decisions = [
        tegata.compare(draw(101), draw(who, 1), calibration=calibration, **mine) for who in (101, 102)
    ]
    assert [decision.match for decision in decisions] == [True, False]


def test_an_edited_function_loses_its_calibration_and_keeps_its_templates(draw, mine, calibration):
    stored = tegata.template(draw(101), **mine)
    edited = Embedder(lambda region: mine["matcher"](region)[::-1], name="detail")
    with pytest.raises(UndecidedError, match="another version"):
        tegata.compare(stored, stored, matcher=edited, calibration=calibration)
    assert tegata.scores([stored], [draw(101)], matcher=edited).item() == 1
    with pytest.raises(TemplateError, match=r"matcher detail.*matcher="):
        tegata.compare(stored, stored)


def test_faults_of_a_matcher_are_named(draw):
    class Namesake(Distance):
        name = "poc"

    class Doubles(Distance):
        template_type = np.dtype((np.float64, 32 * 32))

    def picky(region):
        if region.std() > 70:
            raise PhotoError("no face")
        return [1]

    for matcher, message in (
        (object(), "lacks name, variant"),
        (Distance, r"Pass Distance\(\)"),
        (Namesake(), "another name"),
        (Doubles(), "template_type"),
        (np.ravel, r"one size.*length=1024"),
        (lambda region: region.reshape(32, 32), r"160 x 160.*cannot reshape.*length=\.\.\."),
        (Embedder(lambda region: region.numpy()), "AttributeError"),
        (lambda region: [0, 0], "only zeros"),
        (lambda region: [1, np.nan], "no numbers"),
        (picky, "version=..., length=..."),
    ):
        with pytest.raises(TegataError, match=message):
            tegata.template(draw(1), matcher=matcher, cropped=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda scores: scores[0], "shape"),
        (lambda scores: scores.transpose(0, 2, 1), "shape"),
        (lambda scores: scores * np.nan, "no finite number"),
        (lambda scores: scores + np.inf, "no finite number"),
    ],
)
def test_faulty_scores_are_never_used(spoil, message, camera, draw, files):
    matcher, photos = Distance(), [draw(101, shot) for shot in range(3)]
    matcher.calibration = lambda modality, score: {-1: -3.0, -10: -3.0}
    matcher.score = lambda *given: spoil(Distance.score(matcher, *given))
    own = {"matcher": matcher, "cropped": True, "modality": "face"}
    with Gallery(*files, **own) as gallery:
        gallery.enroll("ann", photos[:2], force=True)
        for use in (
            lambda: tegata.scores(photos, photos[:2], **own),
            lambda: tegata.evaluate(camera, **own),
            lambda: tegata.calibrate(camera, **own),
            lambda: gallery.verify("ann", photos[2]),
        ):
            with pytest.raises(TegataError, match=f"matcher distance gave .*{message}"):
                use()


def test_of_two_namesakes_the_calibrated_one_decides(camera, mine, calibration):
    edited = Embedder(lambda region: mine["matcher"](region)[::2], name="detail")
    result = tegata.evaluate(camera, matcher=[edited, mine["matcher"]], cropped=True, calibration=calibration)
    assert [each.decisions is None for each in result.scores.values()] == [True, False]


def test_a_function_may_ask_for_colour(draw):
    framing = create_matcher("embedding").colour_framing
    matcher = Embedder(lambda region: region.mean(axis=(0, 1)), colour_framing=framing)
    red, grey = np.uint8(draw(1)[..., None] * [1, 0, 0]), draw(1)
    score = tegata.scores(red, grey, matcher=matcher, modality="face", cropped=True).item()
    assert score == pytest.approx(3**-0.5, abs=1e-4)


def test_an_object_serves_a_gallery(camera, draw, location, files):
    fitted = tegata.calibrate(camera, matcher=Distance(), cropped=True)
    with Gallery(location, files[1], matcher=Distance(), cropped=True, calibration=fitted) as gallery:
        gallery.enroll("ann", draw(101))
        probe = gallery.examine(draw(101, 1))
    with Gallery(location, files[1], matcher=Distance()) as gallery:
        assert (gallery.identify(probe).person, gallery.identify(draw(102)).person) == ("ann", None)


@pytest.mark.usefixtures("_staff")
def test_without_its_matcher_a_gallery_only_keeps_house(files, draw, mine, tmp_path):
    with Gallery(*files) as gallery:
        for ask in (gallery.verify, gallery.enroll):
            with pytest.raises(GalleryError, match=r"made with the matcher detail.*matcher="):
                ask("ann", draw(101, 1))
        assert len(gallery.show("ann").samples) == 2
        gallery.rename("ann", "anne")
        gallery.remove("bob")
        gallery.backup(tmp_path / "copy.db")
        assert [member.person for member in gallery.people()] == ["anne"]
    Gallery.restore(tmp_path / "copy.db", tmp_path / "new.db", files[1])
    with Gallery(tmp_path / "new.db", files[1], **mine) as gallery:
        gallery.rekey(tmp_path / "new.key")
        assert gallery.verify("anne", draw(101, 1))
    with pytest.raises(GalleryError, match="--matcher detail"):
        Gallery(*files, matcher=Distance())


@pytest.mark.usefixtures("_staff")
def test_only_enrolling_and_serving_keep_a_calibration(files, draw, mine, calibration, lay_out):
    other = tegata.calibrate(lay_out((who, who, shot) for who, shot in np.ndindex(9, 3)), **mine)
    first, second = (
        tegata.compare(draw(1), draw(1), calibration=each, **mine).threshold for each in (calibration, other)
    )
    assert first != second
    with Gallery(*files, **mine) as running, Gallery(*files, calibration=other, **mine) as visiting:
        assert visiting.verify("bob", draw(102, 1)).threshold == second
        assert running.verify("bob", draw(102, 1)).threshold == first
        visiting.enroll("cy", draw(103))
        assert running.verify("bob", draw(102, 1)).threshold == second
        with Gallery(*files, calibration=calibration, **mine) as serving:
            serving.create()
        visiting.enroll("di", draw(104))
        assert visiting.calibration() == read_calibration(calibration)
        with pytest.raises(UndecidedError):
            running.keep_calibration(None)
        assert running.verify("bob", draw(102, 1)).threshold == first


@pytest.mark.usefixtures("_staff")
def test_after_an_upgrade_a_gallery_waits_for_a_new_calibration(files, draw, mine, camera):
    later = Embedder(lambda region: mine["matcher"](region)[::2], name="detail")
    with Gallery(*files, matcher=later) as gallery:
        with pytest.raises(UndecidedError, match=r"gallery's calibration is for another version.*--keep"):
            gallery.identify(draw(101, 1))
        gallery.keep_calibration(tegata.calibrate(camera, matcher=later, cropped=True))
        assert gallery.identify(draw(101, 1)).person == "ann"


def test_a_calibration_overrides_a_matchers_own_until_it_is_dropped(camera, draw, files):
    matcher = Distance()
    matcher.calibration = lambda modality, score: {-1: -3.0, -10: -3.0}
    fitted = tegata.calibrate(camera, matcher=matcher, cropped=True)
    with Gallery(*files, matcher=matcher, cropped=True, calibration=fitted) as gallery:
        gallery.enroll("ann", draw(101))
        assert gallery.verify("ann", draw(101)).threshold == fitted.rates[3].threshold
        gallery.keep_calibration(None)
        assert (gallery.verify("ann", draw(101)).threshold, gallery.calibration()) == (-3, None)


@pytest.mark.usefixtures("_installed")
@pytest.mark.parametrize("name", ["distance", "detail"])
def test_an_entry_point_works_in_every_command(name, camera, draw, tmp_path, monkeypatch, capsys):
    def tegata_json(line, status=0):
        assert run([*line.split(), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    for photo, drawn in {"a": (101, 0), "b": (101, 1), "c": (102, 0)}.items():
        write_image(f"{photo}.png", draw(*drawn))
    own, place = f"--matcher {name} --cropped", "--gallery g.db --key g.key"
    threshold = tegata_json(f"calibrate {camera} --out c.json {own}")["rates"][3]["threshold"]
    assert tegata_json(f"evaluate {camera} {own} --calibration c.json")["threshold"] == threshold
    assert tegata_json(f"compare a.png c.png {own} --calibration c.json", 1)["threshold"] == threshold
    tegata_json(f"enroll ann a.png {own} {place} --calibration c.json")
    assert tegata_json(f"verify ann b.png {place}")["threshold"] == threshold
    assert tegata_json(f"identify b.png {place} --calibration c.json")[0]["person"] == "ann"
    tegata.calibrate(camera, "other.json", matcher=lambda region: region[:16, :16], cropped=True)
    assert run(f"identify a.png b.png {place} --calibration other.json".split()) == 2
    assert capsys.readouterr().err.count("other.json: this calibration is for") == 1
    assert tegata_json(f"thresholds {place} --keep c.json")["calibration"]["identities"] == 30
    with (
        Gallery("g.db", "g.key", calibration="c.json") as gallery,
        pickle.loads(pickle.dumps(gallery)) as copy,
    ):
        assert copy.verify("ann", tegata.template("b.png", matcher=name, cropped=True))


@pytest.mark.usefixtures("_installed")
def test_side_by_side_the_command_says_what_each_threshold_did(camera, calibration, capsys):
    line = f"evaluate {camera} --cropped --matcher distance --matcher detail --calibration {calibration}"
    assert run(line.split()) == 0
    said = capsys.readouterr().out
    assert "no calibrated threshold for distance:nearness" in said
    assert "threshold of detail:cosine for an FMR of 0.01% gave FMR 0%" in said


@pytest.mark.usefixtures("_installed")
@pytest.mark.parametrize(
    ("name", "message"),
    [("broken", "nowhere:thing"), ("misnamed", "called distance"), ("other", "embedding, broken, detail")],
)
def test_faults_of_an_entry_point_are_named(name, message):
    with pytest.raises(TegataError, match=message):
        create_matcher(name)
