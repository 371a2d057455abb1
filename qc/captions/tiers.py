"""Read Praat's TextGrid and ELAN's EAF as tiers, and choose the tiers that hold speech.

A fault raises Unreadable.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from qc.captions.formats import decode
from qc.scoring.formats import MAX_SECONDS, Unreadable

Interval = tuple[float, float, str]

# What a word in a tier's name says that it holds. Of a speaker's tiers, the lowest kind is read.
SENTENCES, UNNAMED, WORDS, OTHER = range(4)
_KINDS = {
    SENTENCES: "sentence utterance utt phrase transcript transcription orthography orthographic "
    "ortho orth ort verbatim text txt tx speech ipu default",
    WORDS: "word wrd token",
    OTHER: "phone phoneme phonetic phon ipa mau kan syllable tone stress pitch prosody translation "
    "translated ft fte gloss ge gl mb morph morpheme ps pos ref comment note nt noise event "
    "gesture gaze emotion language silence normalized normalised standard vowel consonant "
    "segnum gls lit interlinear",
}
_KIND_OF_NAME = {"speaker": OTHER, "speakers": OTHER, "ort-mau": WORDS}  # The last is WebMAUS's.
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_NAME_PART = re.compile(r"([^\s_@.:()-]+)")
_FLEX_LANGUAGE = re.compile(r"(-txt|-segnum)-.*")  # As in A_phrase-txt-hi.
_SILENCES = {"", "sil", "sp", "<eps>", "<sil>", "<p:>", "#", "_"}
PAUSE_S, LONGEST_S = 0.3, 30  # Words are joined into phrases, up to such a pause or length.

# The long form only adds labels to the short one's strings and free-standing numbers.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|!.*|([^\s=]+)')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Tier:
    name: str
    speaker: str  # "" if the tier names nobody.
    kind: int
    intervals: list[Interval]  # Only those with text.


def read_textgrid(data: bytes, name: str) -> list[Tier]:
    """Return the tiers of a TextGrid, in its long or its short form."""
    if data.startswith(b"ooBinaryFile"):
        raise Unreadable(f'{name} is binary. In Praat, choose "Save as text file".')
    values = _Values(decode(data, name), name)
    if not values.text().startswith("ooTextFile") or values.text() != "TextGrid":
        raise Unreadable(f"{name} is not a TextGrid.")
    values.span()
    tiers = []
    for _ in range(int(values.number())):
        has_intervals, title = values.text() == "IntervalTier", values.text()
        values.span()
        marks = [
            (*(values.span() if has_intervals else (values.number(), 0.0)), values.text())
            for _ in range(int(values.number()))
        ]
        tier = _tier(title, marks)
        tiers.append(tier if has_intervals else replace(tier, kind=OTHER))
    values.end()
    return tiers


def read_elan(data: bytes, name: str) -> list[Tier]:
    """Return the tiers of an EAF file, with their times in its sound file."""
    try:
        document = ElementTree.fromstring(decode(data, name))
        if document.tag != "ANNOTATION_DOCUMENT":
            raise Unreadable(f"{name} is not an ELAN file.")
        spans = _elan_spans(document)
        tiers: dict[str, Tier] = {}
        for element in sorted(document.iter("TIER"), key=lambda it: "PARENT_REF" in it.attrib):
            marks = [
                (*spans[it.attrib["ANNOTATION_ID"]], it.findtext("ANNOTATION_VALUE", ""))
                for it in element.iterfind("ANNOTATION/*")
            ]
            tier = _tier(element.attrib["TIER_ID"], marks)
            if parent := tiers.get(element.get("PARENT_REF", "")):
                kind = OTHER if tier.kind == UNNAMED else tier.kind
                tier = replace(tier, speaker=parent.speaker, kind=kind)
            # FLEx writes *** for nobody.
            speaker = element.get("PARTICIPANT", "").strip("* ") or tier.speaker
            tiers[tier.name] = replace(tier, speaker=speaker)
    except ElementTree.ParseError as error:
        raise Unreadable(f"{name} is not valid XML: {error}.") from None
    except KeyError as error:
        raise Unreadable(f"{name} is damaged: it lacks {error}.") from None
    return list(tiers.values())


def speech_in(tiers: list[Tier]) -> tuple[list[Tier], list[str]]:
    """Return each speaker's one tier of speech, and the names of the other tiers with text."""
    filled = [tier for tier in tiers if tier.intervals]
    chosen: dict[str, Tier] = {}
    for tier in sorted(filled, key=lambda it: it.kind):
        # Two people never keep exactly the same times, but a translation does.
        is_copy = any(_times(tier) == _times(it) for it in chosen.values())
        if tier.kind != OTHER and not is_copy:
            chosen.setdefault(tier.speaker, tier)
    if everyone := chosen.get(""):
        # It holds all that is said, and a name such as "topic" is then nobody's.
        named = {key: it for key, it in chosen.items() if key and it.kind <= everyone.kind}
        chosen = named or {"": everyone}
    others = [tier.name for tier in filled if tier not in chosen.values()]
    return [_in_phrases(it) if it.kind == WORDS else it for it in chosen.values()], others


