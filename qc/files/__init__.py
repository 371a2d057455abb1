"""Reads the text files, sheets and zips that people bring, within limits of size."""


class InputError(Exception):
    """The input as a whole cannot be used. The message is for the person who supplied it."""
