"""Write rates and users' text for people to read, in a terminal, on a page or in a spreadsheet."""

import math
import re
from decimal import Decimal

# Control codes, line and direction marks, and the stand-ins for bytes of a file name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# What would break a line or is not UTF-8, and the backslash that escapes them.
_ESCAPED = re.compile("[\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

# What a spreadsheet would run, what pandas reads as a missing value, and the apostrophe that guards them.
_GUARDED = re.compile(
    r"[\s'=+\-@#\uff1d\uff0b\uff0d\uff20]|(n/?a|nan|null|none|<na>|1\.#(ind|qnan)|)\Z", re.IGNORECASE
)


def printable(text: str) -> str:
    """Spell out, as Python's escapes, the characters that would not show or would disturb others."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def text_cell(text: str) -> str:
    """Quote text so that no reader takes it for a formula or a gap. Different texts give different cells."""
    escaped = _ESCAPED.sub(lambda found: ascii(found[0])[1:-1], text)
    guard = "'" if _GUARDED.match(escaped) else ""
    return '"' + guard + escaped.replace('"', '""') + '"'


def percent(rate: float) -> str:
    """Write a fraction for people, to three significant digits, or as many as tell it from 100%."""
    digits = math.ceil(-math.log10(1 - rate)) if 0.999 < rate < 1 else 3
    return f"{Decimal(f'{100 * rate:.{digits}g}'):f}%"


def signed_percent(difference: float) -> str:
    """Write the difference of two fractions as `percent` does, with its sign."""
    size = round(abs(difference), 12)
    return ("" if not size else "+" if difference > 0 else "-") + percent(size)
