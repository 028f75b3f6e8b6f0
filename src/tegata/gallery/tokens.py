"""Where a gallery keeps its tokens. Only digests are kept, in a sealed note, so the host can change none."""

import json
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias

from tegata.gallery.contents import TOKENS, Contents

Role: TypeAlias = Literal["admin", "terminal"]


@dataclass(frozen=True)
class Grant:
    """What a token stands for. The id is public, `created` is in ISO 8601, and `label` names the holder."""

    id: str
    role: Role
    created: str
    label: str = ""


def load_tokens(contents: Contents) -> dict[str, Grant]:
    """Return the grants in force by their token's digest, oldest first."""
    return {digest: Grant(**saved) for digest, saved in json.loads(contents.note(TOKENS) or b"{}").items()}


def save_tokens(contents: Contents, granted: dict[str, Grant]) -> None:
    contents.set_note(TOKENS, json.dumps(granted, default=asdict).encode() if granted else None)
