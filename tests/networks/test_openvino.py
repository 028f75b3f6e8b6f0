"""The runtime of Intel Macs, against LiteRT. `make test-oldest` installs both."""

import sys
from importlib.util import find_spec

import numpy as np
import pytest
import skimage.data

from tegata.networks import runtime, table

pytestmark = pytest.mark.skipif(
    not (find_spec("openvino") and find_spec("ai_edge_litert")),
    reason="one runtime only: run make test-oldest",
)


@pytest.mark.parametrize("network", table.NETWORKS.values(), ids=table.NETWORKS)
def test_it_gives_what_litert_gives_and_loads_no_telemetry(network):
    colour = skimage.data.astronaut()[: network.side, 120 : 120 + network.side] / np.float32(255)
    ours, theirs = runtime._OpenVino(network), runtime._LiteRt(network)
    for levels in (colour, colour[..., :1]):
        for found, expected in zip(ours(levels), theirs(levels), strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-4, atol=2e-3)
    assert not [name for name in sys.modules if name.startswith("openvino_telemetry")]
