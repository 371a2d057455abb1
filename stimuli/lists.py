"""Reads the rows of a sheet or a text file of stimuli, and finds the files that they name."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePosixPath

from qc.files import InputError
from qc.files.sheets import Column, Row, columns_in, read_sheet
from qc.files.text import category_name, decode, lines_of, one_line
from stimuli.models import Stimulus
from stimuli.renditions import SUFFIXES
from stimuli.report import Group, ImportReport, Problem
from stimuli.sources import SourceFile

Kind = Stimulus.Kind
TABLES = (".csv", ".tsv", ".xlsx")
MAX_ROWS = 100_000
MAX_QUESTIONS = 10_000
MAX_LENGTH = 500
COLUMNS = (
    Column("question", ("questions", "question text"), required=False, prose=True),
    Column("sentence", ("sentences", "sentence text"), required=False, prose=True),
    Column("prompt", ("prompts",), required=False, prose=True),
    Column("text", required=False, prose=True),
    Column("kind", required=False, merges=True),
    Column(
        "picture",
        ("pictures", "image", "photo", "picture name", "image name", "picture file", "image file"),
        required=False,
    ),
    Column("file", ("file name",), required=False),
    Column("caption", ("captions",), required=False, repeats=True, prose=True),
    Column(
        "language", ("languages", "language code", "lang", "locale"), required=False, merges=True
    ),
    Column("audio", ("audio file", "audio name", "audio path"), required=False),
    Column("category", ("topic", "subject", "theme"), required=False, merges=True),
)
WORDS = {"question", "sentence", "prompt", "text"}
PICTURES = {"picture", "file"}
_LIST_MARK = re.compile(r"^\s*(?:\d+[.)]|[-*•])\s+")
# Spreadsheets export tables as .txt too.
_HEADED = re.compile(
    r"\s*(?:\w+[\t,;] ?)*(?:(?:question|sentence)s?:? *[\t,;\r\n]|kind\t|text\t)", re.IGNORECASE
)
_NAMES_A_PICTURE = re.compile(r"\S\.(?:jpe?g|png|webp)\b", re.IGNORECASE)
_CODE = re.compile(r"[a-z]{2,3}(?:-\w{2,8})?")


class Scope:
    """What reads the cells that say whom a stimulus is for. A campaign has one that knows more."""

    columns: Sequence[Column] = ()
    has_audio = False

    def __init__(self, language: str = "") -> None:
        self.language = language  # Of the rows that name none.

    def languages(self, kind: str, cell: str) -> list[str]:
        """Return the codes that a cell stands for, or [""] for any. Raise InputError if bad."""
        code = (cell or self.language).lower()
        if (code or kind == Kind.SENTENCE) and not _CODE.fullmatch(code):
            raise InputError("it needs a language's code, such as hi; or give the campaign")
        return [code]

    def groups(self, cells: dict[str, str]) -> list[Group]:
        """Return the groups that the cells of `columns` stand for. Raise InputError if bad."""
        return [{}]

    def picture_groups(self, language: str, cells: dict[str, str]) -> list[Group]:
        """Do as `groups`. A picture has no language of its own, so that is one more limit."""
        return [
            group | ({"language": code} if code else {})
            for code in self.languages(Kind.PICTURE, language)
            for group in self.groups(cells)
        ]


@dataclass(frozen=True)
class Listed:
    """A stimulus as a row gives it."""

    where: str
    kind: str
    text: str = ""
    category: str = ""
    language: str = ""
    groups: Sequence[Group] = ()
    audio: SourceFile | None = None
    picture: SourceFile | None = None
    captions: Sequence[str] = ()


class ListReader:
    """A reader of the lists in one source. `files` gives the files that rows may name."""

    def __init__(
        self,
        files: Callable[[], list[SourceFile]],
        scope: Scope,
        kind: str,
        report: ImportReport,
    ) -> None:
        self.files, self.scope, self.kind, self.report = files, scope, kind, report
        own = {column.key for column in COLUMNS}
        self.limits = [column for column in scope.columns if column.key not in own]
        # A question with the key "subject" has that column, which is otherwise a category.
        taken = {column.key for column in self.limits}
        usual = (
            replace(it, aliases=tuple(name for name in it.aliases if name not in taken))
            for it in COLUMNS
        )
        self.columns = (*usual, *self.limits)
        self.named_pictures: set[str] = set()  # By bad rows too.

    def is_list(self, file: SourceFile) -> bool:
        """Tell a sheet of stimuli from the captions and other tables that lie among pictures."""
        if file.suffix == ".txt" and _kind_by_name(file):
            return not _NAMES_A_PICTURE.search(decode(file.path, file.read())[:500])
        if file.suffix not in TABLES:
            return False
        try:
            keys, others = columns_in(file.path, file.read(), self.columns)
        except InputError:
            if _kind_by_name(file):
                raise
            return False  # The search for captions reports it.
        if keys & PICTURES and not keys & {"question", "kind"}:
            limits = {"language", *(column.key for column in self.limits)}
            # With a misspelt limit it is a list too, so that the column is reported.
            near = (get_close_matches(it.casefold(), limits, cutoff=0.7) for it in others)
            return bool(keys & limits or any(near))
        return bool(keys & WORDS or keys & PICTURES)

    def read(self, file: SourceFile) -> list[Listed]:
        """Return the good rows, and report the bad. Raise InputError if the file is unusable."""
        data, listed = file.read(), []
        is_table = file.suffix != ".txt" or _HEADED.match(decode(file.path, data))
        for row in self._table(file, data) if is_table else self._lines(file, data):
            where = f"{file.path} line {row.line}"
            try:
                listed += self._listed(file, where, row)
            except InputError as error:
                self.report.problems.append(Problem(where, str(error).rstrip(".")))
        if sum(row.kind == Kind.QUESTION for row in listed) > MAX_QUESTIONS:
            raise InputError(f"{file.path} has more than {MAX_QUESTIONS:,} questions.")
        return listed

    def _table(self, file: SourceFile, data: bytes) -> list[Row]:
        keys, _others = columns_in(file.path, data, self.columns)
        if not keys & (WORDS | PICTURES):
            raise InputError(
                f'{file.path} needs a header row with "question", "sentence" or "picture" in its '
                "first rows."
            )
        rows = read_sheet(file.path, data, self.columns, max_rows=MAX_ROWS)
        if rows:
            self._note_columns(file, rows[0], keys)
        return rows

    def _note_columns(self, file: SourceFile, row: Row, keys: Collection[str]) -> None:
        """Say which columns limit and which are ignored, since a misspelt one limits nothing."""
        unread = set() if self.scope.has_audio else {"audio"}
        used = {i for key, places in row.positions.items() if key not in unread for i in places}
        if ignored := [
            one_line(c) for i, c in enumerate(row.header) if c.strip() and i not in used
        ]:
            self.report.notes.append(
                f"Columns of {file.path} not used: {', '.join(ignored)[:300]}."
            )
        if limits := [column.key for column in self.limits if column.key in keys]:
            self.report.notes.append(f"{file.path} limits by {', '.join(limits)}.")

    def _lines(self, file: SourceFile, data: bytes) -> Iterator[Row]:
        text = decode(file.path, data)
        if _NAMES_A_PICTURE.search(text[:500]):
            raise InputError(
                f"{file.path} looks like captions. Import its pictures' folder or zip."
            )
        lines = [(number, line) for number, line in enumerate(lines_of(text), 1) if line.strip()]
        if len(lines) > MAX_ROWS:
            raise InputError(f"{file.path} has more than {MAX_ROWS:,} rows.")
        kind = self.kind or _kind_by_name(file) or Kind.QUESTION
        for number, line in lines:
            if not line.startswith("#"):
                # An id or a translation would be read aloud, and become part of the take's text.
                has_cells = kind == Kind.SENTENCE and "\t" in _LIST_MARK.sub("", line).strip()
                problem = 'it has a tab; for columns, add a header row with "sentence"'
                yield Row(number, [line], {kind: [0]}, problem if has_cells else None)

    def _listed(self, file: SourceFile, where: str, row: Row) -> list[Listed]:
        """Return a row's stimulus, once for each of its languages."""
        picture = row["picture"] or ("" if row.positions.keys() & WORDS else row["file"])
        if _kind_named(row["kind"]) == Kind.PICTURE:
            picture = picture or row["file"] or row["text"]
        self.named_pictures.add(PurePosixPath(_folded(picture)).name)
        if row.problem:
            raise InputError(row.problem)
        kind, text = self._kind_and_text(file, row, picture)
        cells = {column.key: row[column.key] for column in self.limits if row[column.key]}
        listed = Listed(where, kind, category=category_name(row["category"]))
        if row["audio"] and kind != Kind.QUESTION:
            note = "Only questions have audio. That of other rows is not used."
            self.report.notes += [] if note in self.report.notes else [note]
        if kind == Kind.PICTURE:
            found = self._find(file, picture)
            self.named_pictures.add(_folded(found.name))
            if found.suffix not in SUFFIXES:
                raise InputError(f"{found.name} is not a picture in a format that Batao reads")
            groups = self.scope.picture_groups(row["language"], cells)
            captions = row.every("caption") or ([text] if text and text != picture else [])
            return [replace(listed, picture=found, groups=groups, captions=captions)]
        text = checked_wording(kind, _LIST_MARK.sub("", one_line(text)))
        languages, groups = self.scope.languages(kind, row["language"]), self.scope.groups(cells)
        has_audio = row["audio"] and kind == Kind.QUESTION and self.scope.has_audio
        audio = self._find(file, row["audio"]) if has_audio else None
        return [
            replace(listed, text=text, language=language, groups=groups, audio=audio)
            for language in languages
        ]

    def _kind_and_text(self, file: SourceFile, row: Row, picture: str) -> tuple[str, str]:
        given = {Kind.QUESTION: row["question"], Kind.SENTENCE: row["sentence"]}
        kinds = [kind for kind, cell in (given | {Kind.PICTURE: picture}).items() if cell]
        named = _kind_named(row["kind"])
        if len(kinds) > 1:
            raise InputError(f"it has both a {kinds[0]} and a {kinds[1]}; give each a row")
        if kinds and named and named != kinds[0]:
            raise InputError(f"its kind is {named}, but it has a {kinds[0]}")
        text = row["text"] or row["prompt"]
        if kinds:
            return kinds[0], given.get(kinds[0], text)
        if not text:
            raise InputError("it has no question, sentence or picture")
        usual = self.kind or _kind_by_name(file) or (Kind.QUESTION if row["prompt"] else "")
        if not (kind := named if row["kind"] else usual):
            raise InputError('its "kind" must be question, sentence or picture')
        return kind, text

    def _find(self, sheet: SourceFile, cell: str) -> SourceFile:
        """Return the file at a path from the sheet's folder, or else the only one of that name."""
        path = PurePosixPath(_folded(sheet.path)).parent / _folded(cell)
        namesakes = self._by_name.get(path.name, [])
        exact = [file for file in namesakes if _folded(file.path) == str(path)]
        ending = [it for it in namesakes if f"/{_folded(it.path)}".endswith(f"/{_folded(cell)}")]
        found = exact or ending or (namesakes if cell.startswith("/") or ":" in cell else [])
        if len(found) > 1:
            raise InputError(f"{cell} could be {found[0].path} or {found[1].path}; give its path")
        if not found:
            raise InputError(f"{cell} is not in the sheet's folder or zip")
        return found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[SourceFile]]:
        by_name: dict[str, list[SourceFile]] = {}
        for file in self.files():
            by_name.setdefault(_folded(file.name), []).append(file)
        return by_name

    def names(self, file: SourceFile) -> bool:
        """Tell whether a row that has been read, good or bad, names this picture."""
        return _folded(file.name) in self.named_pictures


def checked_wording(kind: str, text: str) -> str:
    """Return the text on one line. Raise InputError if it cannot be a question or a sentence."""
    text = one_line(text)
    if not any(character.isalpha() for character in text):
        raise InputError(f"it has no {kind}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"the {kind} is over {MAX_LENGTH} characters long")
    return text


def _kind_named(cell: str) -> str:
    word = category_name(cell).removesuffix("s")
    return word if word in Kind.values else ""


def _kind_by_name(file: SourceFile) -> str:
    """Return the kind that a name such as hindi-sentences.txt states, or ""."""
    named = [kind for kind in (Kind.QUESTION, Kind.SENTENCE) if kind in file.name.casefold()]
    return named[0] if len(named) == 1 else ""


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/").casefold()
