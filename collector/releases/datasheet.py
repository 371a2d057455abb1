"""Writes a release's README, and parses it again for the release's pages.

It says what the release holds, under what licence and consent, where imported audio came from,
whose audio is included, and what was left out.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from django.db.models import Count, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils.text import get_text_list

from collector.campaigns import consent
from collector.campaigns.models import Consent
from collector.corpus import allowlist
from collector.releases import content, profiles, splits
from collector.releases.clips import FORMS
from collector.releases.layouts import LAYOUTS
from collector.releases.models import SPLITS, Archive, Release
from collector.releases.sentence_splits import EXTRA
from collector.releases.snapshot import WITHOUT_AUDIO, Snapshot
from collector.statistics.markdown import escaped

SOURCES = "sources.jsonl"
SOURCE_FIELDS = (
    "",
    "__media_id",
    "__address",
    "__channel",
    "__licence",
    "__legal_basis",
    "__is_owned",
)
MOST_SOURCES = 20
DRAFT = (
    "This is a draft, for trying tools out. A release may split its speakers differently, so do "
    "not pass it on, or score a model that learnt from it."
)
AUDIO: dict[str, str] = {
    Archive.Rate.WORKING: "Audio is 16 kHz and mono.",
    Archive.Rate.ORIGINAL: "Audio is mono and uncompressed, at each recording's `sample_rate`.",
}
MEASURES = (
    "A clip's `snr_db`, `caption_overlap` and `frequent_overlap` are its recording's. The overlaps "
    "are the shares of its machine draft's keywords, from 0 to 1, that are in the picture's "
    "captions and among the words most used for the picture. `code_switched` says that the clip's "
    "text has a letter outside its language's script."
)
SENTENCES = (
    f"No sentence is in both train and dev or test. `{EXTRA}` holds the readings of a sentence by "
    "speakers of the other side. Do not train or score on them."
)
ACROSS_LANGUAGES = (
    "All the campaign's languages share these splits and pseudonyms, so their releases can be "
    "combined. A clip's `language` is its language's code."
)
READ_TEXT = (
    "Read text is the sentence that the speaker was shown, and `style` is `read` for its clips. "
    "Nobody has confirmed that it was said word for word."
)
CELL_EDGE = re.compile(r"(?<!\\)\|")
ESCAPED = re.compile(r"\\([^\w\s]|_)")


def render(archive: Archive, snapshot: Snapshot, statistics: str, withdrawn: int) -> str:
    """Return an archive's datasheet as Markdown.

    Call it once the clips have been read, since it reports what was really written.
    """
    release = snapshot.release
    names = snapshot.language_names
    held = [
        code for code in dict.fromkeys([*names, *snapshot.languages]) if snapshot.languages[code]
    ]
    spoken = get_text_list([escaped(names.get(code, code)) for code in held], "and")
    speakers = Counter(member.split for member in snapshot.members if member.voice.speaker_id)
    speakers[EXTRA] = len(snapshot.speakers_in_extra)
    sizes = [
        (name, speakers[name], snapshot.clips_in[name], snapshot.seconds_in[name] / 60)
        for name in [*SPLITS, *[EXTRA] * bool(snapshot.clips_in[EXTRA])]
    ]
    read = release.items.filter(content__has_key="sentence").count()
    style = "read" if read == release.recordings else "read and " * bool(read) + "spontaneous"
    texts = [(state, model or "-", n) for (state, model), n in sorted(snapshot.texts.items())]
    parts = [
        f"# {release.name}, {release.kind} {archive.version}",
        DRAFT * release.is_draft,
        f"{release.recordings:,} recordings of {style} speech in {spoken}, "
        f"{'made' if release.is_draft else 'frozen'} on {release.created_at:%Y-%m-%d}. "
        f"{AUDIO[archive.rate]}",
        "## Licence",
        f"{release.licence}. Do not try to identify a speaker.",
        "## Files",
        f"The layout is `{archive.layout}`. {FORMS[archive.form][1]}. "
        f"{LAYOUTS[archive.layout].USE}",
        archive.audio_note,
        _parts_note(release),
        MEASURES,
        "Check the files with `sha256sum -c SHA256SUMS`. Pictures are named by id in `stimulus` "
        "(for Flickr30k, its own id) and are not included.",
        "## Splits",
        _table(["Split", "Speakers", "Clips", "Minutes"], sizes),
        "No speaker is in two splits, and voices that were matched or merged count as one. "
        "Splits are balanced by gender and native language, and speakers stay where earlier "
        "releases put them. An imported speaker keeps the split that they came with. "
        "A gold set's speakers and sources are never in train.",
        SENTENCES * bool(read),
        ACROSS_LANGUAGES * (len(snapshot.language_names) > 1),
        release.split_caution,
        _leak_note(release),
        _speakerless_note(snapshot),
        _moves_note(snapshot),
        "## Transcripts",
        _table(["State", "Model", "Clips"], texts) if texts else "This archive has no text.",
        "A machine draft is a model's output that no person has checked. It is not a verified "
        "transcript, and is no reference for scoring. Imported text and captions came with the "
        "audio, and nobody here has checked them. A verified transcript was corrected by one "
        "person and approved by another. Where a person marked personal information, the audio is "
        "silenced and the text reads `[personal]`, or is left out.",
        READ_TEXT * bool(read),
        _standard_text_note(snapshot),
        "## Speakers",
        "Speakers are pseudonyms, with their age band on joining. A profile value held by fewer "
        f"than {profiles.SMALLEST_GROUP} of them reads `{profiles.GENERALISED}`.",
        _consent_section(release, names),
        _sources_section(release),
        "## Left out",
        _table(["Reason", "Recordings"], release.left_out) if release.left_out else "Nothing.",
        *filter(None, [release.caution]),
        "## Withdrawn",
        f"Recordings withdrawn from earlier versions: {withdrawn:,}. `withdrawn.txt` lists their "
        "ids, and then those of any videos. Delete them from every earlier copy that you hold. "
        "`recalls.jsonl` gives the `action` for each recording: `delete` it, or `replace` it with "
        "a later revision's clips. In place of replacing one, you may silence its `spans` "
        "(seconds from the start of the recording, not of a clip) and delete its text.",
        "## Statistics",
        statistics.strip(),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _parts_note(release: Release) -> str:
    if (
        not release.choice.get("gold")
        or not release.items.filter(content__has_key="parts").exists()
    ):
        return ""
    return (
        "Of long recordings it holds only the gold set's clips, each treated as a recording. Their "
        "ids end with their start and end in the recording, in milliseconds. The statistics below "
        "describe the whole recordings."
    )


def audio_note(archive: Archive, snapshot: Snapshot) -> str:
    """Say whose audio the archive holds and whose it leaves out.

    The note is empty if it has every recording's audio and the lab owns it all. Call it once the
    clips have been read.
    """
    counts = snapshot.recordings
    if shared := counts["unowned", True]:
        return (
            "Recordings that the lab does not own, with their audio included at the "
            f"coordinator's request: {shared:,}."
        )
    if archive.layout == "turns" or counts.total() == counts["owned", True]:
        return ""
    why = "as asked" if archive.audio == Archive.Audio.NONE else "since the lab does not own them"
    return (
        f"Recordings with audio: {counts['owned', True]:,}. Without audio, {why}: "
        f"{counts.total() - counts['owned', True]:,}. Their ids, annotations and any address to "
        f"fetch them from are in {'clips.jsonl' if archive.layout == 'sstt' else WITHOUT_AUDIO}. "
        "`batao rebuild FOLDER --out AUDIO` fetches and cuts those that have an address."
    )


def sources_of(release: Release) -> Iterator[dict[str, Any]]:
    """Yield a row for each source in the release.

    Their names and keys are left out, since those can be a path on the server.
    """
    rows = release.items.filter(recording__source__isnull=False).order_by("recording__source")
    totals = rows.values_list(*(f"recording__source{field}" for field in SOURCE_FIELDS)).annotate(
        Count("pk"), Sum("duration_ms")
    )
    for pk, media_id, address, channel, licence, basis, is_owned, recordings, ms in totals:
        address = content.public_address(address)
        row = {
            "source": content.source_id(pk, media_id, address),
            "source_address": address,
            "channel": channel if address else "",
            "licence": licence,
            "basis": basis,
            "owned": is_owned,
            "recordings": recordings,
            "duration_s": ms / 1000,
        }
        yield allowlist.only(allowlist.SOURCE_FIELDS, row)


def datasheet_blocks(markdown: str) -> list[dict[str, Any]]:
    """Parse the little Markdown that a datasheet uses into blocks for a template to escape."""
    found: list[dict[str, Any]] = []
    for kind, group in groupby(markdown.splitlines(), _line_kind):
        lines = list(group)
        if kind == "table":
            head, _rule, *rows = (_cells(line) for line in lines)
            found.append({"head": head, "rows": rows})
        elif kind == "heading":
            # The page has its own title.
            for marks, _, text in (line.partition(" ") for line in lines if line[:2] != "# "):
                found.append({"heading": _unescaped(text), "minor": len(marks) > 2})
        elif kind == "text":
            found.append({"parts": _unescaped(" ".join(lines)).split("`")})
    return found


def datasheet_sections(markdown: str) -> list[tuple[str, list[dict[str, Any]]]]:
    """Return a datasheet's blocks under each main heading. The first ones have none."""
    sections: list[tuple[str, list[dict[str, Any]]]] = []
    for block in datasheet_blocks(markdown):
        if "heading" in block and not block["minor"]:
            sections.append((block["heading"], []))
        elif sections:
            sections[-1][1].append(block)
        else:
            sections.append(("", [block]))
    return sections


