"""From a request's body to a form and its photos, in memory only and within the limits."""

import asyncio
import base64
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, contextmanager
from functools import partial
from typing import TypeVar, get_origin

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.images import Picture, encode_image, read_photo, read_size
from tegata.images.decoders import open_image
from tegata.regions.extraction import MAX_PHOTO_SIDE
from tegata.server.forms import read_form
from tegata.server.limits import Limits
from tegata.server.problems import Problem, busy
from tegata.server.shapes import Upload

SomeForm = TypeVar("SomeForm", bound=BaseModel)

_PHONE_FORMATS = ("JPEG", "MPO", "HEIF")  # taken up to the library's own limit
_OVERHEAD = 128 * 1024  # bytes that a request is charged for its connection's buffers
_COMPLAINTS = {
    "missing": "is missing. Add it.",
    "extra_forbidden": "is unknown here. Leave it out.",
    "is_instance_of": "is text. Send a file, as curl -F photo=@FILE does.",
}


class Reception:
    """Takes in bodies, and turns them away when too many or too much are held. It runs in the event loop.

    A body takes its place in the queue only when it is complete, so slow clients keep nobody out.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._held = 0
        self._queued = 0
        # A lock would not do: the allocator keeps what each thread has freed.
        self._large_photos = ThreadPoolExecutor(1, "tegata-decoder")

    @asynccontextmanager
    async def form(self, request: Request, shape: type[SomeForm]) -> AsyncIterator[SomeForm]:
        """Read a form, which holds its share of the memory and the queue until the block ends."""
        self._check_size(int(request.headers.get("content-length", 0)))
        self._check_room()
        size = 0

        async def metered() -> AsyncGenerator[bytes, None]:
            nonlocal size
            async for chunk in request.stream():
                size += len(chunk)
                self._held += len(chunk)
                self._check_size(size)
                self._check_room()
                yield chunk

        self._held += _OVERHEAD
        try:
            form = _validate(await self._parse(request, metered()), shape)
            with self.place():
                yield form
        finally:
            self._held -= size + _OVERHEAD

    def decode(self, upload: Upload, name: str = "photo") -> Picture:
        """Return a photo at the size that is worked on. It takes time, so call it from a worker."""
        width, height = read_size(upload.content, name=name)
        megapixels, limit = width * height / 10**6, self._limits.megapixels
        if megapixels > limit and not _has_phone_format(upload):
            raise PhotoError(
                f"the image has more than {limit} megapixels. Send it smaller, or as JPEG.", name
            )
        read = partial(read_photo, upload.content, max_side=MAX_PHOTO_SIDE, name=name)
        is_large = megapixels > self._limits.shared_megapixels
        picture = self._large_photos.submit(read).result() if is_large else read()
        return Picture(picture.pixels, name, {"comment": picture.comment})

    async def _parse(
        self, request: Request, chunks: AsyncGenerator[bytes, None]
    ) -> dict[str, list[str | Upload]]:
        try:
            async with asyncio.timeout(self._limits.upload_seconds), aclosing(chunks):
                return await read_form(request.headers.get("content-type", ""), chunks, self._limits.photos)
        except (TimeoutError, ClientDisconnect):
            message = f"The request did not arrive within {self._limits.upload_seconds:g} s. Send it again."
            raise Problem("timeout", message, {"Connection": "close"}) from None

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place in the queue, or refuse the request."""
        self._check_room()
        self._queued += 1
        try:
            yield
        finally:
            self._queued -= 1

    def _check_size(self, size: int) -> None:
        if size > self._limits.body:
            limit = self._limits.body / 10**6
            raise Problem("too_large", f"The request is over {limit:g} MB. Send fewer or smaller photos.")

    def _check_room(self) -> None:
        if self._queued >= self._limits.queue or self._held > self._limits.bodies:
            raise busy()


def data_url(pixels: Pixels) -> str:
    return "data:image/png;base64," + base64.b64encode(encode_image(pixels)).decode()


def invalid(error: ValidationError) -> Problem:
    """Say what is wrong with the first field that is."""
    first = error.errors()[0]
    complaint = _COMPLAINTS.get(first["type"], f"cannot be used. {first['msg']}.")
    return Problem("invalid_request", f"The field '{first['loc'][0]}' {complaint}")


def _has_phone_format(upload: Upload) -> bool:
    with open_image(upload.content) as image:
        return image.format in _PHONE_FORMATS


def _validate(parts: dict[str, list[str | Upload]], shape: type[SomeForm]) -> SomeForm:
    lists = {name for name, field in shape.model_fields.items() if get_origin(field.annotation) is list}
    fields: dict[str, object] = {}
    for name, values in parts.items():
        if len(values) > 1 and name not in lists:
            raise Problem("invalid_request", f"The field '{name}' is repeated. Send it once.")
        fields[name] = values if name in lists else values[0]
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise invalid(error) from None
