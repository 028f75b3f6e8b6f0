"""Write a model in LiteRT's format. A table is a tuple of its fields, in the order of LiteRT's schema.fbs."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np

SAME, VALID = 0, 1
LINEAR, RELU = 0, 1

_VERSION = 3
_TYPES = {"<f4": 0, "<i4": 2}
# The code of each operator, and that of the table of its options.
_OPERATORS = {
    "ADD": (0, 11),  # activation
    "AVERAGE_POOL_2D": (1, 5),  # padding, two strides, width, height
    "CONV_2D": (3, 1),  # padding, two strides, activation
    "MAX_POOL_2D": (17, 5),
    "PAD": (34, 22),
}


class Model:
    """One graph in the making. Its tensors are known by their numbers."""

    def __init__(self) -> None:
        self._tensors: list[Any] = []
        self._operators: list[Any] = []
        self._buffers: list[Any] = [()]  # The first stands for none.

    def tensor(self, shape: Sequence[int], kind: str = "<f4", buffer: int = 0) -> int:
        number = len(self._tensors)
        self._tensors.append((_integers(shape), _TYPES[kind], buffer, f"tensor {number}"))
        return number

    def constant(self, values: Any, kind: str) -> int:
        array = np.ascontiguousarray(values, kind)
        self._buffers.append((array.ravel().view(np.uint8),))
        return self.tensor(array.shape, kind, len(self._buffers) - 1)

    def operator(self, kind: str, options: Sequence[int], inputs: Sequence[int], output: int) -> None:
        ends = _integers(inputs), _integers([output])
        self._operators.append((list(_OPERATORS).index(kind), *ends, _OPERATORS[kind][1], tuple(options)))

    def pack(self, first: int, last: int) -> bytes:
        """Return the file of the model that leads from one tensor to another."""
        codes = [(code, None, 1, code) for code, _ in _OPERATORS.values()]
        graph = self._tensors, _integers([first]), _integers([last]), self._operators, "main"
        builder = flatbuffers.Builder(2**25)
        builder.Finish(_write(builder, (_VERSION, codes, [graph], None, self._buffers)), b"TFL3")
        return bytes(builder.Output())


def _integers(values: Sequence[int]) -> Any:
    return np.array(values, "<i4")


def _write(builder: Any, value: Any) -> int:
    """Write a text, an array, a list of tables or a table, and return its offset."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    parts = [each if isinstance(each, int | None) else _write(builder, each) for each in value]
    if isinstance(value, list):
        builder.StartVector(4, len(parts), 4)
        for offset in reversed(parts):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()
    builder.StartObject(len(parts))
    for slot, (field, part) in enumerate(zip(value, parts, strict=True)):
        if isinstance(field, int):  # The low byte comes first, so this suits fields of one byte too.
            builder.PrependInt32Slot(slot, field, None)
        elif field is not None:
            builder.PrependUOffsetTRelativeSlot(slot, part, 0)
    return builder.EndObject()
