"""Which hand a palm is. Apart from the finders, so that naming it imports no NumPy."""

from typing import Literal, TypeAlias

Side: TypeAlias = Literal["left", "right"]
