"""The commands for EtC images."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import tegata
from tegata._support.defaults import DEFAULT_BLOCK
from tegata.cli import options
from tegata.cli.terminal import note, note_failures, progress_bars, say, say_json, say_result
from tegata.errors import TegataError

if TYPE_CHECKING:
    from tegata.etc import Audit, Conversion

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Scramble images block by block (EtC), and see how little that hides.",
)

_Source = Annotated[Path, Argument(metavar="IN", help="An image, or a folder of them.")]
_KeyFile = Annotated[Path, Option("--key", metavar="KEY_FILE", help="A key made by `tegata etc keygen`.")]
_Out = Annotated[
    Path, Option("--out", metavar="OUT", help="A folder, or for one image a name that ends in .png or .jpg.")
]


@app.command()
def keygen(
    key_file: Annotated[Path, Argument(metavar="KEY_FILE", help="Where to save it; must not exist.")],
    as_json: options.Json = False,
) -> None:
    """Make a key for scrambling."""
    key = tegata.etc.keygen(key_file)
    line = f"Saved key {key.id} in {key_file}. Back it up: decrypting needs it."
    say_result({"path": str(key_file), "id": key.id}, line, as_json)


@app.command()
def encrypt(
    source: _Source,
    key: _KeyFile,
    out: _Out,
    for_matching: Annotated[
        bool,
        Option("--for-matching", help="Keep only a grey 64x64 face, with one pattern for all. Lossy."),
    ] = False,
    block: Annotated[int, Option(metavar="N", help="The side of a block, in pixels.")] = DEFAULT_BLOCK,
    jpeg: Annotated[int | None, Option(metavar="QUALITY", help="Write JPEG instead of PNG. Lossy.")] = None,
    modality: Annotated[
        str | None, Option(metavar="NAME", help="For matching it is face, the only choice.")
    ] = None,
    cropped: options.Cropped = False,
    lighting: options.Lighting = None,
    as_json: options.Json = False,
) -> None:
    """Scramble images, each with a pattern of its own unless --for-matching is given."""
    if for_matching and modality not in (None, "face"):
        raise TegataError(f"--for-matching is for faces, not for {modality!r}. Leave out --modality.")
    with progress_bars() as progress:
        result = tegata.etc.encrypt(
            source,
            out,
            key=key,
            for_matching=for_matching,
            block=block,
            jpeg=jpeg,
            cropped=cropped,
            lighting=lighting,
            progress=progress,
        )
    _report(result, "Scrambled", out, as_json)
    # Some photos may show no face. But a copy that is meant to be complete must not pass with gaps.
    if result.failed and not (for_matching and result.written):
        raise _incomplete(source, result)
    if for_matching:
        note("Anyone with a few of these faces can reassemble them without the key: try `tegata etc audit`.")


@app.command()
def decrypt(source: _Source, key: _KeyFile, out: _Out, as_json: options.Json = False) -> None:
    """Restore scrambled images with their key."""
    with progress_bars() as progress:
        result = tegata.etc.decrypt(source, out, key=key, progress=progress)
    _report(result, "Decrypted", out, as_json)
    if result.failed:
        raise _incomplete(source, result)


@app.command()
def audit(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Scrambled images, at any depth.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to put the pictures.")] = Path("tegata-audit"),
    as_json: options.Json = False,
) -> None:
    """Reassemble what anyone could see without the key."""
    with progress_bars() as progress:
        result = tegata.etc.audit(folder, out, progress=progress)
    if as_json:
        say_json(result)
    else:
        note_failures(result.failed)
        _say_audit(result)
    if len(result.failed) + result.plain == result.images:
        raise TegataError(f"{folder}: no scrambled image was found. Name the output of `tegata etc encrypt`.")


def _report(result: "Conversion", verb: str, out: Path, as_json: bool) -> None:
    for text, (first, *others) in result.notes.items():
        note(f"{first} and {len(others):,} more: {text}" if others else f"{first}: {text}")
    if as_json:
        say_json(result)
    else:
        note_failures(result.failed)
        say(f"{verb} {result.written:,} of {result.images:,} images into {out}")


def _incomplete(source: Path, result: "Conversion") -> TegataError:
    return TegataError(
        f"{source}: {len(result.failed):,} of {result.images:,} failed. See the reasons listed."
    )


def _say_audit(result: "Audit") -> None:
    findings = {
        "reassembled without the key. Anyone who holds these images can see what they show.": result.whole,
        "reassembled in part at most. Look at the pictures: a part can give a face away.": result.partial,
        "not tried, being too large or beyond the audit's time.": result.untried,
        "with no sign of scrambling. Anyone can probably see them as they are.": result.plain,
    }
    for finding, count in findings.items():
        if count:
            say(f"{count:,} of {result.images:,} images {finding}")
    if result.whole or result.partial:
        say(f"The pictures are in {result.out}. They are grey, and may be turned, flipped or inverted.")
    if result.partial or result.untried:
        say("What this audit did not recover is not thereby safe: a better or longer attempt may succeed.")
    say("The names of files and folders, and the sizes of the images, are never hidden.")
