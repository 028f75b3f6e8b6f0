"""The table of commands, and how a run ends."""

import gc
import logging
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from tegata import __version__
from tegata._support.defaults import MAX_MEGAPIXELS
from tegata.cli import comparing, etc, folders, models, serving, tokens
from tegata.cli.gallery import deciding, enrolling, events, people, upkeep
from tegata.cli.terminal import NoteHandler, Status, note, say
from tegata.errors import TegataError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (comparing.demo, comparing.compare, folders.crop, folders.evaluate):
    app.command()(command)
for asking in (enrolling.enroll, deciding.verify, deciding.identify):
    app.command()(asking)
app.command("list")(people.list_people)
for running in (people.show, people.rename, people.remove, events.events):
    app.command()(running)
for keeping in (upkeep.backup, upkeep.restore, upkeep.rekey, serving.serve):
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
    """Run one command and return its exit status. No error may end as 1, which means "no match"."""
    try:
        app(args=arguments, prog_name="tegata")
    except SystemExit as stop:
        return int(stop.code or Status.DONE)
    except Exception as error:
        if os.environ.get("TEGATA_DEBUG"):
            traceback.print_exc()
        note(f"Error: {_describe(error)}")
        return Status.ERROR
    return Status.DONE


def main() -> NoReturn:
    """Be the program `tegata`."""
    logger = logging.getLogger("tegata")
    logger.setLevel(logging.INFO)
    logger.addHandler(NoteHandler())
    # Pillow's remarks on a file do not name it, and change nothing.
    warnings.filterwarnings("ignore", module="PIL")
    status = run()
    if status == Status.INTERRUPTED:
        os._exit(status)  # An orderly exit would wait for the worker threads, which write no files.
    gc.freeze()  # Spares the exit a search of all Numba's objects for garbage: a fifth of a whole compare.
    sys.exit(status)


def _describe(error: Exception) -> str:
    match error:
        case TegataError():
            return str(error)
        case OSError(filename=str(path)):
            return f"{path}: {error.strerror}. Check the path and its permissions."
        case MemoryError():
            return "Out of memory. Use fewer or smaller photos, or close other programs."
        case _:
            return f"Unexpected {type(error).__name__}: {error}. Set TEGATA_DEBUG=1 to see where it arose."
