"""Run a network on LiteRT: from any number of threads, on one core each, and always with the same result."""

import os
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.networks.store import obtain
from tegata.networks.table import Fetched, Network, Shipped

_GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate for CPU."
_STDERR = 2

_loading = threading.Lock()
_greeted = threading.Event()
_idle: dict[Network, list["_Interpreter"]] = defaultdict(list)


def run(network: Network, image: Pixels) -> list[Floats]:
    """Return a network's outputs, each flattened, for a grey or RGB square of its side."""
    levels = image.reshape(network.side, network.side, -1) * np.float32((1 - network.black) / 255)
    levels += np.float32(network.black)
    try:
        interpreter = _idle[network].pop()
    except IndexError:
        interpreter = _Interpreter(network)
    outputs = interpreter(levels)
    _idle[network].append(interpreter)
    return outputs


def load(*networks: Network) -> None:
    """Do now what their first `run` would wait for, a download included."""
    for network in networks:
        run(network, np.zeros((network.side, network.side), np.uint8))


class _Interpreter:
    """A loaded network. It serves one thread at a time."""

    def __init__(self, network: Network) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with _loading:
            graph = _graph(network.file)
            with _without_greeting():
                self._model: Any = Interpreter(model_content=graph, num_threads=1)
                self._model.allocate_tensors()
        self._input = self._model.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._model.get_output_details()]

    def __call__(self, levels: Floats) -> list[Floats]:
        self._model.tensor(self._input)()[0] = levels
        self._model.invoke()
        return [self._model.get_tensor(output).ravel() for output in self._outputs]


@cache
def _graph(file: Shipped | Fetched) -> bytes:
    content = obtain(file)
    return resolve_name(file.translator)(content) if isinstance(file, Fetched) else content


@contextmanager
def _without_greeting() -> Iterator[None]:
    """Drop the line that LiteRT prints as it loads its first network, for which it has no switch.

    Whatever else reaches standard error in those few milliseconds is passed on.
    """
    with ExitStack() as stack:
        if not _greeted.is_set():
            with suppress(OSError):  # There is no standard error, or no room for a temporary file.
                stack.enter_context(_stderr_filtered())
        yield
        _greeted.set()


@contextmanager
def _stderr_filtered() -> Iterator[None]:
    with os.fdopen(os.dup(_STDERR), "wb") as stderr, tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), _STDERR)
            held.seek(0)
            stderr.writelines(line for line in held if line.strip() != _GREETING)
