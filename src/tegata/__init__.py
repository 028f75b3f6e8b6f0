"""Verify people by palm and face, at a stated error rate.

The names here load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tegata.errors import PhotoError, TegataError

if TYPE_CHECKING:
    from tegata import etc, metrics
    from tegata.evaluation import Evaluation, evaluate
    from tegata.gallery import Gallery
    from tegata.matching.eigenface.transformer import Eigenfaces
    from tegata.pipeline import Decision, compare
    from tegata.regions.crop import crop

__version__ = "0.1.0"
__all__ = [
    "Decision",
    "Eigenfaces",
    "Evaluation",
    "Gallery",
    "PhotoError",
    "TegataError",
    "compare",
    "crop",
    "etc",
    "evaluate",
    "metrics",
]

_HOMES = {
    "Decision": "tegata.pipeline",
    "Eigenfaces": "tegata.matching.eigenface.transformer",
    "Evaluation": "tegata.evaluation",
    "Gallery": "tegata.gallery",
    "compare": "tegata.pipeline",
    "crop": "tegata.regions.crop",
    "evaluate": "tegata.evaluation",
}


_MODULES = ("errors", "etc", "keys", "matching", "metrics", "regions", "scrambling")


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f"tegata.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tegata' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES, "__version__"})
