import shlex

from tegata.comparison import compare
from tegata.demo import run_demo


def test_the_demo_shows_a_match_and_a_non_match_and_suggests_a_command_that_works(tmp_path):
    out = tmp_path / "my demo"
    lines = []
    run_demo(out, lambda line: lines.append(line.strip()))

    assert [line.split(":")[0] for line in lines if "score" in line] == ["Match", "No match"]
    pictures = {line.removeprefix("See why: ") for line in lines if line.startswith("See why")}
    assert pictures == {str(path) for path in out.glob("explained-*.png")}
    assert len(pictures) == 2
    command = next(line for line in lines if line.startswith("tegata compare"))
    assert compare(*shlex.split(command)[2:])