def _consent_section(release: Release, names: dict[str, str]) -> str:
    """Return the section with each text under which the release's takes were given."""
    takes = release.items.filter(recording__consent__isnull=False).order_by()
    agreed = Consent.objects.filter(
        speaker=OuterRef("recording__speaker"), version=OuterRef("recording__consent")
    ).exclude(language="")
    shown = Coalesce(Subquery(agreed.values("language")), "recording__language")
    used = takes.values_list(shown, "recording__consent").annotate(Count("pk"))
    versions = release.campaign.consent_versions.in_bulk()
    given: Counter[tuple[str, str]] = Counter()
    for code, pk, count in sorted(used):
        given[names.get(code, code), consent.text_and_audio(versions[pk], code)[0]] += count
    parts = ["## Consent"] if given else []
    for (name, text), count in given.items():
        parts.append(f"### {escaped(name)}: {count:,} recording{'s' * (count != 1)}")
        parts += filter(None, map(escaped, text.splitlines()))
    return "\n\n".join(parts)


def _standard_text_note(snapshot: Snapshot) -> str:
    if not (snapshot.texts and snapshot.with_standard_text):
        return ""
    return (
        f"Clips with a second text in standard spelling: {snapshot.with_standard_text:,}. `text` "
        "is what was said, and `standard_text` is how it is usually written. Both have the same "
        "`text_state`. A segment that was given no standard spelling repeats its `text` there, "
        "and `standard_text` is empty for a recording that has none at all."
    )


