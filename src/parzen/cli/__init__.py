"""The command line: parse, call the public API, print.

Commands import the numerical libraries only when they run, which keeps `--help` instant.
"""

from parzen.cli.application import main

__all__ = ["main"]
