"""A release's README: what it holds, under what licence, and what was left out."""

from collections import Counter
from collections.abc import Iterable

from collector.corpus import profiles
from collector.corpus.audio import RATE
from collector.corpus.forms import FORMS
from collector.corpus.layouts import LAYOUTS
from collector.corpus.models import SPLITS, Archive
from collector.corpus.snapshot import Snapshot


def write(archive: Archive, snapshot: Snapshot, statistics: str, withdrawn: int) -> str:
    """Call it once the clips have been read, since it reports what was really written."""
    release, campaign = snapshot.release, snapshot.release.campaign
    speakers = Counter(member.split for member in snapshot.members)
    splits = [
        (name, speakers[name], snapshot.clips_in[name], snapshot.frames_in[name] / RATE / 60)
        for name in SPLITS
    ]
    texts = [(state, model or "-", n) for (state, model), n in sorted(snapshot.texts.items())]
    parts = [
        f"# {campaign.name}, release {archive.version}",
        f"{release.recordings:,} recordings of spontaneous speech in {campaign.language_name}, "
        f"frozen on {release.created_at:%Y-%m-%d}. Audio is 16 kHz and mono.",
        "## Licence",
        f"{release.licence}. Do not try to identify a speaker.",
        "## Files",
        f"The layout is `{archive.layout}`. {FORMS[archive.form][1]}. "
        f"{LAYOUTS[archive.layout].USE}",
        "Check the files with `sha256sum -c SHA256SUMS`. Pictures are named by id in `stimulus` "
        "(for Flickr30k, its own id) and are not included.",
        "## Splits",
        _table(["Split", "Speakers", "Clips", "Minutes"], splits),
        "No speaker is in two splits, and voices that were matched or merged count as one. "
        "Splits are balanced by gender and native language, and speakers stay where earlier "
        "releases put them. An imported source counts as one speaker, in train. "
        "A gold set's speakers and sources are never in train.",
        _moves(snapshot),
        "## Transcripts",
        _table(["State", "Model", "Clips"], texts),
        "A machine draft is a model's output that no person has checked. It is not a verified "
        "transcript, and is no reference for scoring. A verified transcript was corrected by one "
        "person and approved by another. Where a person marked personal information, the audio is "
        "silenced and the text reads `[personal]`, or is left out.",
        "## Speakers",
        "Speakers are pseudonyms, with their age band on joining. A profile value held by fewer "
        f"than {profiles.SMALLEST_GROUP} of them reads `{profiles.GENERALISED}`.",
        "## Left out",
        _table(["Reason", "Recordings"], release.left_out) if release.left_out else "Nothing.",
        *filter(None, [release.caution]),
        "## Withdrawn",
        f"Recordings withdrawn from earlier versions: {withdrawn:,}. `withdrawn.txt` lists their "
        "ids. Delete them from every copy that you hold.",
        "## Statistics",
        statistics.strip(),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _moves(snapshot: Snapshot) -> str:
    moved = [(m.voice.pseudonym, m.moved_from, m.split) for m in snapshot.members if m.moved_from]
    if not moved:
        return ""
    return (
        "These speakers were moved, because the same person was found in two splits: to train, "
        "or to test if that person is in a gold set. "
        "Scores on the earlier releases' dev and test sets may be too good.\n\n"
        + _table(["Speaker", "Was in", "Is in"], moved)
    )


def _table(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"
        return " ".join(str(value).split()).replace("|", "\\|")

    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)
