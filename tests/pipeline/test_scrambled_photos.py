"""EtC images are matched as they are, and never mixed."""

import json
import shutil

import pytest

from tegata import PhotoError, TegataError, compare, etc, evaluate
from tegata.cli import run
from tegata.demo.faces import draw_face_region
from tegata.images import write_image
from tegata.keys import Key

KEY = Key("etc", bytes(32))
KINDS = {
    "etc": {"key": KEY},
    "other key": {"key": Key("etc", bytes(range(32)))},
    "other block": {"key": KEY, "block": 16},
    "other lighting": {"key": KEY, "lighting": "none"},
}


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faces")
    for person in range(3):
        for shot in range(3):
            write_image(folder / "plain" / f"p{person}" / f"{shot}.png", draw_face_region(person, shot))
    for kind, options in KINDS.items():
        etc.encrypt(folder / "plain", folder / kind, for_matching=True, cropped=True, **options)
    return folder


@pytest.mark.parametrize(("kind", "lighting"), [("etc", []), ("other lighting", ["--lighting", "none"])])
def test_etc_images_choose_eigenface_and_give_the_plain_result(faces, capsys, kind, lighting):
    def result(*arguments):
        options = ["--enroll", "1", "--kernel", "poly", "--components", "1", "--json"]
        assert run(["evaluate", *map(str, arguments), *options]) == 0
        printed = json.loads(capsys.readouterr().out)
        settings = printed["settings"] | {"folder": None, "cropped": None}
        return printed | {"seconds": None, "settings": settings}

    scrambled = result(faces / kind)
    plain = ["--cropped", "--modality", "face", "--matcher", "eigenface", *lighting]
    assert scrambled == result(faces / "plain", *plain)
    assert (scrambled["genuine"], scrambled["impostor"], list(scrambled["scores"])) == (6, 12, ["margin"])


@pytest.mark.parametrize("other", ["plain", "other key", "other block", "other lighting"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_mix_ends_the_run_and_names_two_files(faces, other, order):
    first, second = [faces / "etc", faces / other][::order]
    with pytest.raises(TegataError, match="cannot be compared") as refusal:
        evaluate(first, probes=second)
    assert not isinstance(refusal.value, PhotoError)
    assert all(str(folder / "p0" / "0.png") in str(refusal.value) for folder in (first, second))


def test_a_broken_first_photo_fails_alone(faces, tmp_path):
    folder = shutil.copytree(faces / "etc", tmp_path / "etc")
    (folder / "p0" / "0.png").write_bytes(b"")
    result = evaluate(folder, enroll=1)
    assert (len(result.failed), result.genuine) == (1, 5)


def test_other_matchers_refuse_etc_images(faces):
    with pytest.raises(TegataError, match=r"0\.png: the matcher sift cannot use an EtC image"):
        evaluate(faces / "etc", matcher="sift")
    with pytest.raises(TegataError, match=r"1\.png: the matcher poc cannot use an EtC image"):
        compare(faces / "plain/p0/0.png", faces / "etc/p0/1.png", cropped=True)


def test_the_lighting_of_etc_images_is_fixed(faces):
    with pytest.raises(TegataError, match="Leave out --lighting"):
        evaluate(faces / "etc", enroll=1, lighting="none")
