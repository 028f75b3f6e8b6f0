import shlex

from tegata.demo import run_demo
from tegata.pipeline import compare


def test_the_demo_shows_a_match_and_a_non_match_and_suggests_a_command_that_works(tmp_path):
    out = tmp_path / "my demo"
    lines = []
    run_demo(out, lambda line: lines.append(line.strip()))

    assert [line.split(":")[0] for line in lines if "threshold of" in line] == ["Match", "No match"]
    pictures = {line.removeprefix("See why: ") for line in lines if line.startswith("See why")}
    assert pictures == {str(path) for path in out.glob("explained-*.png")}
    assert len(pictures) == 2
    rows = [line.split() for line in lines if line.startswith("person-")]
    assert len(rows) == 4
    assert all(plain == scrambled for _, plain, scrambled in rows)
    assert [float(plain) > 0 for _, plain, _ in rows] == [True, False, False, False]
    assert any("equal to the last bit" in line for line in lines)
    assert (out / "faces-plain-and-scrambled.png").exists()
    assert f"Open the report: {out / 'report.html'}" in lines
    assert "every genuine pair came out above" in (out / "report.html").read_text(encoding="utf-8")
    command = next(line for line in lines if line.startswith("tegata compare"))
    assert compare(*shlex.split(command)[2:])
