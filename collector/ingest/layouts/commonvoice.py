"""Reads Common Voice releases, scripted and spontaneous, whose tables leave quotes unescaped."""

import posixpath
from collections.abc import Iterator

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder
from collector.ingest.layouts.headings import Heading
from collector.ingest.layouts.rows import COLUMNS, LeftOut, Reader, Row, split_in
from collector.ingest.scratch import DiskSet
from qc.files import InputError
from qc.files.delimited import unquoted
from qc.files.sheets import HEADER_WITHIN, locate_columns

# In this order: validated.tsv repeats the rows of the three splits.
WANTED = ("train.tsv", "dev.tsv", "test.tsv", "validated.tsv", "ss-corpus-*.tsv")
UNWANTED = {
    "invalidated.tsv": "listeners voted them down",
    "other.tsv": "they are not validated yet; to take them, give this file's path",
}


def reader(folder: Folder) -> Reader:
    names = tables(folder)
    if not names:
        raise InputError(f"{folder.root} holds no Common Voice table with a client_id column.")
    if folder.chosen == "invalidated.tsv":
        raise InputError("invalidated.tsv lists clips that listeners voted down.")
    if len(bases := sorted(set(map(posixpath.dirname, names)))) > 1:
        raise InputError(f"There are several languages or releases ({', '.join(bases)}). Give one.")

    def rows() -> Iterator[Row | LeftOut | Problem]:
        in_splits = DiskSet()
        for name in names:
            split = split_in(posixpath.basename(name))
            for row in _rows(folder, name):
                if isinstance(row, Row):
                    if split:
                        in_splits.add(row["file"])
                        row.cells["split"] = split
                    elif row["file"] in in_splits:
                        continue
                yield row
        for table, why in UNWANTED.items():
            name = posixpath.join(bases[0], table)
            if name in folder.files and name not in names:
                yield from _left_out(folder, name, why)

    return rows


def tables(folder: Folder) -> list[str]:
    """Return the names of the Common Voice tables to read."""
    names = [folder.chosen] if folder.chosen else [n for each in WANTED for n in folder.named(each)]
    return [name for name in names if _is_table(folder, name)]


def _is_table(folder: Folder, name: str) -> bool:
    return name.lower().endswith(".tsv") and any(
        map(_header, folder.first_lines(name, HEADER_WITHIN))
    )


def _header(line: str) -> list[str]:
    """Return the line's cells if it is a Common Voice header, or else an empty list."""
    cells = [cell.strip('" ').lower() for cell in line.split("\t")]
    return cells if "client_id" in cells and {"path", "audio_file"} & {*cells} else []


def _rows(folder: Folder, name: str) -> Iterator[Row | Problem]:
    lines = folder.lines(name)
    heading = next((line for _where, line in lines if _header(line)), "")
    header, all_quoted = _header(heading), heading.startswith('"')
    located = locate_columns(header, COLUMNS) or {}
    columns = Heading(folder, name, header, located)
    yield from columns.unread()
    # A row cut off at its sentence was broken over two lines.
    least = min(located.get("transcript", [0])[0] + 2, len(header))
    clips = posixpath.join(posixpath.dirname(name), "clips" if "path" in header else "audios")
    for where, line in lines:
        cells = [unquoted(cell.strip(), all_quoted) for cell in line.split("\t")]
        if len(cells) < least or any(cells[len(header) :]):
            yield Problem(where, f"it has {len(cells)} cells, but the header has {len(header)}")
        elif any(cells) and line != heading:
            tags = dict(zip(header, cells, strict=False)).get("quality_tags", "")
            for row in columns.rows(where, cells):
                if isinstance(row, Row):
                    row.base = clips
                    if "machine-draft" in tags:
                        row.cells["text_state"] = "machine draft"
                yield row


def _left_out(folder: Folder, name: str, why: str) -> Iterator[LeftOut | Problem]:
    """Mark an unwanted table's clips as left out, with one Problem for them all."""
    count = 0
    for row in _rows(folder, name):
        if isinstance(row, Row):
            count += 1
            yield LeftOut(row["file"], row.base)
    if count:
        yield Problem(name, f"its {count:,} clip(s) are left out: {why}")
