"""The table of commands, and how a run ends."""

import os
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from tegata import __version__
from tegata._support.defaults import MAX_MEGAPIXELS
from tegata.cli import calibrating, comparing, etc, folders, models, serving, tokens
from tegata.cli.gallery import deciding, enrolling, events, people, thresholds, upkeep
from tegata.cli.terminal import Status, note, say
from tegata.errors import TegataError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (comparing.demo, comparing.compare, folders.crop, folders.evaluate, calibrating.calibrate):
    app.command()(command)
for asking in (enrolling.enroll, deciding.verify, deciding.identify):
    app.command()(asking)
app.command("list")(people.list_people)
for running in (people.show, people.rename, people.remove, events.events):
    app.command()(running)
for keeping in (upkeep.backup, upkeep.restore, upkeep.rekey, thresholds.thresholds, serving.serve):
    app.command()(keeping)
app.add_typer(tokens.app, name="token")
app.add_typer(models.app, name="models")
app.add_typer(etc.app, name="etc")


def _show_version(asked: bool) -> None:
    if asked:
        say(f"tegata {__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Verify people by palm and face, at a stated error rate.

    Exit status: 0 done or match, 1 no match, 2 error.
    """
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6  # This limit is the program's to set, not a library's.


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. It is 1, "no match", only if the command says so."""
    try:
        # Left alone, Typer would end with 1 on several kinds of error.
        return int(app(args=arguments, prog_name="tegata", standalone_mode=False) or Status.DONE)
    except BaseException as error:
        if _comes_of_interruption(error):
            return Status.INTERRUPTED
        if isinstance(error, SystemExit) and not error.code:
            return Status.DONE
        with suppress(Exception):  # Standard error may be closed or full.
            _report(error)
        return Status.ERROR


def _comes_of_interruption(error: BaseException | None) -> bool:
    """Compiled code that is interrupted raises errors of its own."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _comes_of_interruption(error.__context__)
    )


def _report(error: BaseException) -> None:
    if show_usage := getattr(error, "show", None):  # Typer does not export the class of these.
        show_usage()
        return
    if os.environ.get("TEGATA_DEBUG"):
        traceback.print_exception(error)
    note(f"Error: {_describe(error)}")


def _describe(error: BaseException) -> str:
    match error:
        case TegataError():
            return str(error)
        case OSError(filename=str(path)):
            return f"{path}: {error.strerror}. Check the path and its permissions."
        case typer.Abort(__cause__=BaseException() as cause):
            return _describe(cause)
        case MemoryError():
            return "Out of memory. Use fewer or smaller photos, or close other programs."
        case _:
            return f"Unexpected {type(error).__name__}: {error}. Set TEGATA_DEBUG=1 to see where it arose."
