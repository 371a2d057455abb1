"""Pair the lines of a reference with those of a hypothesis: by id, or in order."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from qc.audio.suffixes import AUDIO_SUFFIXES
from qc.scoring.formats import Unreadable
from qc.scoring.texts import WITHOUT_IDS, Line, Texts


class Paired(NamedTuple):
    pairs: list[tuple[str, str]]  # The reference's text and the hypothesis's.
    missing: list[str]
    extra: list[str]
    warning: str = ""


def without_suffix(name: str) -> str:
    """Drop an audio file's extension, and nothing else that follows a dot."""
    rest, dot, suffix = name.rpartition(".")
    return rest if rest and f"{dot}{suffix.lower()}" in AUDIO_SUFFIXES else name


def stem(name: str) -> str:
    return re.split(r"[/\\]", without_suffix(name))[-1]


def first_ids(ids: Sequence[str]) -> str:
    """Name the first five ids, and count the rest."""
    more = f" and {len(ids) - 5:,} more" if len(ids) > 5 else ""
    return ", ".join(each[:80] for each in ids[:5]) + more


def by_id(reference: Texts, hypothesis: Texts) -> Paired:
    """Pair lines of the same audio. An id that the hypothesis lacks gets no words."""
    said, written = _by_file(reference.lines), _by_file(hypothesis.lines)
    match = _matching_ids(said, written)
    pairs = [
        pair for key in said for pair in _parts(said[key], written.get(match.get(key, ""), []))
    ]
    matched = set(match.values())
    missing, extra = [k for k in said if k not in match], [k for k in written if k not in matched]
    warning = ""
    if not match:
        ids = f"{first_ids(missing)}, against {first_ids(extra)}"
        doubted = [each.name for each in (reference, hypothesis) if each.ids_may_be_words]
        advice = f" See {doubted[0]}. {WITHOUT_IDS}." if doubted else ""
        raise Unreadable(
            f"{reference.name} and {hypothesis.name} have no id in common: {ids}.{advice}"
        )
    if reference.ids_may_be_words and hypothesis.ids_may_be_words:
        taken = f"the first word of each line was taken for its id ({first_ids(list(said))})"
        warning = f"{reference.name}: {taken}. {WITHOUT_IDS}."
    return Paired(pairs, missing, extra, warning)


def by_line(reference: Texts, hypothesis: Texts) -> Paired:
    """Pair lines in order. A blank one has no words, and those at the very end do not count."""
    said, written = ([line.text for line in each.lines] for each in (reference, hypothesis))
    filled = [max((n for n, it in enumerate(side, 1) if it), default=0) for side in (said, written)]
    if max(filled) > min(len(said), len(written)):
        raise Unreadable(
            f"{reference.name} has {filled[0]:,} lines and {hypothesis.name} has {filled[1]:,}, "
            "so they cannot be paired in order."
        )
    pairs = list(zip(said, written, strict=False))[: max(filled)]
    firsts = [(a.split()[:1], b.split()[:1]) for a, b in pairs]
    warning = ""
    if pairs and all(a == b and re.search(r"\d", "".join(a)) for a, b in firsts):
        cause = f"each line begins with what may be an id ({firsts[0][0][0][:80]})"
        warning = f"{reference.name}: {cause}, and --by-line scored that as a word."
    return Paired(pairs, [], [], warning)


def with_ids(ids: Texts, plain: Texts) -> Texts:
    """Give lines that have no ids those of another file, in order."""
    filled = max((n for n, line in enumerate(plain.lines, 1) if line.text), default=0)
    if not filled <= len(ids.lines) <= len(plain.lines):
        raise Unreadable(
            f"{ids.name} has {len(ids.lines):,} ids and {plain.name} has {filled:,} lines, "
            "so they cannot be paired in order."
        )
    pairs = zip(ids.lines, plain.lines, strict=False)
    return Texts(plain.name, [named._replace(text=line.text) for named, line in pairs])


def _by_file(lines: Iterable[Line]) -> dict[str, list[Line]]:
    """Return each id's lines in order of time."""
    files = defaultdict(list)
    for line in lines:
        files[line.id].append(line)
    return {key: sorted(each, key=lambda it: it.start_s or 0) for key, each in files.items()}


def _matching_ids(said: Collection[str], written: Collection[str]) -> dict[str, str]:
    """Match ids as they are, or without an extension or a folder if that confuses none."""
    best: dict[str, str] = {}
    forms: tuple[Callable[[str], str], ...] = (str, without_suffix, stem)
    for form in forms:
        if len(best) == min(len(said), len(written)):
            break
        ours, theirs = ({form(key): key for key in side} for side in (said, written))
        if (len(ours), len(theirs)) == (len(said), len(written)):
            best = max(best, {ours[key]: theirs[key] for key in ours.keys() & theirs}, key=len)
    return best


def _parts(said: list[Line], written: list[Line]) -> list[tuple[str, str]]:
    """Pair a file's parts if both sides cut it alike, or else the whole of each."""
    if len(said) == len(written) and all(
        abs((a.start_s or 0) - (b.start_s or 0)) < 0.02 for a, b in zip(said, written, strict=True)
    ):
        return [(a.text, b.text) for a, b in zip(said, written, strict=True)]
    return [(" ".join(line.text for line in said), " ".join(line.text for line in written))]
