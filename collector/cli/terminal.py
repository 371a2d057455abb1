"""Prints the commands' messages, so that text from a file or a site cannot steer the terminal."""

import click

from qc.files.text import UNPRINTABLE


def printable(message: object) -> str:
    """Return the text with a question mark for each escape or other unprintable character."""
    return UNPRINTABLE.sub("?", str(message))


def echo(message: object, err: bool = False) -> None:
    """Print one line that may hold such text."""
    click.echo(printable(message), err=err)


def warn(message: str) -> None:
    """Print a message of Batao's own, as it is, on standard error."""
    click.echo(message, err=True)
