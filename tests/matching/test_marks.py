import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tegata
from tegata.demo.hands import draw_hand, draw_palm
from tegata.matching.poc import Searcher
from tegata.matching.poc.agreement import score_agreement
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.marks import SIGNS, allowed_score, measure_cells, measure_discord, measure_lines
from tegata.pipeline import Pipeline

Y, X = np.mgrid[:160, :160]


def pixels(levels):
    return np.rint(levels).clip(0, 255).astype(np.uint8)


def grainy(image, depth=0.04, sigma=1.5):
    grain = cv2.GaussianBlur(np.random.default_rng(7).normal(size=image.shape[:2]), (0, 0), sigma)
    return pixels((image.T * (1 + depth * grain / grain.std()).T).T)


def specked(image):
    random, dirt = np.random.default_rng(7), np.ones(image.shape[:2])
    for _ in range(dirt.size // 100):
        cv2.circle(dirt, random.integers(dirt.shape[::-1]).tolist(), int(random.integers(1, 3)), 0.6, -1)
    return pixels((image.T * cv2.GaussianBlur(dirt, (0, 0), 0.7).T).T)


def scratched(image):
    random, cover = np.random.default_rng(3), np.zeros(image.shape[:2], np.uint8)
    for start in random.integers(image.shape[1::-1], size=(cover.size // 500, 2)):
        cv2.line(cover, start.tolist(), (start + random.integers(-50, 51, 2)).tolist(), 255, 1, cv2.LINE_AA)
    return pixels((image.T * (1 - cv2.GaussianBlur(cover / 400, (0, 0), 1)).T).T)


def watermarked(region):
    return cv2.putText(region.copy(), "SAMPLE", (8, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 240, 3)


def covered_in_text(region):
    marked = region.copy()
    for text, row in (("SAMPLE", 44), ("copy 27", 94), ("Lab XYZ", 144)):
        cv2.putText(marked, text, (2, row), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 240, 2)
    return marked


def faintly_covered(region):
    return cv2.addWeighted(region, 0.7, covered_in_text(region), 0.3, 0)


def bordered(region):
    return np.pad(region[12:-12, 12:-12], 12, constant_values=240)


def framed_in_a_pattern(region):
    pattern = draw_palm(99).copy()
    pattern[14:-14, 14:-14] = region[14:-14, 14:-14]
    return pattern


def matches(reference, probe):
    return tegata.compare(reference, probe, cropped=True).match


@pytest.mark.parametrize(
    "mark", [specked, watermarked, covered_in_text, faintly_covered, bordered, framed_in_a_pattern]
)
def test_a_shared_mark_does_not_make_strangers_match(mark):
    assert not any(matches(mark(draw_palm(1)), mark(draw_palm(other))) for other in range(2, 12))


@settings(max_examples=30)
@given(st.floats(0.02, 0.08), st.floats(0.7, 3), st.integers(2, 9))
def test_nor_does_fixed_grain(depth, sigma, other):
    assert not matches(*(grainy(draw_palm(person), depth, sigma) for person in (1, other)))


@pytest.mark.parametrize("mark", [grainy, specked])
def test_nor_does_dirty_glass_before_whole_hands(mark):
    first, *others = (mark(draw_hand(person)) for person in range(1, 5))
    assert not any(tegata.compare(first, other).match for other in others)


@pytest.mark.parametrize("way", [1, -1])
def test_what_stays_with_the_camera_while_the_hand_lies_elsewhere_is_no_skin(way):
    pipeline, hands = Pipeline.choose(), [scratched(draw_hand(person)) for person in range(1, 7)]
    templates = [pipeline.examine(hand).template for hand in hands[:3]]
    probes = [pipeline.examine(cv2.resize(hand[:, ::way], None, fx=1.5, fy=1.5)).template for hand in hands]
    search, everyone = Searcher(np.array(templates)), np.ones(3, bool)
    found = (score_agreement(search(probe, everyone, way < 0), make_layout()) for probe in probes)
    scores, signs = map(np.array, zip(*found, strict=True))
    own, alike = np.eye(6, 3, dtype=bool), signs[..., 0] > 0.5
    assert (signs[alike][:, SIGNS.index("with the camera")] == 1).all()
    assert (signs[own][:, SIGNS.index("elsewhere")] == 0).all()
    assert signs[alike & ~own][:, SIGNS.index("elsewhere")].max() == 1
    assert np.array_equal(scores >= pipeline.decider(1e-4).threshold(), own)


@pytest.mark.parametrize("mark", [np.copy, specked, grainy, lambda region: grainy(region, 0.08)])
def test_a_still_hand_and_a_copy_match_under_a_mark(mark):
    first, second = (
        pixels(mark(draw_palm(1)) + np.random.default_rng(n).normal(0, 2, X.shape)) for n in (0, 1)
    )
    copy = cv2.imdecode(cv2.imencode(".jpg", first, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], cv2.IMREAD_GRAYSCALE)
    assert matches(first, second)
    assert matches(first, copy)


def test_a_border_does_not_part_two_photos_of_a_palm():
    assert matches(bordered(draw_palm(1, 0)), bordered(draw_palm(1, 1)))


def test_a_hard_shadow_is_not_taken_for_a_mark():
    shaded = pixels(draw_palm(1, 1) * np.where(X + 0.5 * Y > 130, 0.45, 1))
    assert matches(draw_palm(1, 0), shaded)
    assert matches(draw_palm(1, 1), shaded)


def test_a_copy_scores_above_another_photo():
    palm = draw_palm(1)
    others = palm, cv2.GaussianBlur(palm, (0, 0), 2), draw_palm(1, 1)
    copy, blurred, retaken = (tegata.compare(palm, other, cropped=True) for other in others)
    assert blurred.match
    assert copy.score > retaken.score


def related(seed, shared, side):
    """Two textures with no blank pixel."""
    own, other = np.random.default_rng(seed).integers(-120, 121, (2, side, side))
    return (own | 1).astype(np.int8), (shared * own + (1 - shared) * other).astype(np.int16) | 1


@given(st.integers(0, 999), st.floats(0.2, 0.9))
def test_discord_and_cells_equal_their_plain_statements(seed, shared):
    reference, probe = related(seed, shared, 54)
    a, b = (each / np.linalg.norm(each) for each in (reference, probe))
    discord = np.linalg.norm(a - b) / np.linalg.norm(a + b)
    assert measure_discord(reference, probe) == pytest.approx(np.log(np.hypot(discord, 0.02)), abs=1e-4)
    a, b = (each.reshape(9, 6, 9, 6).astype(float) for each in (reference, probe))
    cells = 2 * (a * b).sum(axis=(1, 3)) / (a * a + b * b).sum(axis=(1, 3))
    assert measure_cells(reference, probe) == pytest.approx(
        (cells.mean(), cells.std(), np.mean(cells < 0)), abs=1e-6
    )


@given(st.integers(0, 999), st.floats(0, 1))
def test_lines_equal_the_structure_tensor_of_opencv(seed, shared):
    reference, probe = related(seed, shared, 54)
    x, y = (cv2.Scharr(reference + probe.astype(float), -1, *axis)[3:-3, 3:-3] for axis in ((1, 0), (0, 1)))
    cells = ((x + 1j * y) ** 2).reshape(8, 6, 8, 6).sum(axis=(1, 3)) / (x * x + y * y).sum()
    assert measure_lines(reference, probe) == pytest.approx(
        (abs(cells).sum(), abs(cells - cells.mean()).sum())
    )


@given(st.integers(0, 999))
def test_one_account_must_be_likelier_than_every_kind_of_mark(seed):
    random = np.random.default_rng(seed)
    signs, weights = random.standard_normal(5, np.float32), random.standard_normal((3, 4, 6), np.float32)
    odds = np.exp(weights @ np.r_[1, signs])
    assert allowed_score(signs, weights) == pytest.approx(odds.min(axis=1).max(), rel=1e-4)
