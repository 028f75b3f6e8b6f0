"""The one shape of all errors. An answer names no path or address, and the log no person or token."""

import logging
import re
import traceback
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from tegata.errors import (
    DuplicateError,
    GalleryError,
    MismatchError,
    PhotoError,
    RevokedError,
    StoreError,
    TegataError,
    TooManyAttemptsError,
    TwinsError,
    UndecidedError,
    UnknownPersonError,
)
from tegata.server.limits import LIMITS

STATUSES = {
    "bad_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_person": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "duplicate": 409,
    "mismatch": 409,
    "cannot_decide": 409,
    "too_large": 413,
    "invalid_request": 422,
    "unusable_photo": 422,
    "too_many_attempts": 429,
    "internal": 500,
    "gallery_unusable": 500,
    "busy": 503,
    "store_unavailable": 503,
}
"""By the error's code."""

# The library's remedies speak of the command line.
_REWORDINGS = {
    r"or add --force to enrol": "or send force=true to enrol",
    r"(?<=[Gg]ive )--fmr(?= \d)": "an fmr of",
    r" Look it up with tegata show\.": "",
    r"the original with --for-matching": "the original for matching",
    r", as in evaluate --enroll": "",
    r": to match that, use --modality \w+": ", which this gallery does not match",
}

_log = logging.getLogger(__name__)


class Problem(Exception):
    """A request that is refused, with a code for programs and a message for people."""

    def __init__(self, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(code)
        self.code = code
        self.message = message
        self.headers = headers or {}

    def response(self) -> JSONResponse:
        status = STATUSES[self.code]
        retry = {"Retry-After": str(LIMITS.retry_seconds)} if status == HTTPStatus.SERVICE_UNAVAILABLE else {}
        error = {"code": self.code, "message": self.message}
        return JSONResponse({"error": error}, status, retry | self.headers)


_CODES = {
    MismatchError: "mismatch",
    PhotoError: "unusable_photo",
    DuplicateError: "duplicate",
    UndecidedError: "cannot_decide",
}


def busy() -> Problem:
    return Problem("busy", "The server is busy. Try again in a moment.")


def explain(error: Exception, gallery_name: str) -> Problem:
    """Return what to tell the client, and log what only the operator can put right."""
    match error:
        case Problem():
            return error
        case HTTPException(status_code=HTTPStatus.METHOD_NOT_ALLOWED):
            message = "This address does not take this method. See /openapi.json."
            return Problem("method_not_allowed", message, dict(error.headers or {}))
        case HTTPException():
            return Problem("not_found", "There is nothing at this address. See /openapi.json.")
        case RequestValidationError():
            return Problem("invalid_request", "A parameter is missing or out of range. See /openapi.json.")
        case StoreError():
            _log.error("%s", error)
            return Problem("store_unavailable", "The database cannot be used just now. Try again later.")
        case GalleryError():
            _log.error("%s", error)
            return Problem("gallery_unusable", "The gallery cannot be used. The server's log says why.")
        case RevokedError():
            return Problem("unauthorized", str(error), {"WWW-Authenticate": "Bearer"})
        case TooManyAttemptsError():
            return Problem("too_many_attempts", str(error), {"Retry-After": str(error.seconds)})
        case TwinsError():
            return Problem(
                "unknown_person", "Several people have this name. Spell it exactly as it is listed."
            )
        case UnknownPersonError():
            return Problem("unknown_person", "Nobody of this name is enrolled. Check the list of people.")
        case TegataError():
            return Problem(_CODES.get(type(error), "invalid_request"), _reword(str(error), gallery_name))
    # The error's own text might quote the request.
    _log.error("Unexpected %s:", type(error).__name__)
    for frame in traceback.extract_tb(error.__traceback__):
        _log.error("  %s:%s in %s", frame.filename, frame.lineno, frame.name)
    return Problem("internal", "The server has failed. Its log says where.")


def _reword(advice: str, gallery_name: str) -> str:
    advice = re.sub(f"^{re.escape(gallery_name)} is ", "the gallery is ", advice)
    advice = advice.removeprefix(f"{gallery_name}: ").removeprefix("photo: ")
    for pattern, wording in _REWORDINGS.items():
        advice = re.sub(pattern, wording, advice)
    return advice[:1].upper() + advice[1:]
