"""Two photos in, a decision out, and the picture that explains it."""

from tegata.comparison.decision import Decision
from tegata.comparison.pair import compare

__all__ = ["Decision", "compare"]
