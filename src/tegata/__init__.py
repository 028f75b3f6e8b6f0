"""Verify people by palm and face, at a stated error rate. The names of `__init__.pyi` load on first use."""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
