import csv
import json
import re

import numpy as np
import pytest

from tegata import TegataError, evaluate
from tegata.cli import run
from tegata.evaluation.pair_list import read_pair_list

pytestmark = pytest.mark.usefixtures("shade_matchers")

CLEAN = "a/0.png,a/1.png,1\na/0.png,Zoë/0.png,0\nZoë/0.png,Zoë/1.png,1\na/1.png,Zoë/1.png,0\n"


@pytest.fixture
def folder(tmp_path, lay_out):
    return lay_out(tmp_path / "photos", a=[10, 12, None], Zoë=[50, 53], unlisted=[None])


def save(folder, text, encoding="utf-8"):
    (path := folder.with_name("pairs.csv")).write_bytes(text.encode(encoding))
    return path


def facts(listed):
    return listed.photos, listed.pairs.tolist(), listed.matches.tolist(), listed.folds.tolist()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("first;second;match\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t").replace("/", "\\"), "utf-16"),
        ("sep=,\nMy pairs,,\n,,\nA,B,Same\n" + CLEAN.replace("\n", ",,\n,,\n\n"), "utf-8"),
        (CLEAN.replace(",1", ",TRUE").replace(",0", ",FALSE").replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",1", ", yes ").replace(",0", ', "No"'), "utf-8"),
        (CLEAN.replace(",", ";").replace(";1", ";WAHR").replace(";0", ";0,0"), "utf-8"),
        (CLEAN.replace(",", " ").replace("ë", "e\u0308").replace("a/", "./a/"), "utf-8"),
        (CLEAN.replace("a/", "photos/a/").replace("Zoë/", "photos/Zoë/"), "utf-8"),
        (",a,b,same\n" + "".join(f"{at},{row}\n" for at, row in enumerate(CLEAN.split())), "utf-8"),
        (
            "probe,reference,match,fold\n(path),(path),(1 or 0)\n" + re.sub("(.+),(.+),", r"\2,\1,", CLEAN),
            "utf-8",
        ),
        ("".join(f"{row[-1]},{row[:-2]}\n" for row in CLEAN.split()), "utf-8"),
    ],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(folder, text, encoding):
    clean = facts(read_pair_list(save(folder, CLEAN), folder))
    assert clean[1:] == ([[0, 1], [0, 2], [2, 3], [1, 3]], [True, False, True, False], [0, 0, 1, 1])
    assert facts(read_pair_list(save(folder, text, encoding), folder)) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "\na/0.png,a/9.png,1", "line 6: there is no photo 'a/9.png'"),
        ("a/0.png,a/1.png,maybe\n" + CLEAN, "line 1: column 3 .* 'maybe'"),
        (CLEAN + "a/0.png,a/1.png", "line 5: column 3"),
        (CLEAN + "a/0.png,,1", "line 5: there is no photo ''"),
        ("a/0.png,1\n" + CLEAN, "line 1: a row needs the paths of two photos"),
        ("a,b,different\n" + CLEAN, "line 1: the column 'different'"),
        ("a,b,match,fold\n" + CLEAN.replace(",1\n", ",1,5\n"), "line 3: column 4 has no fold"),
        (CLEAN.replace(",0", ",1"), "4 of its 4 pairs match"),
        ("", "0 of its 0 pairs"),
        ("2\t1\na\t1\t2\n", "line 1: it announces 4 pairs, but 1 follow"),
        ("a\t1\t2\n", "line 1: there is no photo 'a/a_0001.jpg'"),
        ("a\t1\tb\n", "line 1: not a pair"),
    ],
)
def test_a_bad_list_names_the_file_and_the_line(folder, text, cause):
    with pytest.raises(TegataError, match=f"pairs.csv.*{cause}"):
        read_pair_list(save(folder, text), folder)


def test_another_encoding_is_named(folder):
    with pytest.raises(TegataError, match="line 2: not UTF-8"):
        read_pair_list(save(folder, CLEAN, "cp1252"), folder)


