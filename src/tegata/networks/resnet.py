"""Turn the weights of dlib's face ResNet into a graph that LiteRT runs, so that nobody has to compile dlib.

The network is `anet_type` of dlib's dnn_face_recognition_ex.cpp: 29 convolutions, from a face of 150x150
pixels to 128 numbers. The file's hash is checked before it gets here, so its layout is known.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats
from tegata.networks import tflite
from tegata.networks.tflite import LINEAR, RELU, SAME, VALID

_SIDE = 150
_MEAN_COLOUR = (122.782, 117.001, 104.298)
_STAGES = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))  # channels and blocks; all but the first halve
_LAYER = re.compile(rb"\x01(?:\x05con_4|\x07affine_|\x04fc_2)")


class _Tensor(NamedTuple):
    number: int
    side: int
    channels: int


def translate(weights: bytes) -> bytes:
    """Return a LiteRT model that takes (1, 150, 150, 3) RGB levels of 0..1, and gives (1, 128)."""
    graph = _Graph(_parameters(weights))
    face = graph.tensor(_SIDE, 3)
    x = graph.convolve(graph.centre(face), 32, 7, 2, RELU)
    x = graph.pool("MAX_POOL_2D", x, 3)
    for stage, (channels, blocks) in enumerate(_STAGES):
        for block in range(blocks):
            halves = stage > 0 and block == 0
            change = graph.convolve(x, channels, 3, 2 if halves else 1, RELU)
            change = graph.convolve(change, channels, 3, 1, LINEAR)
            x = graph.add(change, graph.pool("AVERAGE_POOL_2D", x, 2) if halves else x)
    x = graph.project(graph.pool("AVERAGE_POOL_2D", x, x.side), 128)
    return graph.model.pack(face.number, x.number)


def _parameters(weights: bytes) -> Iterator[Floats]:
    """Yield the parameters of each layer that has any, from the input on.

    After a layer's name come five integers, each as a length and that many bytes: a version, and the four
    sides of a tensor. Its float32 values follow.
    """
    at = 0
    while layer := _LAYER.search(weights, at):
        at, numbers = layer.end(), []
        for _ in range(7 if layer[0].endswith(b"fc_2") else 5):  # It first gives its outputs and inputs.
            end = at + 1 + weights[at]
            numbers.append(int.from_bytes(weights[at + 1 : end], "little"))
            at = end
        values = np.frombuffer(weights, "<f4", np.prod(numbers[-4:]), at)
        at += values.nbytes
        yield values


class _Graph:
    """A LiteRT model in the making. Each method adds one of dlib's layers and returns its output."""

    def __init__(self, parameters: Iterator[Floats]) -> None:
        self._parameters = parameters
        self.model = tflite.Model()

    def tensor(self, side: int, channels: int) -> _Tensor:
        return _Tensor(self.model.tensor((1, side, side, channels)), side, channels)

    def centre(self, x: _Tensor) -> _Tensor:
        kernel, bias = np.eye(3)[:, None, None] * 255 / 256, -np.array(_MEAN_COLOUR) / 256
        return self._filter(x, kernel, bias, 1, LINEAR)

    def convolve(self, x: _Tensor, channels: int, size: int, stride: int, activation: int) -> _Tensor:
        """Add a convolution, with the affine layer that follows it folded into its weights."""
        kernel, bias = np.split(next(self._parameters), [-channels])
        gain, offset = np.split(next(self._parameters), 2)
        kernel = kernel.reshape(channels, x.channels, size, size).transpose(0, 2, 3, 1)
        return self._filter(x, kernel * gain[:, None, None, None], bias * gain + offset, stride, activation)

    def project(self, x: _Tensor, channels: int) -> _Tensor:
        kernel = next(self._parameters).reshape(x.channels, channels).T[:, None, None]
        return self._filter(x, kernel, np.zeros(channels), 1, LINEAR)

    def pool(self, kind: str, x: _Tensor, size: int) -> _Tensor:
        options = (VALID, 2, 2, size, size)
        return self._apply(kind, options, [x.number], (x.side - size) // 2 + 1, x.channels)

    def add(self, a: _Tensor, b: _Tensor) -> _Tensor:
        """Add and rectify. As in dlib, the smaller of the two is filled up with zeros."""
        side, channels = max(a.side, b.side), max(a.channels, b.channels)
        padded = [self._pad(x, side, channels).number for x in (a, b)]
        return self._apply("ADD", [RELU], padded, side, channels)

    def _filter(self, x: _Tensor, kernel: Floats, bias: Floats, stride: int, activation: int) -> _Tensor:
        padding, lost = (SAME, 1) if stride == 1 else (VALID, kernel.shape[1])
        options = (padding, stride, stride, activation)
        inputs = [x.number, self.model.constant(kernel, "<f4"), self.model.constant(bias, "<f4")]
        return self._apply("CONV_2D", options, inputs, (x.side - lost) // stride + 1, len(kernel))

    def _pad(self, x: _Tensor, side: int, channels: int) -> _Tensor:
        if (x.side, x.channels) == (side, channels):
            return x
        ends = [[0, 0], [0, side - x.side], [0, side - x.side], [0, channels - x.channels]]
        return self._apply("PAD", [], [x.number, self.model.constant(ends, "<i4")], side, channels)

    def _apply(
        self, kind: str, options: Sequence[int], inputs: Sequence[int], side: int, channels: int
    ) -> _Tensor:
        output = self.tensor(side, channels)
        self.model.operator(kind, options, inputs, output.number)
        return output
