"""A first look at Tegata, for someone who has no photos at hand."""

import shlex
from collections.abc import Callable
from itertools import product
from pathlib import Path

from tegata._support.text import percent
from tegata.demo.face_tour import show_faces
from tegata.demo.hands import draw_hand
from tegata.evaluation import evaluate
from tegata.images import write_image
from tegata.pipeline import compare

_HANDS, _SHOTS = 4, 3


def run_demo(out: Path, say: Callable[[str], None]) -> None:
    """Draw synthetic hands and faces into the folder `out` and match them, telling `say` each line."""
    reference, genuine, impostor = (out / f"synthetic-{name}.png" for name in ("a1", "a2", "b1"))
    write_image(reference, draw_hand(person=0, shot=0))
    write_image(genuine, draw_hand(person=0, shot=1, angle=25, scale=0.9))
    write_image(impostor, draw_hand(person=1, shot=0))
    say(f"Drew three synthetic photos in {out}: two of hand A and one of hand B.")

    for title, probe, picture in (
        ("Hand A against itself, turned and further away", genuine, out / "explained-same-hand.png"),
        ("Hand A against hand B", impostor, out / "explained-other-hand.png"),
    ):
        say("")
        say(title)
        say(f"  {compare(reference, probe, explain=picture)}")
        say(f"  See why: {picture}")

    say("")
    say("The FMR (false match rate) is the share of impostors that the threshold is set to let through.")
    say("")
    show_faces(out, say)
    say("")
    _show_report(out, say)
    say("")
    say("Next, repeat the first comparison yourself:")
    say(f"  {shlex.join(['tegata', 'compare', str(reference), str(genuine)])}")
    say("Then take two photos of your own palm, held flat and near:")
    say("  tegata compare first.jpg second.jpg --explain why.png")


def _show_report(out: Path, say: Callable[[str], None]) -> None:
    folder, report = out / "synthetic-hands", out / "report.html"
    for person, shot in product(range(_HANDS), range(_SHOTS)):
        write_image(
            folder / f"hand-{person + 1}" / f"{shot + 1}.jpg", draw_hand(person, shot, angle=10 * shot)
        )
    result = evaluate(folder, report=report, thumbnails=True)
    pairs = result.genuine + result.impostor
    say(f"Drew {_SHOTS} synthetic photos each of {_HANDS} hands, and evaluated all {pairs} pairs.")
    say(f"  The equal error rate is {percent(result.eer)}, though so few drawn hands prove nothing.")
    say(f"  Open the report: {report}")
