"""Hear a refused upload out before hanging up. A proxy that is cut off while sending would answer 502."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tegata.server.limits import Limits

_QUIET = 2  # seconds without a byte, after which the sender is taken to have stopped


class Lingering:
    """Sends an early answer at once, but ends it only when the rest of the body has been read and dropped."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "close" not in Headers(scope=scope).get("connection", "").lower():
            return await self._app(scope, receive, send)  # If the connection stays, Uvicorn drops the rest.
        unread = True

        async def noting() -> Message:
            nonlocal unread
            unread = (message := await receive()).get("more_body", False)
            return message

        async def lingering(message: Message) -> None:
            if unread and message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._limits.upload_seconds):
                        while unread:
                            await asyncio.wait_for(noting(), _QUIET)
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, noting, lingering)
