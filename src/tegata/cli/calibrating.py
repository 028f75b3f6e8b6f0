"""The command that fits thresholds on a user's own photos."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.text import percent
from tegata.cli import options
from tegata.cli.terminal import note, note_failures, progress_bars, say, say_json, say_table

if TYPE_CHECKING:
    from tegata.calibration import FolderCalibration


def calibrate(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Photos, in one subfolder for each identity.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the calibration, as JSON.")],
    identity: Annotated[
        str | None, Option(metavar="REGEX", help="Label photos by this expression's groups, as in evaluate.")
    ] = None,
    score: Annotated[str | None, Option(metavar="NAME", help=options.SCORE_HELP)] = None,
    modality: options.Modality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    ransac: options.Ransac = False,
    as_json: options.Json = False,
) -> None:
    """Fit thresholds for your own camera or matcher.

    Pass the file as --calibration, with the same options, wherever a decision is made.
    """
    with progress_bars() as progress:
        result = tegata.calibrate(
            folder,
            out,
            identity=identity,
            modality=modality,
            cropped=cropped,
            matcher=matcher,
            score=score,
            ransac=ransac,
            progress=progress,
        )
    if as_json:
        say_json(result.summary())
    else:
        _say_calibration(result)
    note(f"Wrote {out}")


def _say_calibration(result: "FolderCalibration") -> None:
    note_failures(result.failed)
    for each in result.misfiled:
        note(f"Left out as misfiled: {each.path}: {each.reason}")
    say(
        f"{result.images:,} photos, {len(result.failed):,} failed, {len(result.misfiled):,} misfiled, "
        f"{result.identities:,} identities, {result.impostor:,} impostor pairs"
    )
    say()
    rows = [
        [
            f"{rate.fmr:.0e}".replace("e-0", "e-"),
            "measured" if rate.measured else "extrapolated",
            f"{rate.threshold:.4g}",
            "unknown" if rate.fnmr is None else percent(rate.fnmr),
        ]
        for rate in result.rates
    ]
    say_table([["FMR", "evidence", f"threshold of {result.score}", "right photos refused"], *rows], left=2)
    say()
    say("A right photo is held against all others of its folder. Against fewer, more are refused.")
    say(f"These photos support an FMR down to {percent(result.measured_fmr)}.")
    if result.measured_fmr > DEFAULT_FMR:
        say(f"The default of {percent(DEFAULT_FMR)} is extrapolated. 250 identities would measure it.")
    for one, other in result.alike:
        say(f"'{one}' and '{other}' match, which raises the thresholds. If they are one, merge them.")
