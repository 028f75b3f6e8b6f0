"""The commands that serve a gallery and say who may call it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tegata
from tegata.cli import options
from tegata.cli.gallery import KeyFile, Location, Modality
from tegata.cli.terminal import note, say, say_json, say_table
from tegata.defaults import DEFAULT_FMR
from tegata.extras import require_extra

token_app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Say who may call the server.")


def serve(
    host: Annotated[str, Option(metavar="H", help="Listen here; 0.0.0.0 is everywhere.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes any free one.")] = 8000,
    fmr: options.Fmr = DEFAULT_FMR,
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="Serve HTTPS with this certificate.")
    ] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key.")] = None,
    location: Location = None,
    key: KeyFile = None,
    modality: Modality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
) -> None:
    """Serve a gallery over HTTP, with a camera page.

    The gallery is made if it is missing. While it has no token, a start prints a link for an admin.
    """
    require_extra("server", "The server")
    from tegata import server

    with tegata.Gallery(
        location,
        key,
        modality=modality,
        cropped=cropped or None,
        matcher=matcher,
        kernel=kernel,
        components=components,
        lighting=lighting,
    ) as gallery:
        server.serve(gallery, server.Address(host, port, tls_cert, tls_key), fmr, _announce)


@token_app.command()
def create(
    role: Annotated[
        str,
        Option(metavar="admin|terminal", help="A terminal only verifies and identifies, and sees no score."),
    ],
    location: Location = None,
    key: KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Make a token, and show it this once."""
    from tegata.gallery import tokens

    with tegata.Gallery(location, key) as gallery, gallery.vault.writing() as contents:
        grant, token = tokens.create(contents, role)
    if as_json:
        say_json(asdict(grant) | {"token": token})
    else:
        say(token)
        note(f"Made the {grant.role} token {grant.id}. Keep it now: it cannot be shown again.")


@token_app.command("list")
def list_tokens(location: Location = None, key: KeyFile = None, as_json: options.Json = False) -> None:
    """Show the id, role and age of each token."""
    from tegata.gallery import tokens

    with tegata.Gallery(location, key) as gallery, gallery.vault.reading() as contents:
        grants = tokens.grants(contents)
    if as_json:
        say_json(grants)
    elif grants:
        say_table([("Id", "Role", "Created"), *((each.id, each.role, each.created) for each in grants)])
    else:
        say("There is no token.")


@token_app.command()
def revoke(
    id: Annotated[str, Argument(metavar="ID", help="As token list shows it.")],
    location: Location = None,
    key: KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """End a token. Every server refuses it from its next request on."""
    from tegata.gallery import tokens

    with tegata.Gallery(location, key) as gallery, gallery.vault.writing() as contents:
        grant = tokens.revoke(contents, id)
    if as_json:
        say_json(grant)
    else:
        say(f"Revoked the {grant.role} token {grant.id}")


def _announce(url: str, token: str | None) -> None:
    say(f"Serving at {url}")
    if token:
        say(f"Open this admin link, which is shown only once: {url}#token={token}")
