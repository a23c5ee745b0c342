"""The ``irnet`` command: parse, call the library, render."""

from irnet.cli.app import main

__all__ = ["main"]
