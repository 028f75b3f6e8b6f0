"""What a person may be called."""

import unicodedata

from tegata.errors import TegataError

MAX_NAME_LENGTH = 1000

_KEPT = ("Lu", "Ll", "Lt", "Lo", "Nd")
_ALIKE: dict[int, str | None] = {
    **dict.fromkeys([0x60, 0xB4, 0x2B9, 0x2BB, 0x2BC, 0x2018, 0x2019, 0x201B, 0x2032], "'"),
    **dict.fromkeys([0x201C, 0x201D, 0x201E], '"'),
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys(range(0xFE00, 0xFE10)),  # These only pick a character's shape.
}
_LATER_CAPITALS = {0x1E9E: 0xDF} | {capital: capital - 0xBC0 for capital in range(0x1C90, 0x1CC0)}


def checked_name(person: str) -> str:
    """Return a name as a gallery keeps it, or raise."""
    if not isinstance(person, str):
        raise TegataError(f"The name is of type {type(person).__name__}, not text. Give it as a str.")
    # NFC joins at most four characters into one, and is slow on very long runs of accents.
    name = unicodedata.normalize("NFC", person[: 4 * MAX_NAME_LENGTH + 1])
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise TegataError(f"The name is empty or too long. Give one of 1 to {MAX_NAME_LENGTH:,} characters.")
    try:
        name.encode()
    except UnicodeEncodeError:
        raise TegataError(f"The name {name!a} is not Unicode text. Write it in UTF-8.") from None
    return name


def new_name(name: str) -> str:
    """Refuse for a newcomer a name that shows nothing. One that was enrolled earlier stays in reach."""
    if not as_read(name):
        raise TegataError("The name is blank. Give one that can be seen.")
    return name


def as_read(name: str) -> str:
    """Return what is equal for names that people read as the same. Accents tell names apart."""
    plain = unicodedata.normalize("NFKC", name.translate(_ALIKE)).translate(_ALIKE)
    seen = "".join(each for each in plain if unicodedata.category(each) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", seen.casefold()).split())


def folded(name: str) -> str:
    """Return a name's bare letters and digits, which all of its spellings share.

    This is part of the format, so it goes by Unicode 3.2, which no later Python changes.
    """
    tables = unicodedata.ucd_3_2_0
    bare = (
        each
        for each in tables.normalize("NFKD", name.translate(_LATER_CAPITALS))
        if tables.category(each) in _KEPT
    )
    return "".join(bare).casefold().replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
