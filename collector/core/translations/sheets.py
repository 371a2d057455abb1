"""Writes the sheet in which the speaker's pages are translated, and stores a filled one."""

import ast
import re
from functools import cache
from typing import IO

from django.conf import settings
from django.utils.dates import MONTHS
from django.utils.html import escape
from django.utils.translation import override
from django.utils.translation.trans_real import DjangoTranslation

from collector.core.refusals import Refusal, refusing_bad_input
from collector.core.translations import catalogues
from collector.core.translations.models import Translation
from qc.files.sheets import Column, read_sheet

MAX_BYTES, MAX_ROWS, LONGEST = 5_000_000, 5_000, 5_000
MOST_PROBLEMS = 12
NAME = "Name of this language"
WARNING = "This page was translated by a machine and may have mistakes."
NOTES = {
    NAME: "The name of your language, in that language. It labels its button.",
    WARNING: "Leave this one empty once a person has checked the texts.",
}
COLUMNS = (Column("english"), Column("translation"), Column("note", required=False))
_ENTRY = re.compile(r'^msgid(?:_plural)? ((?:".*"\n)+)', re.MULTILINE)
_PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%[sd]|\{\w+\}|[%{}]")


@cache
def english(domain: str) -> list[str]:
    """Return the texts of the pages ("django") or of their scripts ("djangojs")."""
    catalogue = (settings.PACKAGE_DIR / f"locale/hi/LC_MESSAGES/{domain}.po").read_text("utf-8")
    return [text for it in _ENTRY.findall(catalogue) if (text := ast.literal_eval(f"({it})"))]


def every_text() -> list[str]:
    with override("en"):
        months = list(map(str, MONTHS.values()))
    return list(dict.fromkeys([*NOTES, *english("djangojs"), *english("django"), *months]))


def rows_for(code: str) -> list[list[str]]:
    """Return a language's sheet, filled in as far as it is translated already."""
    catalogues.reload()
    known = _built_in(code) | catalogues.uploaded_texts(code)
    keep = "Keep the parts in % or { } as they are."
    return [
        ["English", "Translation", "Note"],
        *(
            [it, known.get(it, "").strip(), NOTES.get(it, keep * bool(_PLACEHOLDER.search(it)))]
            for it in every_text()
        ),
    ]


def store(code: str, own_name: str, name: str, sheet: IO[bytes]) -> tuple[int, int]:
    """Replace a language's upload. Count the texts now translated, and the rows that match none."""
    with refusing_bad_input("unreadable_sheet"):
        rows = read_sheet(name, sheet, COLUMNS, max_bytes=MAX_BYTES, max_rows=MAX_ROWS)
    wanted = {_folded(text): text for text in every_text()}
    exact, built_in = {text.strip(): text for text in every_text()}, _built_in(code)
    given: dict[str, str] = {}
    problems, unknown = [], 0
    for row in rows:
        text = exact.get(row["english"]) or wanted.get(_folded(row["english"]), "")
        words = _with_curly_quotes(row["translation"].replace("\r\n", "\n"))
        unknown += bool(words and not text)
        if problem := row.problem or (text and words and _fault(text, words, given)):
            problems.append(f"Line {row.line}: {problem}.")
        elif text and (words or text == WARNING):
            given[text] = words or " "
    if problems:
        raise Refusal("invalid", " ".join([*problems[:MOST_PROBLEMS], "Nothing was changed."]))
    if not given.keys() - {WARNING}:
        raise Refusal("empty_sheet", f"{name} translates none of Batao's texts.")
    defaults = {} if code in dict(settings.LANGUAGES) else {NAME: escape(own_name), WARNING: " "}
    # What is as Batao has it is left out, so that Batao's later corrections show.
    texts = defaults | {text: it for text, it in given.items() if it != built_in.get(text)}
    Translation.objects.update_or_create(code=code, defaults={"texts": texts})
    catalogues.reload()
    return len((built_in | texts).keys() - {WARNING}), unknown


def _built_in(code: str) -> dict[str, str]:
    catalogue = {domain: DjangoTranslation(code, domain) for domain in ("django", "djangojs")}
    scripts = set(english("djangojs"))
    found = {
        it: catalogue["djangojs" if it in scripts else "django"].gettext(it) for it in every_text()
    }
    return {text: words for text, words in found.items() if words != text}


def _fault(text: str, words: str, given: dict[str, str]) -> str:
    """Return why a translation cannot be used. Django puts translations in pages as they are."""
    if re.search(r"[<>\x00]", words):
        return "a translation cannot hold < or >"
    if len(words) > LONGEST:
        return f"a translation has at most {LONGEST:,} characters"
    needed = sorted(_PLACEHOLDER.findall(text))
    if sorted(_PLACEHOLDER.findall(words)) != needed:
        return f"it needs exactly {', '.join(needed)}" if needed else "it cannot hold %, { or }"
    return "an earlier line translates it otherwise" if given.get(text, words) != words else ""


def _with_curly_quotes(words: str) -> str:
    """Replace straight double quotes, which would end an attribute in a page."""
    return re.sub(r'"([^"]*)"', r"“\1”", words).replace('"', "”")


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
