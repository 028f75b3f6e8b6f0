"""The commands that work on a gallery."""

from collections.abc import Callable

from tegata.cli.gallery.deciding import identify, verify
from tegata.cli.gallery.enrolling import enroll
from tegata.cli.gallery.upkeep import list_people, rekey, remove

COMMANDS: dict[str, Callable[..., None]] = {
    "enroll": enroll,
    "verify": verify,
    "identify": identify,
    "list": list_people,
    "remove": remove,
    "rekey": rekey,
}
