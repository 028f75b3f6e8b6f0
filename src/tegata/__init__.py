"""Verify people by palm and face, at a stated error rate. The names of `__init__.pyi` load on first use."""

__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    import lazy_loader  # Not sooner: the command line cannot catch Ctrl-C until this file has run.

    load, _, names = lazy_loader.attach_stub(__name__, __file__)
    return names if name == "__all__" else globals().setdefault(name, load(name))


def __dir__() -> object:
    return __getattr__("__all__")
