"""Reads audio that is described by tables: sheets with or without a header, or JSON."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import partial
from itertools import chain, islice

from collector.ingest.items import Problem
from collector.ingest.layouts import headerless, json_tables, speaker_tables
from collector.ingest.layouts.beside import SUFFIXES
from collector.ingest.layouts.folder import Folder, audio_stem
from collector.ingest.layouts.headings import WORKBOOKS, Heading, sheet_rows
from collector.ingest.layouts.rows import COLUMNS, LeftOut, Reader, Row, split_in
from qc.files import InputError, sheets

JSON = ("*.json", "*.jsonl", "*.ndjson", "*.manifest", "*.jsonl.gz")
_TEXT_TABLES = ("metadata.txt", "*.trans.txt")
TABLES = ("*.csv", "*.tsv", "*.xlsx", "*.xls", "*.ods", *_TEXT_TABLES, *JSON)
_JSON_SUFFIXES = tuple(pattern[1:] for pattern in JSON)
NAMED_UNFIT = 20  # The others are counted among the files that were not read.


def reader(folder: Folder) -> Reader:
    # Those with a header, those of a known corpus, and those that only look like a table.
    headed, known, guessed = (dict[str, Reader]() for _ in range(3))
    faults: dict[str, InputError] = {}
    for name in tables(folder):
        try:
            is_delimited = not name.lower().endswith((*WORKBOOKS, *_JSON_SUFFIXES))
            if is_delimited and (form := headerless.form_of(folder, name)):
                rank = known if form.is_known else guessed
                rank[name] = partial(headerless.rows, folder, name, form)
            else:
                headed[name] = _headed_reader(folder, name)
        except InputError as error:
            if len(faults) < NAMED_UNFIT:
                faults[name] = error
    # Beside a corpus's own tables, others with no header only add details such as times.
    unfit = [
        Problem(name, str(error))
        for name, error in faults.items()
        if not (known and isinstance(error, headerless.Ambiguous))
    ]
    if not (readers := headed or known or guessed):
        cause = unfit[0].cause if unfit else f"{folder.root} holds no sheet or manifest."
        raise InputError(cause + ("" if folder.chosen else " For audio alone: --layout audio."))
    if len(readers) > 1 and readers is not known and not _are_parts(list(readers)):
        raise InputError(
            f"Several files could describe the audio ({', '.join(list(readers)[:5])}). "
            "Give the path of the right one."
        )

    def rows() -> Iterator[Row | LeftOut | Problem]:
        yield from unfit
        for name, table in readers.items():
            folder.mark_read(name)
            split = split_in(name)
            for row in table():
                if isinstance(row, Row):
                    row.cells["split"] = row["split"] or split
                    row.is_keyed_by_file = True
                    if row["id"] and len(readers) > 1:  # Each table may count from 1.
                        row.cells["id"] = f"{name}:{row['id']}"
                yield row

    return rows


def tables(folder: Folder) -> Iterator[str]:
    """Yield the names of the files that may be tables of recordings."""
    if folder.chosen:
        yield folder.chosen
        return
    # Where recordings have their own files of text, one that only looks like a table is a note.
    beside = folder.named(*(f"*{suffix}" for suffix in SUFFIXES))
    may_guess = not any(_is_of_one_recording(folder, name) for name in beside)
    texts = (name for name in folder.named("*.txt") if _lists_audio(folder, name, may_guess))
    for name in chain(folder.named(*TABLES), texts):
        if not speaker_tables.is_table(folder, name):
            yield name


def _lists_audio(folder: Folder, name: str, may_guess: bool) -> bool:
    """Return whether a .txt file is a table, and not one recording's text or a note."""
    if any(fnmatch(posixpath.basename(name).lower(), it) for it in _TEXT_TABLES):
        return False  # It is among TABLES.
    if _is_of_one_recording(folder, name):
        return False
    try:
        form = headerless.form_of(folder, name)
    except InputError as error:  # Any other fault makes it a file that was not read.
        return may_guess and isinstance(error, headerless.Ambiguous)
    return bool(form and (form.is_known or may_guess))


def _is_of_one_recording(folder: Folder, name: str) -> bool:
    return bool(folder.audio_by_stem.first(audio_stem(name), 1))


def _are_parts(names: list[str]) -> bool:
    """Return whether the tables are parts of one collection: one for each split or subfolder."""
    places = {(posixpath.dirname(name), split_in(name)) for name in names}
    return len(places) == len(names) and ("", "") not in places


def _headed_reader(folder: Folder, name: str) -> Reader:
    if name.lower().endswith(_JSON_SUFFIXES):
        first = islice(_json_rows(folder, name), sheets.HEADER_WITHIN)
        if not any(isinstance(row, Row) for row in first):
            raise InputError(f'{name} needs an object with a "file" for each recording.')
        return partial(_json_rows, folder, name)
    if not any(sheet_rows(folder, name, COLUMNS)):
        raise InputError(f"{name} has no rows below its header.")
    return partial(_sheet_rows, folder, name)


def _sheet_rows(folder: Folder, name: str) -> Iterator[Row | Problem]:
    heading = None
    for row in sheet_rows(folder, name, COLUMNS):
        if heading is None:
            heading = Heading(folder, name, row.header, row.positions)
            yield from (*heading.doubts(), *heading.unread())
        where = f"{name}, line {row.line}"
        yield from [Problem(where, row.problem)] if row.problem else heading.rows(where, row.cells)


def _json_rows(folder: Folder, name: str) -> Iterator[Row | Problem]:
    table = json_tables.Table(folder, name)
    for found in json_tables.read_objects(folder, name):
        yield from [found] if isinstance(found, Problem) else table.rows(*found)
