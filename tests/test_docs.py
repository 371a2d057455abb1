"""The manual's links resolve, its index leads to every page, and the code names real pages."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parent.parent
INDEX = ROOT / "docs" / "README.md"
PAGES = [ROOT / "README.md", *sorted(INDEX.parent.rglob("*.md"))]
SOURCE_FOLDERS = (".ci", "accounts", "collector", "deploy", "qc", "stimuli", "tests")

CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r'\]\(([^)\s]+)|\b(?:src|href)="([^"]+)"')
MENTION = re.compile(r"(?<![\w-])docs/[\w/-]+\.md(?:#[\w-]+)?")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Name each heading as GitHub does. A repeated one gets -1, -2 and so on."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def relative_links(page):
    found = ("".join(match) for match in LINK.findall(re.sub(r"`[^`]*`", "", prose(page))))
    return [link for link in found if not urlsplit(link).scheme]


def target(page, link):
    path = unquote(urlsplit(link).path)
    return (page.parent / path).resolve() if path else page


def resolves(page, link):
    file, anchor = target(page, link), urlsplit(link).fragment
    return file.exists() and (not anchor or anchor in anchors(file))


def source_files():
    at_the_root = [path for path in ROOT.iterdir() if path.is_file()]
    below = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")]
    return [path for path in at_the_root + below if path.is_file() and path.suffix != ".pyc"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


def test_the_index_leads_to_every_page():
    reached, waiting = set(), {INDEX}
    while waiting:
        page = waiting.pop()
        reached.add(page)
        waiting |= {target(page, link) for link in relative_links(page)} & set(PAGES) - reached
    assert set(PAGES) - reached == set()


def test_every_page_that_the_code_names_exists():
    mentions = [
        (path.relative_to(ROOT).as_posix(), mention)
        for path in source_files()
        for mention in MENTION.findall(path.read_text(encoding="utf-8", errors="ignore"))
    ]
    assert mentions
    assert [found for found in mentions if not resolves(ROOT / "README.md", found[1])] == []


def test_each_source_path_in_the_developers_pages_exists():
    text = " ".join(page.read_text() for page in (ROOT / "docs/develop").glob("*.md"))
    named = set(re.findall(r"`((?:accounts|collector|qc|stimuli|tests)/[\w./]+)`", text))
    assert "qc/flags.py" in named
    assert [path for path in named if not (ROOT / path).exists()] == []
