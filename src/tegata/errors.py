"""The errors that Tegata raises on purpose. Their text is written for the person who reads it."""

import re
from typing import Self


def abridged(message: str) -> str:
    """Cut words that are longer than any path in use, such as a whole photo that was taken for one."""
    return re.sub(r"(?<!\S)(\S{60})\S{940,}", r"\1...", message)


class TegataError(Exception):
    """Something that the caller can put right. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return abridged(super().__str__())


class PhotoError(TegataError):
    """One photo cannot be used. A run over a folder lists it as failed and goes on.

    Attributes:
        reason: The cause and the remedy, without the photo's name.
        photo: The photo's path or another name for it, where one is known.
    """

    def __init__(self, reason: str, photo: str | None = None) -> None:
        photo = photo and abridged(photo)
        super().__init__(reason, photo)
        self.reason = reason
        self.photo = photo

    def __str__(self) -> str:
        return f"{self.photo}: {self.reason}" if self.photo else self.reason

    def about(self, photo: str) -> Self:
        """Return the same error with the photo named."""
        return type(self)(self.reason, photo)


class ModelError(TegataError):
    """A pretrained network is damaged or cannot be had, so that no photo can be matched."""


class TemplateError(TegataError):
    """A template is damaged, or was made by another pipeline than the one that is to use it."""


class UnknownMatcherError(TegataError):
    """No installed package offers a matcher of this name."""


class UnknownPersonError(TegataError):
    """Nobody of this name is enrolled."""


class TwinsError(UnknownPersonError):
    """Several enrolled names read as this one, and none is spelt exactly so."""


class DuplicateError(TegataError):
    """A photo to be enrolled matches someone else."""


class MismatchError(TegataError):
    """A photo to be enrolled does not match the person's other photos."""


class UndecidedError(TegataError):
    """No decision can be made at this FMR, for want of a calibration that reaches it."""


class RevokedError(TegataError):
    """A caller's token is not in force, or does not allow this."""


class TooManyAttemptsError(TegataError):
    """A caller has failed too often in a row, and must wait so many `seconds`."""

    def __init__(self, seconds: int) -> None:
        super().__init__(seconds)
        self.seconds = seconds

    def __str__(self) -> str:
        return f"Too many failed attempts in a row. Try again in {self.seconds} s."


class GalleryError(TegataError):
    """The gallery as a whole cannot be used: it is missing, or its key or its settings are not these."""


class StoreError(GalleryError):
    """The database cannot be reached, or is busy or full. The same call may succeed later."""


class TamperingError(GalleryError):
    """What the database holds is not what Tegata wrote there."""