@pytest.mark.parametrize(
    ("top", "delimiter", "own"),
    [("2\t1\n", "\t", True), ("", "\t", False), ("name,one,other,\n", ",", False)],
)
def test_lfws_list(tmp_path, lay_out, top, delimiter, own):
    folder = lay_out(tmp_path / "lfw", Al=[1, 2], Bo=[3, 4])
    for path in list(folder.glob("*/*")):
        path.rename(path.with_stem(f"{path.parent.name}_000{int(path.stem) + 1}"))
    rows = "Al 1 2\nAl 1 Bo 2\nBo 2 1\nBo 1 Al 2\n".replace(" ", delimiter)
    listed = read_pair_list(save(folder, top + rows), folder)
    assert [photo.path.stem for photo in listed.photos] == ["Al_0001", "Al_0002", "Bo_0002", "Bo_0001"]
    assert facts(listed)[1:] == ([[0, 1], [0, 2], [2, 3], [3, 1]], [True, False, True, False], [0, 0, 1, 1])
    assert listed.own_folds == own


@pytest.mark.parametrize("header", ["", "a,b,match,Fold\n"])
@pytest.mark.parametrize("point", ["", ".0"])
def test_a_fourth_column_gives_the_folds(folder, header, point):
    rows = "".join(f"{row},{fold}{point}\n" for row, fold in zip(CLEAN.split(), "7337", strict=True))
    assert read_pair_list(save(folder, header + rows), folder).folds.tolist() == [1, 0, 0, 1]


def test_the_list_and_not_the_folders_says_what_matches(folder):
    path = save(folder, "a/0.png,Zoë/0.png,1\na/0.png,a/1.png,0\n")
    assert [photo.label for photo in read_pair_list(path, folder).photos] == ["1", "1", "2"]
    result = evaluate(folder, pairs=path, cropped=True)
    assert (result.eer, result.summary()["accuracy"]) == (1, None)


def test_only_the_listed_pairs_count_and_a_refusal_is_an_error(folder, tmp_path, capsys):
    path, out = save(folder, CLEAN + "a/2.png,a/0.png,1\na/2.png,Zoë/0.png,0\n"), tmp_path / "scores.csv"
    command = ["evaluate", str(folder), "--cropped", "--pairs", str(path)]
    assert run([*command, "--json", "--scores", str(out), "--score", "near", "--score", "lighter"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["images"], len(result["failed"]), result["genuine"], result["impostor"]) == (5, 1, 2, 2)
    assert (result["accuracy"], result["folds"]["unscored"], result["decisions"]["frr"]) == (4 / 6, 2, 1 / 3)
    gap = result["differences"]["lighter"]["accuracy"]["value"]
    assert gap == pytest.approx(result["scores"]["lighter"]["accuracy"] - 4 / 6)
    rows = list(csv.reader(out.read_text(encoding="utf-8").splitlines()))[1:]
    assert [row[3:] for row in rows] == [row.split(",")[:2] for row in CLEAN.split()]
    assert [row[2] for row in rows] == ["-2", "-40", "-3", "-41"]
    assert run(command) == 0
    assert "66.67%" in capsys.readouterr().out
    assert run([*command, "--scores", str(path)]) == 2
    assert "this is an input" in capsys.readouterr().err


def test_a_long_list_gets_the_score_of_each_pair(tmp_path, lay_out):
    random = np.random.default_rng(0)
    shades, pairs = random.integers(1, 256, 12), random.integers(12, size=(600, 2))
    folder = lay_out(tmp_path / "photos", a=shades.tolist())
    path = save(folder, "".join(f"a/{a}.png,a/{b}.png,{int(a % 3 == b % 3)}\n" for a, b in pairs))
    result = evaluate(folder, pairs=path, cropped=True, scores="lighter", score_file=tmp_path / "out.csv")
    written = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, usecols=2)
    np.testing.assert_array_equal(written, shades[pairs[:, 1]] - shades[pairs[:, 0]])
    assert (result.identities, len(result.folds.accuracies)) == (3, 10)
