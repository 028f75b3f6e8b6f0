"""The command that serves a gallery."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.extras import require_extra
from tegata.cli import options
from tegata.cli.terminal import say


def serve(
    host: Annotated[str, Option(metavar="H", help="Listen here; 0.0.0.0 is everywhere.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="0 takes any free one.")] = 8000,
    fmr: options.Fmr = DEFAULT_FMR,
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="Serve HTTPS with this certificate.")
    ] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key.")] = None,
    webhook: Annotated[
        str | None, Option(metavar="URL", help="Send each event here, signed with $TEGATA_WEBHOOK_SECRET.")
    ] = None,
    location: options.Location = None,
    key: options.KeyFile = None,
    create: options.Create = False,
    modality: options.GalleryModality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
    calibration: options.KeptCalibration = None,
) -> None:
    """Serve a gallery over HTTP, with a camera page.

    The gallery is made if it is missing. A start prints a link for an admin, or how to make a token.
    """
    require_extra("server", "The server")
    from tegata import server

    with tegata.Gallery(
        location,
        key,
        create=create,
        modality=modality,
        cropped=cropped or None,
        matcher=matcher,
        kernel=kernel,
        components=components,
        lighting=lighting,
        calibration=calibration,
    ) as gallery:
        server.serve(
            gallery,
            server.Address(host, port, tls_cert, tls_key),
            fmr,
            partial(_announce, gallery),
            webhook,
        )


def _announce(gallery: "tegata.Gallery", url: str, token: str | None) -> None:
    say(f"Serving at {url}")
    if token:
        say(f"Open this admin link, which is shown only once: {url}#token={token}")
        return
    words = [sys.executable, "-m", "tegata", "token", "create", "--role", "admin"]
    address, key = gallery.whereabouts
    command = shlex.join([*words, "--gallery", address, *(["--key", str(key)] if key else [])])
    say(f"To sign in there again, paste the token that this prints: {command}")
