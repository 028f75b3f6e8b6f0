import cv2
import numpy as np
import pytest

from tegata import compare
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand
from tegata.demo.moving import film_hand, film_head
from tegata.errors import PhotoError, TegataError
from tegata.images import encode_image, to_grey
from tegata.liveness import Collector, Watch, alike, following, repeats, watch_frames
from tegata.liveness import hand as following_hands
from tegata.pipeline import Pipeline

WALL = np.full((480, 640, 3), 90, np.uint8)


def bent(picture, seed, frames=10):
    """A picture that is tilted and made to ripple, ever more."""
    rng = np.random.default_rng(seed)
    corners = np.float32([(0, 0), (640, 0), (640, 480), (0, 480)])
    pull, (across, down) = rng.uniform(-70, 70, (4, 2)), rng.uniform(-18, 18, 2)
    y, x = np.indices(picture.shape[:2], np.float32)
    for share in np.linspace(0, 1, frames):
        waved = np.float32(x + share * across * np.sin(y / 60)), np.float32(y + share * down * np.sin(x / 70))
        tilt = cv2.getPerspectiveTransform(corners, np.float32(corners + share * pull))
        view = cv2.remap(picture, *waved, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        yield cv2.warpPerspective(view, tilt, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def other_film(pipeline, person, take=0):
    return list((film_hand if pipeline.modality == "palm" else film_head)(person, take))


def frame_numbers(evidence):
    return {int(probe.region.name.removeprefix("frame ")) for probe in evidence.probes}


def test_the_asked_movement_is_live_and_its_probes_match_their_owner(filmed):
    pipeline, frames = filmed
    watch = Watch(pipeline)
    answers = [watch.see(frame) for frame in frames]
    assert [answers[0].step, answers[-1].step] == ["curl" if pipeline.modality == "palm" else "turn", "done"]
    assert [each.progress for each in answers] == sorted(each.progress for each in answers)
    assert watch.evidence.live
    assert 1 <= len(watch.evidence.probes) <= 3
    draw = draw_hand if pipeline.modality == "palm" else draw_face
    best = watch.evidence.probes[0].region.pixels
    regions = [pipeline.examine(draw(person, 5)).region.pixels for person in (1, 2)]
    options = {"modality": pipeline.modality, "matcher": "poc", "cropped": True}
    assert [compare(best, region, **options).match for region in regions] == [True, False]


@pytest.mark.parametrize(
    "change",
    [
        lambda frames: frames[::2],
        lambda frames: [frame for frame in frames for _ in range(6)],
        lambda frames: frames[8:],
        lambda frames: [WALL] * 20 + frames,
        lambda frames: list(map(to_grey, frames)),
        lambda frames: [frame[:, ::-1] for frame in frames],
    ],
    ids=["few frames", "many frames", "only the way back", "late", "grey", "mirrored"],
)
def test_the_movement_is_live_however_it_is_filmed(filmed, change):
    pipeline, frames = filmed
    assert watch_frames(pipeline, change(frames)).live


def test_spreading_the_fingers_is_live_too(palms):
    assert watch_frames(palms, (draw_hand(2, spread=spread) for spread in np.linspace(0, 1.3, 10))).live


@pytest.mark.parametrize("seed", range(4))
def test_a_bent_picture_is_not_live(filmed, seed):
    pipeline, frames = filmed
    evidence = watch_frames(pipeline, bent(frames[0], seed))
    assert (evidence.live, len(evidence.probes), evidence.mark) == (False, 1, b"")
    assert "Slowly" in evidence.advice


def test_two_photos_are_not_live_whether_cut_together_or_dissolved(filmed):
    pipeline, frames = filmed
    first, second = frames[0], frames[7]
    cut = [frame for pair in zip(bent(first, 0), bent(second, 0), strict=True) for frame in pair]
    dissolved = [cv2.addWeighted(first, 1 - share, second, share, 0) for share in np.linspace(0, 1, 12)]
    assert not watch_frames(pipeline, cut).live
    assert not watch_frames(pipeline, dissolved).live


def test_a_movement_does_not_vouch_for_the_photo_of_another(filmed):
    pipeline, frames = filmed
    photo = other_film(pipeline, 2)[0]
    evidence = watch_frames(pipeline, [photo] * 3 + frames[2:] + [photo] * 3)
    assert evidence.live
    assert frame_numbers(evidence) <= set(range(4, 18))
    assert not watch_frames(pipeline, [photo, photo, frames[5], frames[7], photo, photo]).live


def test_a_movement_does_not_vouch_for_a_larger_photo_beside_it(palms, hand):
    photo = cv2.resize(draw_hand(2), None, fx=1.5, fy=1.5)[:, 160:800]
    wide = [np.pad(frame, ((120, 120), (0, 640), (0, 0)), "edge") for frame in hand]
    for frame in wide[1:]:
        frame[:, 640:] = photo
    victim = palms.examine(photo)
    assert alike(palms.examine(wide[1]), [victim])
    assert not alike(victim, watch_frames(palms, wide).probes)


def test_nobody_and_the_distant_are_told_what_to_do(filmed):
    pipeline, frames = filmed
    watch = Watch(pipeline)
    nobody = watch.see(WALL)
    assert (nobody.step, nobody.present) == ("show", False)
    assert watch.give_up().probes == ()
    distant = np.pad(frames[0][::3, ::3], ((100, 100), (130, 130), (0, 0)), "edge")
    assert watch.see(distant).step == "closer"
    assert "closer" in watch.give_up().advice


def test_the_back_of_a_hand_is_to_be_turned_over(palms, hand, monkeypatch):
    read = following_hands.read_landmarks
    monkeypatch.setattr(following_hands, "read_landmarks", lambda *args: read(*args)._replace(palm_chance=0))
    watch = Watch(palms)
    assert [watch.see(frame).step for frame in hand[:8]][-1] == "turn_over"
    assert not watch.finish().live


def test_a_hand_that_cannot_count_costs_little_and_counts_only_by_the_full_network(palms, hand, monkeypatch):
    watch, read, quick = Watch(palms), following_hands.read_landmarks, []

    def noting(*arguments):
        quick.append(len(arguments) > 2)
        return read(*arguments)._replace(palm_chance=chance)

    monkeypatch.setattr(following_hands, "read_landmarks", noting)
    watch.see(hand[0])
    monkeypatch.setattr(following_hands, "spot_hands", lambda pixels: [])
    chance = 0
    assert {watch.see(frame).step for frame in [hand[4], hand[0]] * 15} == {"turn_over"}
    assert (len(quick) <= 17, quick.count(False)) == (True, 1)
    chance, quick[:] = 1, []
    assert next(at for at, frame in enumerate(hand[4:]) if watch.see(frame).step != "turn_over") < 3
    assert quick == [True, False]


def test_a_still_hand_costs_one_search_and_no_template(palms, hand, monkeypatch):
    watch = Watch(palms)
    watch.see(hand[0])
    for name in ("read_landmarks", "spot_hands"):
        monkeypatch.delattr(following_hands, name)
    monkeypatch.delattr(type(palms.matcher), "template")
    assert {watch.see(hand[0]).step for _ in range(30)} == {"curl"}


def test_a_held_pose_is_decoded_seldom_and_the_movement_after_it_is_live(filmed, monkeypatch):
    (pipeline, frames), read, decoded = filmed, following.read_photo, []
    monkeypatch.setattr(
        following, "read_photo", lambda frame, **size: decoded.append(1) or read(frame, **size)
    )
    watch = Watch(pipeline)
    assert len({watch.see(frames[0]) for _ in range(30)}) == 1
    assert len(decoded) <= 15
    assert "done" in {watch.see(frame).step for frame in frames}


def test_a_replay_is_known_and_another_take_is_not(filmed):
    pipeline, frames = filmed
    mark = watch_frames(pipeline, frames).mark
    again = [encode_image(cv2.resize(frame, (560, 420)), quality=60) for frame in frames[1::2]]
    others = [watch_frames(pipeline, other_film(pipeline, 1, take)).mark for take in (1, 2)]
    assert {len(each) for each in (mark, *others)} == {31}
    assert repeats(watch_frames(pipeline, again).mark, [b"", *others, mark])
    assert not repeats(mark, others)
    assert not repeats(mark, [])
    assert not repeats(b"", [b""])


def test_one_pose_in_common_with_an_old_mark_is_chance():
    random = np.random.default_rng(0)
    first, second, third, *rest = (random.bytes(10) for _ in range(6))
    tolerance = bytes([20])
    mark = tolerance + first + second + third
    one, two = tolerance + rest[0] + first + rest[1], tolerance + third + rest[2] + first
    since = [tolerance + random.bytes(30) for _ in range(10)]
    assert repeats(mark, [one, *since[1:]])
    assert not repeats(mark, [one, *since])
    assert repeats(mark, [two, *since])


def test_an_unreadable_frame_is_refused_and_the_attempt_goes_on(palms, hand):
    watch = Watch(palms)
    with pytest.raises(PhotoError, match="not an image"):
        watch.see(b"no frame")
    for frame in (np.zeros((1, 1), np.uint8), np.zeros((2, 3000, 3), np.uint8), *hand):
        watch.see(frame)
    assert watch.evidence.live


@pytest.mark.parametrize("kind", [Watch, Collector])
def test_regions_cannot_be_followed(kind):
    with pytest.raises(TegataError, match="cropped"):
        kind(Pipeline.choose(cropped=True))
