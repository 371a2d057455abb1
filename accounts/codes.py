"""Makes and reads the codes that people say aloud, copy onto paper and type on a phone."""

import secrets
import unicodedata

# No 0, O, 1, I, L, U or V, which handwriting confuses. A character holds 4.86 bits.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTWXYZ"
GROUP = 4


def new_code(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def normalise(text: str) -> str:
    """Drop case, spaces and punctuation, and turn the digits of any script into ASCII."""
    characters = unicodedata.normalize("NFKC", text).upper()
    return "".join(str(unicodedata.decimal(c, c)) for c in characters if c.isalnum())


def grouped(code: str) -> str:
    """Return the code as it is shown, such as ABCD-EFGH."""
    return "-".join(code[start : start + GROUP] for start in range(0, len(code), GROUP))
