"""The commands that say who may call the server."""

from dataclasses import asdict, astuple
from typing import Annotated

from typer import Argument, Option, Typer

import tegata
from tegata.cli import options
from tegata.cli.terminal import note, say, say_json, say_result, say_table

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Say who may call the server.")


@app.command()
def create(
    role: Annotated[
        str,
        Option(metavar="admin|terminal", help="A terminal only verifies and identifies, and sees no score."),
    ],
    label: Annotated[str, Option(metavar="TEXT", help="Who or what holds it, such as a door.")] = "",
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Make a token, and show it this once."""
    with tegata.Gallery(location, key) as gallery:
        grant, token = tegata.Access(gallery).create_token(role, label)
    if as_json:
        say_json(asdict(grant) | {"token": token})
    else:
        say(token)
        note(f"Made the {grant.role} token {grant.id}. Keep it now: it cannot be shown again.")


@app.command("list")
def list_tokens(
    location: options.Location = None, key: options.KeyFile = None, as_json: options.Json = False
) -> None:
    """Show the id, role, age and label of each token."""
    with tegata.Gallery(location, key) as gallery:
        grants = tegata.Access(gallery).grants()
    if as_json:
        say_json(grants)
    elif grants:
        say_table([("Id", "Role", "Created", "Label"), *map(astuple, grants)], left=4)
    else:
        say("There is no token.")


@app.command()
def revoke(
    id: Annotated[str, Argument(metavar="ID", help="As token list shows it.")],
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """End a token. Every server refuses it from its next request on."""
    with tegata.Gallery(location, key) as gallery:
        grant = tegata.Access(gallery).revoke(id)
    say_result(grant, f"Revoked the {grant.role} token {grant.id}", as_json)
