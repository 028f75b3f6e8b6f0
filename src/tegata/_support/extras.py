"""The optional parts of an installation, and what to tell someone who lacks one."""

from importlib.util import find_spec

from tegata.errors import TegataError

_MODULES = {
    "cluster": ("dask", "distributed"),
    "postgres": ("psycopg",),
    "server": (
        "fastapi",
        "httpx",
        "prometheus_client",
        "python_multipart",
        "standardwebhooks",
        "uvicorn",
        "websockets",
    ),
}


def require_extra(extra: str, purpose: str) -> None:
    """Name the install command, unless the extra is there. Nothing is imported."""
    if not all(map(find_spec, _MODULES[extra])):
        raise TegataError(
            f'{purpose} needs the extra "{extra}". In a clone of Tegata, run: pip install ".[{extra}]"'
        )
