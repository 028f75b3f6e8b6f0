"""Run the command line as `python -m tegata`."""

from tegata.cli import main

if __name__ == "__main__":
    main()
