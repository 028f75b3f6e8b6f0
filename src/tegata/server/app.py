"""The application: the routes, the page, and what every answer has in common."""

import mimetypes
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tegata import __version__
from tegata._support.defaults import DEFAULT_FMR
from tegata.gallery import Gallery
from tegata.server import routes
from tegata.server.courier import Receiver
from tegata.server.desk import Desk
from tegata.server.limits import LIMITS, Limits
from tegata.server.lingering import Lingering
from tegata.server.live import Sockets
from tegata.server.problems import explain

_PAGE = Path(__file__).parent / "page"
# Windows takes these from its registry, where a script may be plain text, which browsers refuse to run.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob: data:; object-src 'none'; "
        b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


def create_app(
    gallery: Gallery, *, fmr: float = DEFAULT_FMR, limits: Limits = LIMITS, webhook: Receiver | None = None
) -> FastAPI:
    """Return the ASGI application for a gallery that exists. Closing the gallery is left to the caller."""
    desk = Desk(gallery, fmr, limits, webhook)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        desk.courier.start()
        yield
        desk.close()

    async def refuse(request: Request, error: Exception) -> Response:
        problem, path = explain(error, gallery.name), request.scope["path"]
        # The router names the methods of only the first route that has this path.
        if problem.code == "method_not_allowed" and (methods := app.openapi()["paths"].get(path)):
            allowed = {*problem.headers["Allow"].split(", "), *map(str.upper, methods)}
            problem.headers["Allow"] = ", ".join(sorted(allowed))
        return problem.response()

    async def page(request: Request) -> Response:
        return FileResponse(_PAGE / "index.html")

    app = FastAPI(
        title="Tegata",
        summary="Enrol, verify and identify people by palm or face.",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Traces would carry the names in paths to wherever the environment points them.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        lifespan=lifespan,
        exception_handlers={HTTPException: refuse, RequestValidationError: refuse},
        generate_unique_id_function=lambda route: route.name,
    )
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.state.desk = desk
    app.include_router(routes.v1)
    app.include_router(routes.health)
    app.router.add_websocket_route("/v1/live", Sockets(desk, limits).serve)
    app.add_route("/", page, include_in_schema=False)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.add_middleware(_Envelope, desk=desk)
    app.add_middleware(Lingering, limits=limits)
    return app


class _Envelope:
    """Adds the headers, and answers any error itself, so that none reaches a logger that would quote it."""

    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app = app
        self._desk = desk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, begun = False, time.perf_counter()

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message["headers"] = True, [*message["headers"], *_HEADERS]
                route = getattr(scope.get("route"), "name", "other")  # The path may hold a name.
                self._desk.metrics.time(route, message["status"], time.perf_counter() - begun)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            problem = explain(error, self._desk.gallery.name)
            if not started:
                await problem.response()(scope, receive, send_with_headers)
