import io
import json
import pickle
import struct
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tegata
from tegata import Template
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand, draw_palm
from tegata.errors import PhotoError, TemplateError
from tegata.images import encode_image
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline, templates

VECTOR = Path(__file__).with_name("synthetic-palm-v1.template")


@cache
def palm(person, shot=0, **options):
    return tegata.template(draw_palm(person, shot), cropped=True, **options)


def parts_of(stored):
    """Read the bytes as docs/formats.md describes them."""
    version, *lengths = struct.unpack_from("<4I", stored, 16)
    assert (stored[:16], version) == (b"tegata-template\n", 1)
    assert struct.pack("<I", zlib.crc32(stored[:-4])) == stored[-4:]
    ends = 32 + np.cumsum([0, *lengths])
    assert ends[-1] == len(stored) - 4
    return [stored[ends[at] : ends[at + 1]] for at in range(3)]


def joined(*parts, version=1):
    body = b"tegata-template\n" + struct.pack("<4I", version, *map(len, parts)) + b"".join(parts)
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize(
    ("draw", "options"),
    [
        (draw_hand, {}),
        (draw_palm, {"cropped": True, "matcher": "sift", "ransac": True}),
        (draw_face, {"modality": "face"}),
    ],
)
def test_stored_bytes_decide_as_their_photo_does_and_bring_their_options(draw, options):
    one, other = draw(1, 0), draw(1, 1)
    expected = tegata.compare(one, other, **options)
    first, second = (Template.from_bytes(bytes(tegata.template(each, **options))) for each in (one, other))
    assert expected.match
    assert tegata.compare(first, other) == tegata.compare(one, second) == expected
    assert tegata.compare(first, second, **options) == expected
    assert tegata.scores([first], [second]).item() == expected.score


def test_uploaded_bytes_never_pass_for_a_template():
    photo, upload = draw_hand(1, 0), bytes(palm(1, matcher="sift"))
    for use in (tegata.compare, tegata.scores, lambda _, given: tegata.template(given)):
        with pytest.raises(PhotoError, match=r"Template\.from_bytes"):
            use(photo, upload)


def test_a_new_gallery_takes_the_options_of_its_first_templates(tmp_path):
    with tegata.Gallery(tmp_path / "staff.db", tmp_path / "staff.key") as gallery:
        gallery.enroll("ann", palm(1, matcher="sift"))
        assert gallery.pipeline().settings == palm(1, matcher="sift").settings
        assert gallery.verify("ann", draw_palm(1, 1))
        with pytest.raises(TemplateError, match="another pipeline"):
            gallery.enroll("bob", palm(2))


def test_it_is_a_value():
    again = tegata.template(draw_palm(1, 0), cropped=True)
    copies = again, pickle.loads(pickle.dumps(again)), Template.from_bytes(memoryview(bytes(again)))
    assert len({palm(1), *copies}) == 1
    assert palm(1) != palm(2)
    assert "--matcher poc --cropped" in repr(again)


def test_a_template_can_be_explained(tmp_path):
    assert tegata.compare(palm(1), palm(1, 1), explain=tmp_path / "why.png")
    assert (tmp_path / "why.png").stat().st_size


def test_scores_are_those_of_compare_in_whatever_tiles(monkeypatch):
    monkeypatch.setattr(templates, "_PROBES", 1)
    monkeypatch.setattr(templates, "_COLUMNS", 2)
    references, probes = [palm(1), draw_palm(2, 0), palm(3)], [draw_palm(3, 1), palm(1, 1)]
    expected = [[tegata.compare(one, probe, cropped=True).score for one in references] for probe in probes]
    assert tegata.scores(references, iter(probes)).tolist() == expected
    assert tegata.scores(references, probes[0]).tolist() == expected[:1]
    assert tegata.scores(references, references).argmax(axis=1).tolist() == [0, 1, 2]
    assert (tegata.scores([], probes).shape, tegata.scores(references, []).shape) == ((2, 0), (0, 3))


