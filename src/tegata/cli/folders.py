"""The commands that work through a folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tegata
from tegata._support.defaults import DEFAULT_FMR, DEFAULT_MODALITY
from tegata.cli import options
from tegata.cli.rates import say_evaluation
from tegata.cli.terminal import note, note_failures, progress_bars, say, say_json
from tegata.errors import TegataError


def crop(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Photos, at any depth.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the regions, in the same tree.")],
    modality: options.Modality = None,
    cropped: options.Cropped = False,
    as_json: options.Json = False,
) -> None:
    """Save the region of every photo in a folder, as PNG."""
    with progress_bars() as progress:
        result = tegata.crop(
            folder, out, modality=modality or DEFAULT_MODALITY, cropped=cropped, progress=progress
        )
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
    pairs: Annotated[
        Path | None,
        Option(metavar="FILE", help="Compare only these: LFW's list, or a CSV of two paths and 1 or 0."),
    ] = None,
    enroll: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Enrol N random photos of each identity; score the rest, or --probes, against each.",
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="S", help="Chooses the photos for --enroll.")] = 0,
    identity: Annotated[
        str | None,
        Option(metavar="REGEX", help="Label photos by this expression's groups in the relative path."),
    ] = None,
    keep_labels: Annotated[
        bool, Option("--keep-labels", help="Do not tell the palms apart where a label holds both hands.")
    ] = False,
    fmr: options.Fmr = DEFAULT_FMR,
    score: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{options.SCORE_HELP} Repeatable.")
    ] = None,
    scores: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write every pair with its first score, as bob reads it.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="OUT.html", help="Write a report with plots.")] = None,
    thumbnails: Annotated[
        bool, Option("--thumbnails", help="Put the listed photos into the report, for all who get it to see.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Score on this Dask cluster. Its workers see the regions.")
    ] = None,
    modality: options.Modality = None,
    cropped: options.Cropped = False,
    matcher: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{options.MATCHER_HELP} Repeatable.")
    ] = None,
    ransac: options.Ransac = False,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
    calibration: options.Calibration = None,
    as_json: options.Json = False,
) -> None:
    """Measure error rates on a labelled folder.

    Every pair of photos is compared once, unless --probes, --enroll or --pairs is given.
    """
    with progress_bars() as progress:
        result = tegata.evaluate(
            folder,
            probes=probes,
            pairs=pairs,
            enroll=enroll,
            seed=seed,
            identity=identity,
            keep_labels=keep_labels,
            fmr=fmr,
            modality=modality,
            cropped=cropped,
            matcher=matcher,
            scores=score or (),
            score_file=scores,
            report=report,
            thumbnails=thumbnails,
            scheduler=scheduler,
            ransac=ransac,
            kernel=kernel,
            components=components,
            lighting=lighting,
            calibration=calibration,
            progress=progress,
        )
    if as_json:
        say_json(result.summary())
        for finding in result.palms.describe() if result.palms else ():
            note(finding)
    else:
        note_failures(result.failed)
        say_evaluation(result)
    for written in filter(None, (scores, report)):
        note(f"Wrote {written}")
