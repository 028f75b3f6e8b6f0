"""Let no stream of frames in twice."""

import base64

from tegata.gallery.contents import Contents
from tegata.gallery.traces import Page, Trace
from tegata.liveness import repeats

KEPT = 500
"""The latest marks of each person: a year of coming and going."""

ADVICE = "this movement was shown before. Show it afresh."


def use_up(contents: Contents, person: str, mark: bytes) -> bool:
    """Remember the mark of a stream that matches a person, and tell whether it was new."""
    page = Page(contents, Trace("streams", "person", person))
    earlier = page.get(page.key, [])
    if repeats(mark, list(map(base64.b64decode, earlier))):
        return False
    page[page.key] = [*earlier, base64.b64encode(mark).decode()][-KEPT:]
    page.save()
    return True
