import json
import os
import subprocess
import sys

import numpy as np
import pytest

import tegata
from tegata.cli import run
from tegata.demo.hands import draw_hand
from tegata.images import read_photo, write_image
from tegata.matching import create_matcher
from tegata.regions import extract_region


@pytest.fixture(scope="module")
def hands(tmp_path_factory):
    """Two synthetic photos each of two people, and a broken one."""
    folder = tmp_path_factory.mktemp("hands")
    for person in (1, 2):
        for shot in (0, 1):
            write_image(folder / f"person {person}" / f"{shot}.jpg", draw_hand(person, shot))
    (folder / "person 1" / "broken.jpg").touch()
    return folder


@pytest.fixture
def call(capsys):
    return lambda *arguments: (run([str(each) for each in arguments]), *capsys.readouterr())


@pytest.mark.parametrize(
    ("probe", "status", "verdict"), [("person 1", 0, "Match"), ("person 2", 1, "No match")]
)
def test_compare_answers_in_words_json_and_status(call, hands, probe, status, verdict):
    photos = hands / "person 1" / "0.jpg", hands / probe / "1.jpg"
    assert call("compare", *photos)[1].startswith(verdict)
    returned, out, _ = call("compare", *photos, "--json")
    assert returned == status
    assert json.loads(out) == tegata.compare(*photos).summary()


def test_evaluate_prints_the_documented_keys(call, hands):
    status, out, _ = call("evaluate", hands, "--json", "--score", "fused", "--score", "count")
    result = json.loads(out)
    assert (status, result["images"], result["genuine"], result["impostor"], result["eer"]) == (0, 5, 2, 4, 0)
    assert [list(failure) for failure in result["failed"]] == [["path", "reason"]]
    assert result["fnmr_at_fmr"] == {"0.001": None, "0.0001": None}
    assert result["decisions"] == {"fmr": 0, "fnmr": 0, "frr": 0.5}
    assert list(result["scores"]) == ["fused", "count"]
    assert list(result["seconds"]) == ["extract", "compare"]


def test_evaluate_prints_a_table_and_failures_apart(call, hands):
    status, out, err = call("evaluate", hands)
    assert status == 0
    assert "5 photos, 1 failed" in out
    assert "too few pairs" in out
    assert "broken.jpg: the file is empty" in err


def test_crop_keeps_the_tree_and_goes_on_after_a_failure(call, hands, tmp_path):
    status, out, _ = call("crop", hands, "--out", tmp_path, "--json")
    assert (status, json.loads(out)["written"], len(json.loads(out)["failed"])) == (0, 4, 1)
    assert len(list(tmp_path.glob("*/*"))) == 4
    np.testing.assert_array_equal(
        read_photo(tmp_path / "person 2" / "1.png").pixels,
        extract_region(hands / "person 2" / "1.jpg").pixels,
    )


def test_crop_is_an_error_when_nothing_was_written(call, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "empty.jpg").touch()
    assert call("crop", tmp_path / "in", "--out", tmp_path / "out")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "missing.jpg", "missing.jpg"], "missing.jpg: cannot be opened"),
        (["compare", "only-one.jpg"], "Missing argument"),
        (["evaluate", "missing"], "missing: no such folder"),
        (["evaluate", ".", "--matcher", "magic"], "magic"),
        (["evaluate", ".", "--score", "magic"], "magic"),
        (["evaluate", ".", "--modality", "ear"], "ear"),
        (["evaluate", ".", "--fmr", "5"], "FMR"),
        (["crop", "person 2", "--out", "person 1/0.jpg"], "cannot be written"),
    ],
)
def test_errors_go_to_stderr_with_status_2(call, hands, monkeypatch, arguments, cause):
    monkeypatch.chdir(hands)
    status, out, err = call(*arguments)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("error", "status"), [(RuntimeError("bug"), 2), (OSError(5, "I/O"), 2), (KeyboardInterrupt, 130)]
)
def test_a_crash_is_never_taken_for_no_match(call, monkeypatch, error, status):
    def crash(*_, **__):
        raise error

    monkeypatch.setattr(tegata, "compare", crash)
    returned, _, err = call("compare", "a", "b")
    assert returned == status
    assert "Traceback" not in err


def test_file_names_stay_text(call):
    _, _, err = call("evaluate", "[red]手\x1b[2J\n" + os.fsdecode(b"\xff"))
    assert r"[red]手\x1b[2J\n\udcff: no such folder" in err


def test_version(call):
    assert call("--version") == (0, f"tegata {tegata.__version__}\n", "")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "tegata", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "evaluate" in done.stdout
    assert imported & {"typer", "numpy", "PIL", "rich"} == {"typer"}


@pytest.mark.parametrize(("arguments", "status"), [(["--version"], 0), (["evaluate", "missing"], 2)])
def test_a_closed_pipe_leaves_the_exit_status(arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        command = [sys.executable, "-m", "tegata", *arguments]
        assert subprocess.run(command, stdout=pipe, stderr=pipe, check=False).returncode == status


def test_the_fmr_is_checked_before_enrolment_shares_it_out(call, hands):
    status, _, err = call("evaluate", hands, "--enroll", 2, "--fmr", 0.15)
    assert status == 2
    assert "FMR of 0.15" in err


@pytest.mark.parametrize("command", ["compare", "evaluate"])
def test_the_help_names_every_score(call, command):
    words = call(command, "--help")[1].replace(",", " ").replace(";", " ").split()
    assert set(create_matcher("poc").score_names) <= set(words)
