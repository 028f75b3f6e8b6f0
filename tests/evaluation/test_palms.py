from pathlib import Path

import pytest

from tegata import TegataError, evaluate
from tegata.cli import run
from tegata.demo.hands import draw_hand
from tegata.evaluation import Sample
from tegata.evaluation.groups import Grouper
from tegata.evaluation.palms import tell_palms_apart
from tegata.evaluation.results import Palms
from tegata.images import write_image
from tegata.pipeline import Pipeline


def sort(folders, probes=""):
    """A photo is a letter for its palm and one for its side. Photos of one palm match, and no others."""
    sides = {"l": "left", "r": "right", "?": None}
    samples = [
        Sample(Path(f"{label}/{photo}"), label, 1000 * ord(photo[0]), side=sides[photo[1]])
        for label, photos in folders.items()
        for photo in photos.split()
    ]
    judge = Pipeline.choose()
    labels, palms = tell_palms_apart(
        judge,
        Grouper(judge.matcher, judge.deciding_score),
        samples,
        {s.path for s in samples if s.path.name[0] in probes},
    )
    return [label for label in labels if label.startswith("x")], palms


ONE_PALM_EACH = dict.fromkeys("pqr", "al al al")


@pytest.mark.usefixtures("shade_matchers")
class TestRules:
    def test_two_groups_of_opposite_sides_are_two_palms_and_a_stray_stays_a_rejection(self):
        labels, palms = sort({"x": "al al ar br b? cr", **ONE_PALM_EACH})
        assert (labels, palms) == (3 * ["x/left"] + 3 * ["x/right"], Palms(("x",), (), ()))

    @pytest.mark.parametrize(
        "photos", ["al al ar ar", "al ar", "al al al bl", "a? a? a? b?", "al br cl dr el"]
    )
    def test_mirrored_and_poor_photos_split_nothing(self, photos):
        assert sort({"x": photos, **ONE_PALM_EACH})[1] is None

    @pytest.mark.parametrize(
        "photos", ["al al al br", "al br", "a? a? b? b?", "al al bl bl", 9 * "al " + "br br"]
    )
    def test_one_sign_alone_only_gives_a_hint(self, photos):
        labels, palms = sort({"x": photos, **ONE_PALM_EACH})
        assert (set(labels), palms) == ({"x"}, Palms((), (), ("x",)))

    def test_a_poor_photo_with_a_wrong_side_splits_nothing_among_folders_of_both_hands(self):
        labels, palms = sort({"x": "al al al br", **dict.fromkeys("pqr", "al al br br")})
        assert (set(labels), palms.split) == ({"x"}, ("p", "q", "r"))

    def test_one_sign_is_enough_where_most_labels_show_it(self):
        assert sort(dict.fromkeys("xy", "al al br"))[0] == ["x/left", "x/left", "x/right"]
        labels, palms = sort(dict.fromkeys("xy", "a? a? c? c? d?"))
        assert (labels, palms.by_scores) == (2 * ["x/palm 1"] + 3 * ["x/palm 2"], ("x", "y"))

    def test_probes_that_match_no_reference_are_no_second_palm(self):
        assert sort(dict.fromkeys("xy", "al al br br"), probes="b")[1].split == ()

    def test_a_refused_photo_is_rejected_by_one_palm_only(self, tmp_path, lay_out):
        folder = lay_out(tmp_path, a=[1, 2, 100, 101, None], b=[50, 51, 200, 201])
        result = evaluate(folder, cropped=True)
        assert (result.identities, result.genuine, result.decisions.frr) == (4, 4, 2 / 6)
        assert evaluate(folder, cropped=True, keep_labels=True).genuine == 12


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staff")
    for person, name in enumerate(("ann", "ben")):
        for shot in range(2):
            write_image(folder / name / f"right-{shot}.jpg", draw_hand(person, shot))
            write_image(folder / name / f"left-{shot}.jpg", draw_hand(person + 5, shot, left=True))
    for shot in range(4):  # One palm, which a front camera has mirrored twice.
        write_image(folder / "cy" / f"{shot}.jpg", draw_hand(9, shot, left=shot < 2))
    return folder


def test_an_enrolment_folder_is_evaluated_palm_by_palm(staff, capsys):
    assert run(["evaluate", str(staff)]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "5 identities" in said
    assert "Both hands lie under 'ann' and 'ben', so the palms were told apart" in said
    assert "EER 0% " in said


def test_one_photo_of_each_hand_gives_no_genuine_pair_and_says_why(staff):
    photos = sorted(staff.glob("*/*-0.jpg"))
    with pytest.raises(TegataError, match=r"no genuine pair.*Both hands"):
        evaluate(photos, [photo.parent.name for photo in photos])