def test_a_photo_on_both_sides_is_read_once(monkeypatch):
    files, read = [io.BytesIO(encode_image(draw_palm(person, 0))) for person in (1, 2)], []
    monkeypatch.setattr(
        Pipeline, "examine", lambda *given, was=Pipeline.examine: read.append(given[1]) or was(*given)
    )
    assert tegata.scores(files, files[::-1], cropped=True).argmax(axis=1).tolist() == [1, 0]
    assert len(read) == 2


def test_scores_name_the_photo_that_fails():
    with pytest.raises(PhotoError, match=r"probes\[1\]"):
        tegata.scores([palm(1)], [palm(2), b"no photo"])


def test_current_templates_are_scored_without_deriving_them_again(monkeypatch):
    pair = [palm(1)], [palm(1, 1)]
    monkeypatch.setattr(Template, "record", pytest.fail)
    assert tegata.scores(*pair).shape == (1, 1)


@pytest.mark.parametrize(
    "options", [{"matcher": "sift"}, {"modality": "face"}, {"cropped": False}, {"ransac": True}], ids=str
)
def test_other_options_are_refused(options):
    for use in (tegata.compare, tegata.scores):
        with pytest.raises(TemplateError, match="made with --modality palm --matcher poc --cropped, not"):
            use(palm(1), palm(1, 1), **options)


def test_templates_of_two_pipelines_are_not_compared():
    with pytest.raises(TemplateError, match=r"probes\[0\].*--matcher sift"):
        tegata.scores([palm(1)], [palm(1, matcher="sift")])


@given(st.data())
def test_any_damage_is_noticed(data):
    stored = bytearray(bytes(palm(1)))
    at = data.draw(st.integers(0, 300) | st.integers(0, len(stored) - 1))
    cut, longer = stored[:at], stored + b"\0"
    stored[at] ^= data.draw(st.integers(1, 255))
    for damaged in (stored, cut, longer):
        with pytest.raises(TemplateError, match="damaged"):
            Template.from_bytes(damaged)


def test_parts_that_are_wrong_under_a_right_checksum_are_refused():
    header, record, derived = parts_of(bytes(palm(1)))
    assert json.loads(header)["derivation"] == Pipeline.choose().identity
    for stored, message in (
        (joined(header, record, derived, version=2), "Upgrade"),
        (joined(b"[]", record, derived), "what made it"),
        (joined(header, record[:-999], derived), "region"),
        (joined(header, record, derived[1:]), "another size"),
        ("text", "from bytes"),
    ):
        with pytest.raises(TemplateError, match=message):
            tegata.compare(Template.from_bytes(stored), palm(1))


def test_a_later_version_of_the_matcher_derives_its_own(monkeypatch):
    old = tegata.template(draw_hand(1, 0))
    kind = type(create_matcher())
    monkeypatch.setattr(kind, "version", "later")
    monkeypatch.setattr(kind, "template", lambda _, region, was=kind.template: was(_, region[::-1].copy()))
    renewed = tegata.template(old)
    assert renewed == tegata.template(draw_hand(1, 0)) != old
    assert tegata.scores([old], [renewed]) == tegata.scores([renewed], [renewed])


def test_the_vector_of_format_1_keeps_opening_and_matching():
    """It is never to be made again. Its probes come from its own picture, not from today's drawing."""
    template = Template.from_bytes(VECTOR.read_bytes())
    assert joined(*parts_of(VECTOR.read_bytes())) == bytes(template)
    surround = template.record().surround
    assert (zlib.crc32(surround.pixels.tobytes()), surround.placement.photo_size) == (3280735870, (640, 480))
    probe = replace(surround, pixels=np.roll(surround.pixels, 3, axis=1), placement=None)
    pipeline = Pipeline.choose()
    shifted = Template.of(
        pipeline.settings,
        pipeline.identity,
        replace(template.record(), surround=probe),
        pipeline.pack(pipeline.template(probe)),
    )
    assert tegata.compare(template, shifted)
    assert not tegata.compare(template, draw_hand(2, 0))
