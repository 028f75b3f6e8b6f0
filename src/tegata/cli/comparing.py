"""The command that compares two photos, and the demo that shows it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata.cli import options
from tegata.cli.terminal import Status, say, say_result


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to put the pictures and the report.")] = Path(
        "tegata-demo"
    ),
) -> None:
    """Try Tegata on synthetic hands and faces, with a report.

    It shows a match and a non-match, matches faces while scrambled, and writes an evaluation report.
    """
    from tegata.demo import run_demo

    run_demo(out, say)


def compare(
    reference: Annotated[str, Argument(metavar="A", help="The reference photo.")],
    probe: Annotated[str, Argument(metavar="B", help="The photo to check against it.")],
    fmr: options.Fmr = DEFAULT_FMR,
    score: Annotated[str | None, Option(metavar="NAME", help=options.SCORE_HELP)] = None,
    explain: Annotated[
        Path | None, Option(metavar="OUT.png", help="Draw the regions, and why they match or do not.")
    ] = None,
    modality: options.Modality = None,
    cropped: options.Cropped = False,
    matcher: Annotated[
        str | None, Option(metavar="NAME", help="poc, sift, embedding (for faces), or another package's.")
    ] = None,
    ransac: options.Ransac = False,
    calibration: options.Calibration = None,
    as_json: options.Json = False,
) -> None:
    """Tell whether two photos show the same palm or face.

    Exit status: 0 match, 1 no match, 2 error.
    """
    decision = tegata.compare(
        reference,
        probe,
        fmr=fmr,
        modality=modality,
        cropped=cropped,
        matcher=matcher,
        score=score,
        ransac=ransac,
        calibration=calibration,
        explain=explain,
    )
    say_result(decision.summary(), str(decision), as_json)
    raise Exit(Status.DONE if decision.match else Status.NO_MATCH)
