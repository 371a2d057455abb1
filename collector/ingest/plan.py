"""Sorts a collection's items into those to take in and those to pass over. Writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import UUID

from collector.campaigns import languages
from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.core.storage import files
from collector.ingest import identity, originals, profiles
from collector.ingest.items import Item, Problem
from collector.privacy import erasure_marks
from collector.recordings.models import Recording, Source
from collector.transcripts.held_out import SHARES

PAGE = 500
# Small enough to keep every core busy to the end, and large enough to cost little to hand over.
FILES_A_TASK, BYTES_A_TASK = 25, 4_000_000

PlannedItem = tuple[UUID, Item]  # An item to take in, with its recording's id.
Task = list[list[PlannedItem]]  # The items of each of a few files.


@dataclass
class Summary:
    """The counts and problems of one import, filled in as it goes."""

    found: int = 0
    added: int = 0
    seconds: float = 0
    speakers: int = 0  # Of those to add.
    with_text: int = 0
    held: int = 0
    already_there: int = 0
    erased: int = 0  # Deleted or withdrawn since an earlier run.
    in_two_splits: int = 0  # Speakers.
    unmatched: dict[str, int] = field(default_factory=dict)  # How many speakers have each.
    problems: list[Problem] = field(default_factory=list)


def with_languages(
    campaign: Campaign, items: list[Item], named: str, summary: Summary
) -> list[Item]:
    """Give each item the code of the language that is `named` for all, or else of its own.

    Those in a language that the campaign does not have are left out.
    """
    codes = {}
    for written, count in Counter(named or item.language for item in items).items():
        try:
            codes[written] = languages.chosen(campaign, written, "Use --language.").code
        except Refusal as refusal:
            if named or not written:
                raise
            advice = "Add it to the campaign, or name one for all with --language"
            summary.problems.append(Problem(f"{count:,} recording(s)", f"{refusal} {advice}"))
    return [
        replace(item, language=codes[written])
        for item in items
        if (written := named or item.language) in codes
    ]


def make_tasks(source: Source, items: list[Item], summary: Summary) -> list[Task]:
    """Group the new items into tasks for the workers, and count the rest in the summary."""
    summary.found = len(items)
    wanted = list(
        _new_items(source, _one_split_each(list(_distinct(items, summary)), summary), summary)
    )
    people = {item.speaker.key: item.speaker for _, item in reversed(wanted) if item.speaker}
    summary.speakers = len(people)
    matches = (
        profiles.match_answers(source.campaign.questions, it.answers) for it in people.values()
    )
    summary.unmatched = dict(Counter(what for it in matches for what in it.unmatched).most_common())
    return list(_group_into_tasks(wanted))


def _distinct(items: list[Item], summary: Summary) -> Iterator[Item]:
    seen = set()
    for item in items:
        if item.key in seen:
            summary.problems.append(Problem(item.key, "An earlier item has the same id."))
        else:
            seen.add(item.key)
            yield item


def _one_split_each(items: list[Item], summary: Summary) -> list[Item]:
    """Give each speaker one split. As in releases, a voice in two can only be trained on."""
    given = defaultdict(set)
    for item in items:
        if item.speaker and item.split in SHARES:
            given[item.speaker.key].add(item.split)
    summary.in_two_splits = sum(len(splits) > 1 for splits in given.values())
    split_of = {key: min(splits) if len(splits) == 1 else "train" for key, splits in given.items()}
    return [
        replace(item, split=split)
        if item.speaker and (split := split_of.get(item.speaker.key, "")) != item.split
        else item
        for item in items
    ]


def _new_items(source: Source, items: list[Item], summary: Summary) -> Iterator[PlannedItem]:
    """Yield the items that are neither here already nor erased, and count the others."""
    with files.storage_access():  # These outlive a restore of a backup from before the import.
        marks = set(erasure_marks.in_storage())
    for start in range(0, len(items), PAGE):
        page = {identity.recording_id(source, item): item for item in items[start : start + PAGE]}
        speaker_ids = {uuid: identity.speaker_id(source, item) for uuid, item in page.items()}
        sizes = dict(Recording.objects.filter(uuid__in=page).values_list("uuid", "size"))
        erased = identity.erased_ids([*page, *speaker_ids.values()])
        withdrawn = identity.withdrawn_since_release([item.key for item in page.values()])
        for uuid, item in page.items():
            ids = {erasure_marks.TAKE: uuid, erasure_marks.SPEAKER: speaker_ids[uuid]}
            if uuid in sizes and originals.is_whole(item) and _size(item.path) != sizes[uuid]:
                cause = "Another file was taken in under this id, and it stays."
                summary.problems.append(Problem(item.key, cause))
            elif uuid in sizes:
                summary.already_there += 1
            elif item.key in withdrawn or any(
                it and (it in erased or erasure_marks.mark_name(k, it) in marks)
                for k, it in ids.items()
            ):
                summary.erased += 1
            else:
                yield uuid, item


def _group_into_tasks(wanted: Iterable[PlannedItem]) -> Iterator[Task]:
    """Group items into tasks, keeping a file's items together so that it is decoded once."""
    by_file: dict[Path, list[PlannedItem]] = defaultdict(list)
    for each in wanted:
        by_file[each[1].path].append(each)
    task: Task = []
    size = 0
    for path, items in by_file.items():
        task.append(items)
        size += _size(path)
        if len(task) == FILES_A_TASK or size >= BYTES_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # Reading it will name the cause.
        return 0
