"""Hold the options that a caller named against the settings that a gallery remembers."""

from collections.abc import Mapping
from typing import Any

from tegata.errors import GalleryError


def check_choices(choices: Mapping[str, Any], settings: Mapping[str, Any], gallery_name: str) -> None:
    """Raise if a gallery with these `Pipeline.settings` was made otherwise. None leaves a choice to it."""
    remembered = {**settings, "matcher": settings["matcher_name"], **settings["options"]}
    for option, choice in choices.items():
        value = remembered.get(option)
        if choice is not None and choice != (value or False):
            made = (
                f"with --{option}{'' if value is True else f' {value}'}" if value else f"without --{option}"
            )
            raise GalleryError(
                f"{gallery_name}: this gallery was made {made}, and remembers that. "
                f"Leave out --{option}, or use another gallery."
            )
