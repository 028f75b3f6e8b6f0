"""Split a multipart body into its fields and files as it arrives. Nothing goes to the disk."""

from collections import defaultdict
from collections.abc import AsyncIterable
from contextlib import suppress
from io import BytesIO

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from tegata.server.problems import Problem
from tegata.server.shapes import Upload

_MAX_FIELDS = 16
_MAX_FIELD_BYTES = 64 * 1024


async def read_form(
    content_type: str, chunks: AsyncIterable[bytes], max_files: int
) -> dict[str, list[str | Upload]]:
    """Return the values under each name, in their order."""
    kind, options = parse_options_header(content_type)
    if kind.lower() != b"multipart/form-data":
        raise Problem("bad_request", "The body is no form. Send multipart/form-data, as curl -F does.")
    if not (boundary := options.get(b"boundary")):
        raise _unreadable("Its type names no boundary. Add the one that it has.")
    parts = _Parts(max_files)
    try:
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: parts.header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: parts.value.extend(data[start:end]),
                "on_header_end": parts.end_header,
                "on_headers_finished": parts.begin_content,
                "on_part_data": parts.add_content,
                "on_part_end": parts.end_part,
                "on_end": parts.end,
            },
        )
        async for chunk in chunks:
            parser.write(chunk)
    except FormParserError:
        raise _unreadable("It is not multipart. Send it as curl -F does.") from None
    if not parts.ended:
        raise _unreadable("It ends before its last boundary. Send all of it.")
    return parts.found


class _Parts:
    """Gathers what the parser reports."""

    def __init__(self, max_files: int) -> None:
        self.found: dict[str, list[str | Upload]] = defaultdict(list)
        self.header, self.value, self.ended = bytearray(), bytearray(), False
        self._limits, self._counts = {"files": max_files, "fields": _MAX_FIELDS}, {"files": 0, "fields": 0}
        self._disposition: dict[bytes, bytes] = {}
        self._content = BytesIO()

    def end_header(self) -> None:
        if self.header.lower() == b"content-disposition":
            self._disposition = parse_options_header(bytes(self.value))[1]
        self.header, self.value = bytearray(), bytearray()

    def begin_content(self) -> None:
        if b"name" not in self._disposition:
            raise _unreadable("A part has no name. Give one in its Content-Disposition.")
        self._counts[kind := "files" if b"filename" in self._disposition else "fields"] += 1
        if self._counts[kind] > self._limits[kind]:
            raise _unreadable(f"It has more than {self._limits[kind]} {kind}. Send fewer.")

    def add_content(self, data: bytes, start: int, end: int) -> None:
        self._content.write(memoryview(data)[start:end])
        if b"filename" not in self._disposition and self._content.tell() > _MAX_FIELD_BYTES:
            raise _unreadable(f"A field is over {_MAX_FIELD_BYTES // 1024} KB. Send a photo as a file.")

    def end_part(self) -> None:
        content, filename = self._content.getvalue(), self._disposition.get(b"filename")
        value = _text(content) if filename is None else Upload(_text(filename), content)
        self.found[_text(self._disposition[b"name"])].append(value)
        self._disposition, self._content = {}, BytesIO()

    def end(self) -> None:
        self.ended = True


def _text(encoded: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return encoded.decode()
    return encoded.decode("latin-1")


def _unreadable(reason: str) -> Problem:
    return Problem("bad_request", f"The form cannot be read. {reason}")
