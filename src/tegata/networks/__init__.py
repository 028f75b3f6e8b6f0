"""Run the pretrained networks. Points are complex numbers, x + iy, in pixels."""

from tegata.networks.detection import Box, detect
from tegata.networks.runtime import load, run
from tegata.networks.table import Network
from tegata.networks.window import Pyramid, Window

__all__ = ["Box", "Network", "Pyramid", "Window", "detect", "load", "run"]
