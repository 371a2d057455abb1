"""The little Markdown that a datasheet uses, as blocks for a template to escape and show."""

import re
from itertools import groupby
from typing import Any

CELL_EDGE = re.compile(r"(?<!\\)\|")
ESCAPED = re.compile(r"\\([^\w\s]|_)")


def blocks(markdown: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for kind, group in groupby(markdown.splitlines(), _kind):
        lines = list(group)
        if kind == "table":
            head, _rule, *rows = (_cells(line) for line in lines)
            found.append({"head": head, "rows": rows})
        elif kind == "heading":
            # The page has its own title.
            for marks, _, text in (line.partition(" ") for line in lines if line[:2] != "# "):
                found.append({"heading": _plain(text), "minor": len(marks) > 2})
        elif kind == "text":
            found.append({"parts": _plain(" ".join(lines)).split("`")})
    return found


def _kind(line: str) -> str:
    return {"|": "table", "#": "heading", "": "gap"}.get(line[:1], "text")


def _cells(line: str) -> list[str]:
    return [_plain(cell.strip()) for cell in CELL_EDGE.split(line)[1:-1]]


def _plain(text: str) -> str:
    return ESCAPED.sub(r"\1", text)