def _tier(name: str, marks: list[Interval]) -> Tier:
    """Make a tier, whose name gives its kind and its speaker, as "Asha - words" does."""
    parts = _NAME_PART.split(_FLEX_LANGUAGE.sub(r"\1", name))
    kinds = {
        place: _KIND_OF[word]
        for place, part in enumerate(parts)
        for word in (part.lower(), part.lower().removesuffix("s"))
        if word in _KIND_OF and (len(word) > 2 or part.islower())  # PS and NT may be initials.
    }
    speaker = "".join(it for place, it in enumerate(parts) if place not in kinds).strip(" _@.:()-")
    kind = _KIND_OF_NAME.get(name.lower(), max(kinds.values(), default=UNNAMED))
    spoken = [
        (start, end, text.strip()) for start, end, text in marks if text.strip() not in _SILENCES
    ]
    return Tier(name, speaker, kind, sorted(spoken, key=lambda it: it[0]))


def _times(tier: Tier) -> list[tuple[float, float]]:
    return [interval[:2] for interval in tier.intervals]


def _in_phrases(tier: Tier) -> Tier:
    phrases = tier.intervals[:1]
    for start, end, word in tier.intervals[1:]:
        first, last, said = phrases[-1]
        if start - last < PAUSE_S and end - first <= LONGEST_S:
            phrases[-1] = first, end, f"{said} {word}"
        else:
            phrases.append((start, end, word))
    return replace(tier, intervals=phrases)


class _Values:
    """A TextGrid's strings and numbers, each of which must be the kind that is due."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self._rest: Iterator[re.Match[str]] = (
            it for it in _TOKEN.finditer(text) if it[1] is not None or _NUMBER.fullmatch(it[0])
        )

    def text(self) -> str:
        return self._next(1, "a text in quotes")[1].replace('""', '"')

    def number(self) -> float:
        if abs(number := float((found := self._next(2, "a number such as 1.5"))[2])) > MAX_SECONDS:
            raise self._fault(found, "this number is too large")
        return number

    def span(self) -> tuple[float, float]:
        return self.number(), self.number()

    def end(self) -> None:
        if found := next(self._rest, None):
            raise self._fault(found, "there are more tiers or intervals than its sizes say")

    def _next(self, group: int, wanted: str) -> re.Match[str]:
        if not (found := next(self._rest, None)):
            raise Unreadable(f"{self._name} is cut short, or is not a TextGrid.")
        if found[group] is None:
            raise self._fault(found, f"{wanted} is missing before this")
        return found

    def _fault(self, found: re.Match[str], cause: str) -> Unreadable:
        line = self._text.count("\n", 0, found.start()) + 1
        return Unreadable(f"{self._name}, line {line}: {cause}.")


def _elan_spans(document: ElementTree.Element) -> dict[str, tuple[float, float]]:
    """Return each annotation's start and end by its id. One that refers to another has its span."""
    media = [it.attrib for it in document.iter("MEDIA_DESCRIPTOR")] or [{}]
    sound = next((it for it in media if it.get("MIME_TYPE", "").startswith("audio")), media[0])
    origin, at, slots = _elan_seconds(sound.get("TIME_ORIGIN", "0")), 0.0, {}
    for slot in document.iter("TIME_SLOT"):  # They are in order, and some have no time.
        at = _elan_seconds(slot.attrib["TIME_VALUE"]) if "TIME_VALUE" in slot.attrib else at
        slots[slot.attrib["TIME_SLOT_ID"]] = round(origin + at, 3)
    spans = {
        it["ANNOTATION_ID"]: (slots[it["TIME_SLOT_REF1"]], slots[it["TIME_SLOT_REF2"]])
        for it in (element.attrib for element in document.iter("ALIGNABLE_ANNOTATION"))
    }
    waiting = {
        it["ANNOTATION_ID"]: it["ANNOTATION_REF"]
        for it in (element.attrib for element in document.iter("REF_ANNOTATION"))
    }
    while ready := [own for own, parent in waiting.items() if parent in spans]:
        spans |= {own: spans[waiting.pop(own)] for own in ready}
    return spans


def _elan_seconds(milliseconds: str) -> float:
    if not re.fullmatch(r"-?\d{1,10}", milliseconds):
        raise KeyError(f"a whole number of milliseconds in place of {milliseconds[:20]}")
    return int(milliseconds) / 1000
