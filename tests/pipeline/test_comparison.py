import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tegata.demo.hands import draw_hand, draw_palm
from tegata.errors import PhotoError, TegataError
from tegata.images import write_image
from tegata.pipeline import compare


@pytest.fixture
def palms(tmp_path):
    paths = tmp_path / "a.png", tmp_path / "b.png"
    for shot, path in enumerate(paths):
        write_image(path, draw_palm(0, shot))
    return paths


@pytest.mark.parametrize("matcher", ["poc", "sift"])
def test_a_hand_matches_itself_and_no_other(matcher):
    assert compare(draw_hand(0), draw_hand(0, 1, angle=100), matcher=matcher)
    assert not compare(draw_hand(0), draw_hand(1), matcher=matcher)


def test_every_form_of_a_photo_gives_the_same_decision(palms):
    reference, probe = palms
    with Image.open(probe) as image:
        forms = [probe, str(probe), probe.read_bytes(), image, np.asarray(image)]
        assert len({compare(reference, form, cropped=True) for form in forms}) == 1


def test_a_lower_fmr_raises_the_threshold_and_leaves_the_score(palms):
    lax, strict = (compare(*palms, cropped=True, fmr=fmr) for fmr in (1e-2, 1e-4))
    assert (lax.fmr, strict.fmr) == (1e-2, 1e-4)
    assert lax.threshold < strict.threshold
    assert lax.score == strict.score


def test_the_named_score_decides(palms):
    count, fused = (compare(*palms, cropped=True, score=name) for name in ("count", "fused"))
    assert 0 < count.score <= 1
    assert count.score != fused.score
    assert count.threshold != fused.threshold


@pytest.mark.parametrize(
    "option",
    [{"matcher": "no"}, {"score": "no"}, {"modality": "no"}, {"fmr": 0}, {"fmr": 2}, {"explain": "why.pdf"}],
    ids=str,
)
def test_bad_options_are_refused_before_a_photo_is_read(option):
    with pytest.raises(TegataError) as refusal:
        compare("missing.jpg", "missing.jpg", **option)
    assert not isinstance(refusal.value, PhotoError)


def test_a_matcher_that_learns_refuses_to_decide():
    with pytest.raises(TegataError, match="learns from several people"):
        compare("missing.jpg", "missing.jpg", matcher="eigenface")


def test_an_unknown_modality_is_called_so():
    with pytest.raises(TegataError, match="no modality 'ear'"):
        compare("missing.jpg", "missing.jpg", modality="ear")


def test_an_error_says_which_photo_is_at_fault(tmp_path):
    blank = np.zeros((480, 640), np.uint8)
    with pytest.raises(PhotoError, match=r"^the reference: "):
        compare(blank, draw_hand(0))
    with pytest.raises(PhotoError, match=r"^the probe: "):
        compare(draw_hand(0), blank)
    with pytest.raises(PhotoError, match=r"missing\.jpg: "):
        compare(draw_hand(0), tmp_path / "missing.jpg")


@pytest.mark.parametrize("matcher", ["poc", "sift"])
def test_explaining_writes_a_picture_and_leaves_the_decision(palms, tmp_path, matcher):
    picture = tmp_path / "new" / "why.png"
    explained = compare(*palms, cropped=True, matcher=matcher, explain=picture)
    assert explained == compare(*palms, cropped=True, matcher=matcher)
    with Image.open(picture) as image:
        assert image.format == "PNG"


@pytest.mark.parametrize("target", ["a.png", "b.png", "new/../b.png", "link.png"])
def test_the_picture_never_replaces_a_photo(palms, tmp_path, target):
    (tmp_path / "link.png").symlink_to(palms[0])
    before = [path.read_bytes() for path in palms]
    with Image.open(palms[1]) as probe, pytest.raises(TegataError, match="would be overwritten"):
        compare(palms[0], probe, cropped=True, explain=tmp_path / target)
    assert [path.read_bytes() for path in palms] == before


def test_matplotlib_is_imported_only_to_explain(palms):
    program = (
        "import sys; from tegata.pipeline import compare; compare(*sys.argv[1:], cropped=True); "
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, *palms], check=False).returncode == 0
