"""The command that shows or changes which calibration a gallery decides by."""

from pathlib import Path
from typing import Annotated

from typer import Option

import tegata
from tegata._support.text import percent
from tegata.cli import options
from tegata.cli.terminal import say_result
from tegata.errors import TegataError


def thresholds(
    keep: Annotated[
        Path | None, Option(metavar="FILE", help="From now on decide by what tegata calibrate wrote.")
    ] = None,
    drop: Annotated[bool, Option("--drop", help="Go back to the matcher's own thresholds.")] = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Show or change the calibration that a gallery keeps."""
    if keep and drop:
        raise TegataError("Give either --keep or --drop.")
    with tegata.Gallery(location, key) as gallery:
        if keep or drop:
            gallery.keep_calibration(keep)
        kept = gallery.calibration()
    line = "The gallery keeps no calibration, and decides by its matcher's own thresholds"
    if kept:
        line = (
            f"The gallery keeps a calibration of {kept.derivation} on {kept.identities:,} identities, "
            f"measured down to an FMR of {percent(kept.measured_fmr)}"
        )
    say_result({"calibration": kept and kept.document()}, line, as_json)
