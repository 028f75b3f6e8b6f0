import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.neural_network import MLPRegressor

import tegata
from tegata.demo.hands import draw_hand, draw_palm
from tegata.demo.moving import film_hand
from tegata.matching.poc.marks import weigh
from tegata.matching.poc.pairs import TemplatePairs, mirror
from tegata.matching.poc.scoring import score_tried
from tegata.matching.poc.signs import Overlay, measure_cells, measure_lines, read_motion, read_pixels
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
@given(st.floats(0.005, 0.08), st.floats(0.7, 3), st.integers(2, 9))
def test_nor_does_fixed_grain(depth, sigma, other):
    assert not matches(*(grainy(draw_palm(person), depth, sigma) for person in (1, other)))


@pytest.mark.parametrize("mark", [grainy, specked])
def test_nor_does_dirty_glass_before_whole_hands(mark):
    first, *others = (mark(draw_hand(person)) for person in range(1, 5))
    assert not any(tegata.compare(first, other).match for other in others)


@pytest.mark.parametrize("edit", [lambda photo: photo[20:, 30:], np.rot90], ids=["trimmed", "turned"])
def test_nor_if_one_photo_was_edited(edit):
    first, *others = (grainy(draw_hand(person)) for person in range(1, 7))
    assert not any(tegata.compare(first, edit(other)).match for other in others)


@pytest.mark.parametrize("way", [1, -1])
def test_what_stays_with_the_camera_while_the_hand_lies_elsewhere_is_no_skin(way):
    pipeline, hands = Pipeline.choose(), [scratched(draw_hand(person)) for person in range(1, 7)]
    templates = [pipeline.examine(hand).template for hand in hands[:3]]
    probes = [pipeline.examine(cv2.resize(hand[:, ::way], None, fx=1.5, fy=1.5)).template for hand in hands]
    probes, everyone, with_camera = (
        [mirror(each) if way < 0 else each for each in probes],
        np.ones((6, 3), bool),
        [],
    )

    def note(found):
        with_camera.extend(read_motion(found)[0]["with the camera"][found.scores > 1.7])
        return found.scores

    threshold, own = pipeline.decider(1e-4).threshold(), np.eye(6, 3, dtype=bool)
    assert (score_tried(probes, np.array(templates), everyone, note)[~own] > threshold).any()
    assert set(with_camera) == {1}
    assert np.array_equal(score_tried(probes, np.array(templates), everyone) >= threshold, own)


@pytest.mark.parametrize(("mark", "lowest", "highest"), [(grainy, 2, 4), (np.copy, -1, 1)])
def test_a_mark_shows_on_the_same_pixels_of_both_photos_whatever_the_pose(mark, lowest, highest):
    hands = draw_hand(1), draw_hand(2, angle=25, scale=0.9)
    templates = np.array([Pipeline.choose().examine(mark(hand)).template for hand in hands])
    pairs = TemplatePairs(templates, templates, np.array([0]), np.array([1]))
    assert lowest < read_pixels(pairs, np.zeros((1, 6), np.complex64))["fit of a mark"] < highest


def test_nor_does_text_that_is_tiled_over_whole_hands():
    def tiled(hand):
        ink = covered_in_text(np.zeros((160, 160), np.uint8)) / 240
        cover = np.tile(ink, (9, 9))[: hand.shape[0], : hand.shape[1]]
        return pixels((hand.T * (1 - 0.35 * cover).T).T)

    templates = [tegata.template(tiled(draw_hand(person))) for person in range(1, 13)]
    matched = tegata.scores(templates, templates) >= Pipeline.choose().decider(1e-4).threshold()
    assert np.array_equal(matched, np.eye(12))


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


def related(seed, shared):
    """An overlay of two textures with no blank pixel, and its two images at a mean square of 1."""
    own, other = np.random.default_rng(seed).integers(-120, 121, (2, 1, 50, 50))
    both = (own | 1).astype(np.int8), (shared * own + (1 - shared) * other).astype(np.int16) | 1
    inner = (each[0, 1:-1, 1:-1].astype(float) for each in both)
    return Overlay.of(*both, rim=1), *(each / np.sqrt(np.mean(each**2)) for each in inner)


@given(st.integers(0, 999), st.floats(0.2, 0.9))
def test_discord_moments_and_cells_equal_their_plain_statements(seed, shared):
    overlay, a, b = related(seed, shared)
    discord = np.linalg.norm(a - b) / np.linalg.norm(a + b)
    assert overlay.discord() == pytest.approx(np.log(np.hypot(discord, 0.02)), abs=2e-3)
    for order in (3, 4):
        expected = stats.moment(a + b, order, axis=None, center=0) / np.mean((a + b) ** 2) ** (order / 2)
        assert overlay.moment(overlay.sum, order) == pytest.approx(expected, abs=2e-3)
    a, b = (each.reshape(8, 6, 8, 6) for each in (a, b))
    cells = 2 * (a * b).sum(axis=(1, 3)) / (a * a + b * b).sum(axis=(1, 3))
    assert np.ravel(measure_cells(overlay)) == pytest.approx([cells.std(), np.mean(cells < 0)], abs=1e-3)


@given(st.integers(0, 999))
def test_lines_equal_the_structure_tensor_of_opencv(seed):
    image = cv2.blur(np.random.default_rng(seed).standard_normal((50, 50), np.float32), (5, 2))
    x, y = (cv2.Scharr(image, -1, *axis)[1:-1, 1:-1] / 32 for axis in ((1, 0), (0, 1)))
    cells = ((x + 1j * y) ** 2).reshape(8, 6, 8, 6).sum(axis=(1, 3)) / (x * x + y * y).sum()
    expected = np.mean(x * x + y * y), abs(cells).sum(), abs(cells - cells.mean()).sum()
    assert np.ravel(measure_lines(image[None], np.ones_like(image[None]))) == pytest.approx(
        expected, rel=1e-3
    )


def test_weighing_equals_the_perceptron_of_scikit_learn():
    signs = np.random.default_rng(0).normal(size=(50, 3))
    model = MLPRegressor(hidden_layer_sizes=4, random_state=0).partial_fit(signs, signs[:, 0])
    weights = {
        "signs": dict(zip("abc", model.coefs_[0], strict=True)),
        "offsets": model.intercepts_[0],
        "gains": model.coefs_[1][:, 0],
        "constant": model.intercepts_[1][0],
    }
    assert weigh(dict(zip("cba", signs.T[::-1], strict=True)), weights) == pytest.approx(model.predict(signs))


def test_a_palm_that_lies_still_matches_while_its_fingers_move_its_anchors():
    first, *others = (tegata.template(frame) for frame in list(film_hand(3, 1))[:9:4])
    assert all(tegata.compare(first, other).match for other in others)
