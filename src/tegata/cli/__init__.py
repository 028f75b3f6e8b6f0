"""The command line. Commands parse, call the library and print.

Each imports the library inside its own body, so that `--help` loads none of it.
"""

from tegata.cli.app import main, run

__all__ = ["main", "run"]