def _speakerless_note(snapshot: Snapshot) -> str:
    if not (sources := sum(not member.voice.speaker_id for member in snapshot.members)):
        return ""
    return (
        f"Sources with no known speaker, such as videos: {sources:,}. They are not counted as "
        "speakers. Each is in train as a whole, or in test if a gold set draws on it, and one "
        "person may speak in several. In their rows `speaker` stands for the source, and only "
        "turns and a chunk's `turn_label` tell voices apart. Recordings of theirs with no turns, "
        f"which may hold any number of voices: {snapshot.undivided:,}."
    )


def _leak_note(release: Release) -> str:
    if not (leaked := splits.once_in_train(release).count()):
        return "No recording in dev or test was in train in an earlier release."
    return (
        f"Recordings in dev or test that were in train in an earlier release: {leaked:,}. "
        "Do not score a model on them if it was trained on that release."
    )


def _moves_note(snapshot: Snapshot) -> str:
    moved = [(m.voice.pseudonym, m.moved_from, m.split) for m in snapshot.members if m.moved_from]
    if not moved:
        return ""
    return (
        "These speakers were in another split before, under this pseudonym or one since merged "
        "with it. They were moved because the same person was found in two splits. Scores on the "
        "earlier releases' dev and test sets may be too good.\n\n"
        + _table(["Speaker", "Was in", "Is in"], moved)
    )


def _sources_section(release: Release) -> str:
    """Return the section on sources. Too many to name are grouped by their terms."""
    sources = list(sources_of(release))
    groups: dict[tuple[str, ...], list[Any]] = {}
    for each in sources:
        name = each["source"] if len(sources) <= MOST_SOURCES else ""
        key = name, each["licence"], each["basis"], "yes" if each["owned"] else "no"
        groups.setdefault(key, []).append(each)
    rows: list[tuple[Any, ...]] = [
        (
            name or f"{len(group):,} of them",
            *terms,
            sum(each["recordings"] for each in group),
            sum(each["duration_s"] for each in group) / 60,
        )
        for (name, *terms), group in groups.items()
    ]
    if not rows:
        return ""
    largest = sorted(rows, key=lambda row: -row[-1])[:MOST_SOURCES]
    headings = ["Source", "Licence", "Basis", "Owned", "Recordings", "Minutes"]
    table = _table(headings, largest, escaped)
    return f"## Sources\n\n`{SOURCES}` lists all {len(sources):,}.\n\n{table}"


def _one_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _table(
    headings: list[str], rows: Iterable[Iterable[object]], escape: Callable[[str], str] = _one_cell
) -> str:
    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"
        return escape(str(value))

    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def _line_kind(line: str) -> str:
    return {"|": "table", "#": "heading", "": "gap"}.get(line[:1], "text")


def _cells(line: str) -> list[str]:
    return [_unescaped(cell.strip()) for cell in CELL_EDGE.split(line)[1:-1]]


def _unescaped(text: str) -> str:
    return ESCAPED.sub(r"\1", text)
