"""The commands that work through a folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import tegata
from tegata.cli import options
from tegata.cli.terminal import note_failures, percent, progress_bars, say, say_json, say_table
from tegata.defaults import DEFAULT_FMR, DEFAULT_MODALITY
from tegata.errors import TegataError

if TYPE_CHECKING:
    from tegata.evaluation import Evaluation


def crop(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Photos, at any depth.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the regions, in the same tree.")],
    modality: options.Modality = DEFAULT_MODALITY,
    cropped: options.Cropped = False,
    as_json: options.Json = False,
) -> None:
    """Save the region of every photo in a folder, as PNG."""
    with progress_bars() as progress:
        result = tegata.crop(folder, out, modality=modality, cropped=cropped, progress=progress)
    if as_json:
        say_json(result)
    else:
        note_failures(result.failed)
        say(f"Cropped {result.written:,} of {result.images:,} photos into {out}")
    if not result.written:
        raise TegataError(f"{folder}: every photo failed. See the reasons listed.")


def evaluate(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Photos, in one subfolder for each identity.")],
    probes: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Compare each photo of this folder with each of the first."),
    ] = None,
    enroll: Annotated[
        int | None,
        Option(
            metavar="N", help="Enrol N random photos of each identity; score the rest against each identity."
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Chooses the photos for --enroll.")] = 0,
    identity: Annotated[
        str | None,
        Option(metavar="REGEX", help="Label photos by this expression's groups in the relative path."),
    ] = None,
    fmr: options.Fmr = DEFAULT_FMR,
    score: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{options.SCORE_HELP} Repeatable.")
    ] = None,
    modality: options.Modality = DEFAULT_MODALITY,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    ransac: options.Ransac = False,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
    as_json: options.Json = False,
) -> None:
    """Measure error rates on a labelled folder.

    Every pair of photos is compared once, unless --probes or --enroll is given.
    """
    with progress_bars() as progress:
        result = tegata.evaluate(
            folder,
            probes=probes,
            enroll=enroll,
            seed=seed,
            identity=identity,
            fmr=fmr,
            modality=modality,
            cropped=cropped,
            matcher=matcher,
            scores=score or (),
            ransac=ransac,
            kernel=kernel,
            components=components,
            lighting=lighting,
            progress=progress,
        )
    if as_json:
        say_json(result)
    else:
        note_failures(result.failed)
        _say_evaluation(result, fmr)


def _say_evaluation(result: "Evaluation", fmr: float) -> None:
    say(f"{result.images:,} photos, {len(result.failed):,} failed ({result.seconds.extract:.1f} s)")
    say(f"{result.genuine:,} genuine and {result.impostor:,} impostor pairs ({result.seconds.compare:.1f} s)")
    say()
    rows = [["Score", "EER", *(f"FNMR at FMR {percent(each)}" for each in result.fnmr_at_fmr)]]
    for name, rates in result.scores.items():
        fnmrs = ["too few pairs" if fnmr is None else percent(fnmr) for fnmr in rates.fnmr_at_fmr.values()]
        rows.append([name, percent(rates.eer), *fnmrs])
    say_table(rows)
    say()
    if decisions := result.decisions:
        say(
            f"Tegata's threshold for an FMR of {percent(fmr)} gave FMR {percent(decisions.fmr)} and "
            f"FNMR {percent(decisions.fnmr)} ({percent(decisions.frr)} with failed photos as rejections)."
        )
    else:
        say(f"Tegata has no calibrated threshold for {next(iter(result.scores))} with these options.")
