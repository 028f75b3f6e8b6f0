from tegata.demo.hands import draw_hand
from tegata.liveness import Collector, alike


def show(collector, frames):
    return [collector.see(frame) for frame in frames][-1]


def test_three_frames_of_each_hand_are_collected(palms, hand):
    collector = Collector(palms)
    halfway = show(collector, hand * 2)
    assert (halfway.step, halfway.progress, collector.sides, collector.done) == ("other_hand", 0.5, 1, False)
    assert show(collector, [draw_hand(1, left=True)] * 15).step == "done"
    assert [probe.region.detection.side for probe in collector.probes] == ["right"] * 3 + ["left"] * 3
    assert collector.done


def test_a_half_closed_hand_is_asked_to_open(palms):
    collector = Collector(palms)
    assert show(collector, [draw_hand(1, curl=1)] * 15).step == "open"
    assert collector.probes == []


def test_frames_of_two_people_are_never_mixed(palms, hand):
    collector, other = Collector(palms), draw_hand(2)
    show(collector, [hand[0]] * 8 + [other] * 15)
    assert [alike(probe, [palms.examine(other)]) for probe in collector.probes] == [True] * 3


def test_a_frame_that_the_gallerys_matcher_would_call_a_mismatch_is_left_out(palms, hand, monkeypatch):
    score, calls = type(palms.matcher).score, iter([0, 1, 0, 0, 0])

    def doubting(matcher, probes, references, names):
        """Only the templates of probes know their place."""
        return score(matcher, probes, references, names) * (next(calls) if probes[0]["place"].any() else 1)

    monkeypatch.setattr(type(palms.matcher), "score", doubting)
    show(collector := Collector(palms), [hand[0]] * 15)
    assert (collector.sides, len(collector.probes)) == (1, 2)


def test_a_face_is_collected_when_it_looks_at_the_camera(faces, head):
    collector = Collector(faces)
    assert show(collector, [head[7]] * 15).step == "face"
    assert show(collector, [head[0]] * 15).step == "done"
    assert (len(collector.probes), collector.sides) == (3, 1)
