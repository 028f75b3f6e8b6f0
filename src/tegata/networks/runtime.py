"""Run a network: from any number of threads, on one core each, and always with the same result.

LiteRT does that. Intel Macs, for which it is not made, get OpenVINO.
"""

import os
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.networks.store import obtain
from tegata.networks.table import Fetched, Network, Shipped

_GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate for CPU."
_STDERR = 2

_loading = threading.Lock()
_greeted = threading.Event()
_idle: dict[Network, list[Callable[[Floats], list[Floats]]]] = defaultdict(list)


def run(network: Network, image: Pixels) -> list[Floats]:
    """Return a network's outputs, each flattened, for a grey or RGB square of its side."""
    levels = image.reshape(network.side, network.side, -1) * np.float32((1 - network.black) / 255)
    levels += np.float32(network.black)
    try:
        interpreter = _idle[network].pop()
    except IndexError:
        falls_back = not find_spec("ai_edge_litert") and find_spec("openvino")
        interpreter = _OpenVino(network) if falls_back else _LiteRt(network)
    outputs = interpreter(levels)
    _idle[network].append(interpreter)
    return outputs


def load(*networks: Network) -> None:
    """Do now what their first `run` would wait for, a download included."""
    for network in networks:
        run(network, np.zeros((network.side, network.side), np.uint8))


class _LiteRt:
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


class _OpenVino:
    """The same on OpenVINO."""

    def __init__(self, network: Network) -> None:
        with _loading, tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "network.tflite")  # It reads this format from files only.
            file.write_bytes(_graph(network.file))
            settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
            self._model = _import_openvino().Core().compile_model(file, "CPU", settings)

    def __call__(self, levels: Floats) -> list[Floats]:
        colours = np.broadcast_to(levels, (1, *levels.shape[:2], 3))
        return [output.ravel() for output in self._model(colours.copy()).to_tuple()]


def _import_openvino() -> Any:
    """Leave out its converter, which reports each import to its maker."""
    converter, modules = "openvino.tools.ovc", cast(dict[str, Any], sys.modules)
    modules.setdefault(converter, None)
    try:
        return import_module("openvino")
    finally:
        if modules[converter] is None:
            del modules[converter]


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
