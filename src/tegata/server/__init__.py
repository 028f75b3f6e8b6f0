"""A gallery over HTTP, and its camera page. It needs the extra `server`."""

from tegata.server.app import create_app
from tegata.server.running import Address, serve

__all__ = ["Address", "create_app", "serve"]
