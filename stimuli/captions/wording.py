"""Undoes the tokenising in some copies of Flickr30k, so that every layout reads the same."""

import re

from stimuli.text import one_line

MAX_LENGTH = 2_000
_ENTITY = re.compile(r"\[/EN#\d+\S* ([^\[\]]*)\]")
_SPACE_BEFORE = re.compile(r" (?=[.,;:!?%)](?!\w)|(?:n't|'(?:s|re|ve|ll|d|m))\b)", re.IGNORECASE)
_SPACE_AFTER = re.compile(r"(?<=[($#]) ")
_PLURAL_OWNER = re.compile(r"(?<=s) '(?= )")
_SPACED_QUOTES = re.compile(r'(?<!\S)" ([^"]*?) "(?!\w)')


def without_entity_marks(sentence: str) -> str:
    """Flickr30k Entities writes "[/EN#1/people Two men] talk"."""
    return _ENTITY.sub(r"\1", sentence)


def tidy(caption: str) -> str:
    caption = _SPACED_QUOTES.sub(r'"\1"', one_line(caption).replace("&amp;", "&"))
    caption = _PLURAL_OWNER.sub("'", _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", caption)))
    return caption[:1].upper() + caption[1:]
