"""`Pipeline.settings` as a template or a calibration has saved them."""

from typing import Any, TypeAlias

Settings: TypeAlias = dict[str, Any]

_KINDS = {"matcher_name": str, "options": dict, "modality": str, "cropped": bool}


def checked_settings(saved: Any) -> Settings:
    """Return what was read from outside, or raise `ValueError`."""
    if not (isinstance(saved, dict) and all(isinstance(saved.get(key), _KINDS[key]) for key in _KINDS)):
        raise ValueError("these are no settings")
    return saved


def agree(saved: Settings, own: Settings) -> bool:
    """Tell whether the same choices were made. An option that is newer than the saved ones does not count."""
    return all(saved[key] == own[key] for key in ("matcher_name", "modality", "cropped")) and all(
        own["options"].get(option) == value for option, value in saved["options"].items()
    )


def in_words(settings: Settings) -> str:
    """Write the choices as the command line takes them."""
    choices = {"modality": settings["modality"], "matcher": settings["matcher_name"]}
    choices |= settings["options"] | {"cropped": settings["cropped"]}
    return " ".join(
        f"--{option}" if value is True else f"--{option} {value}"
        for option, value in choices.items()
        if value is not None and value is not False
    )
