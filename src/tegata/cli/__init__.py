"""The command line. Commands parse, call the library and print.

Each imports the library inside its own body, so that `--help` loads none of it. This file imports nothing
ahead either, so that `main` is in charge of Ctrl-C and of errors from the start.
"""


def main() -> None:
    """Be the program `tegata`."""
    try:
        from tegata.cli.process import run_as_program

        run_as_program()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


def run(arguments: list[str] | None = None) -> int:
    """Run one command within this process, and return its exit status."""
    from tegata.cli import app

    return app.run(arguments)
