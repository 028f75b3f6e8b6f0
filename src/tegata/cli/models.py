"""The commands for the pretrained networks."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

from tegata.cli import options
from tegata.cli.terminal import note, say, say_json, say_table

app = Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def models(context: Context, as_json: options.Json = False) -> None:
    """Show which pretrained networks are there, or install the rest."""
    context.obj = as_json
    if context.invoked_subcommand is None:
        _show(as_json)


@app.command()
def install(
    context: Context,
    folder: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Take them from here, and download nothing.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fetch the networks that are missing or damaged, into $TEGATA_MODELS or your data folder."""
    from tegata.networks import store

    store.install(folder)
    _show(as_json or context.obj)


def _show(as_json: bool) -> None:
    from tegata.networks.store import list_models
    from tegata.networks.table import SOURCE

    listed = list_models()
    if as_json:
        say_json(listed)
        return
    rows = [(each.name, each.state, each.licence) for each in listed]
    say_table([("Network", "State", "Licence"), *rows], left=3)
    for each in listed:
        if each.source != SOURCE:
            say(f"The place of {each.name} is {each.path}")
    if any(each.state != "installed" for each in listed):
        note("To get the rest now, run: tegata models install")
