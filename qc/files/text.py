"""Decodes and cleans the text of files that people supply."""

import re
import unicodedata

from qc.files import InputError

MAX_LINES = 2_000_000
MAX_VALUES = 6_000_000
# Control characters, and the lone surrogates that no database stores.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def decode(name: str, data: bytes) -> str:
    """Decode UTF-8. Raise InputError for another encoding, or too many lines or values."""
    # Each line, cell or JSON value will be an object, many times the size of its few bytes.
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"{name} has more than {MAX_LINES:,} lines.")
    if len(data) - len(data.translate(None, b",;|\t[{")) > MAX_VALUES:
        raise InputError(f"{name} has more than {MAX_VALUES:,} values.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(
            f'{name} is not UTF-8 text. Save it again as "CSV UTF-8", or with the encoding UTF-8.'
        ) from None


def lines_of(text: str) -> list[str]:
    """Split text into lines with their endings, as an editor does. str.splitlines cuts at more."""
    return _LINE.findall(text)


def one_line(text: str) -> str:
    """Return the text in NFC, with single spaces and no control characters or colour codes."""
    text = UNPRINTABLE.sub(" ", _COLOUR_CODE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def category_name(text: str) -> str:
    """Return one spelling for "Food", "food." and "FOOD"."""
    return one_line(unicodedata.normalize("NFKC", text)).casefold().rstrip(". ")[:100]
