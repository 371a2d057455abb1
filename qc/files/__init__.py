"""Reads the text files, sheets and zips that people bring, within limits of size."""


class InputError(Exception):
    """An input that cannot be used at all. The message is for the person who supplied it."""
