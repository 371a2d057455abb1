"""Sorts a collection's items into those to take in and those to pass over. Writes nothing.

What grows with the collection is kept in temporary files.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from uuid import UUID

from collector.campaigns import languages
from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.core.storage import files
from collector.ingest import identity, originals, profiles
from collector.ingest.items import Item, NotRead, Problem
from collector.ingest.layouts.parquet import Loader
from collector.ingest.scratch import DiskDict, DiskGroups, DiskList, DiskSet
from collector.privacy import erasure_marks
from collector.privacy.erasure_marks import SPEAKER, TAKE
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
    no_language: int = 0  # Of those found. They get the campaign's only one.
    unmatched: dict[str, int] = field(default_factory=dict)  # How many speakers have each.
    problems: DiskList[Problem] = field(default_factory=DiskList)
    not_read: DiskList[Problem] = field(default_factory=DiskList)


class Tasks(DiskList[Task]):
    """The tasks of an import. Audio that lies inside a table is read as its task comes up."""

    def __iter__(self) -> Iterator[Task]:
        loader = Loader()
        for task in super().__iter__():
            yield [[(uuid, loader.loaded(item)) for uuid, item in each] for each in task]


def gather(
    campaign: Campaign,
    found: Iterable[Item | Problem],
    language: str,
    domain: str,
    summary: Summary,
) -> DiskList[Item]:
    """Return the items, each with its language's code, and put the problems in the summary.

    `language` is named for all, and `domain` for those with none. Items in a language that the
    campaign does not have are left out.
    """

    @cache
    def code_of(written: str) -> str | Refusal:
        try:
            return languages.chosen(campaign, written, "Use --language.").code
        except Refusal as refusal:
            if language or not written:
                raise
            return refusal

    items, left_out = DiskList[Item](), Counter[str]()
    for each in found:
        if isinstance(each, Problem):
            (summary.not_read if isinstance(each, NotRead) else summary.problems).append(each)
        elif isinstance(code := code_of(language or each.language), Refusal):
            left_out[str(code)] += 1
        else:
            items.append(replace(each, language=code, domain=each.domain or domain))
            summary.no_language += not (language or each.language)
    advice = "Add it to the campaign, or name one for all with --language"
    for refusal, count in left_out.items():
        summary.problems.append(Problem(f"{count:,} recording(s)", f"{refusal} {advice}"))
    return items


def make_tasks(source: Source, items: DiskList[Item], summary: Summary) -> Tasks:
    """Group the new items into tasks for the workers, and count the rest in the summary."""
    summary.found = len(items)
    by_file, people, unmatched = DiskGroups[PlannedItem](), DiskSet(), Counter[str]()
    distinct = _distinct(source, _one_split_each(items, summary), summary)
    for uuid, item in _new_items(source, distinct, summary):
        by_file.add(f"{item.path}\0{item.embedded and item.embedded.row}", (uuid, item))
        if item.speaker and people.add(item.speaker.key):
            matched = profiles.match_answers(source.campaign.questions, item.speaker.answers)
            unmatched.update(matched.unmatched)
    summary.speakers, summary.unmatched = len(people), dict(unmatched.most_common())
    return Tasks(_group_into_tasks(by_file))


def _distinct(
    source: Source, items: Iterable[Item], summary: Summary
) -> Iterator[tuple[Item, UUID | None]]:
    """Yield each key's first item, with its id in an earlier run that mixed the channels."""
    seen = DiskSet()
    for item in items:
        if seen.add(item.key):
            mixed = identity.as_mixed(item)  # A collection may also list it so itself.
            yield item, None if mixed.key in seen else identity.recording_id(source, mixed)
        else:
            summary.problems.append(Problem(item.key, "An earlier item has the same id."))


def _one_split_each(items: DiskList[Item], summary: Summary) -> Iterator[Item]:
    """Give each speaker one split. As in releases, a voice in two can only be trained on."""
    splits, in_two = DiskDict[str](), DiskSet()
    for item in items:
        key = item.speaker.key if item.speaker and item.split in SHARES else None
        if key is not None and splits.setdefault(key, item.split) != item.split:
            splits[key] = "train"
            in_two.add(key)
    summary.in_two_splits = len(in_two)
    for item in items:
        split = splits.get(item.speaker.key, "") if item.speaker else item.split
        yield item if split == item.split else replace(item, split=split)


def _new_items(
    source: Source, items: Iterator[tuple[Item, UUID | None]], summary: Summary
) -> Iterator[PlannedItem]:
    """Yield the items that are neither here already nor erased, and count the others."""
    with files.storage_access():  # These outlive a restore of a backup from before the import.
        marks = set(erasure_marks.in_storage())
    while some := list(islice(items, PAGE)):
        page = {identity.recording_id(source, item): item for item, _mixed in some}
        speaker_ids = {uuid: identity.speaker_id(source, item) for uuid, item in page.items()}
        takes = [*page, *{mixed for _item, mixed in some if mixed}]
        sizes = dict(Recording.objects.filter(uuid__in=takes).values_list("uuid", "size"))
        erased = identity.erased_ids([*takes, *speaker_ids.values()])
        withdrawn = identity.withdrawn_since_release([item.key for item in page.values()])
        for uuid, (item, mixed) in zip(page, some, strict=True):
            ids = [(TAKE, uuid), (TAKE, mixed), (SPEAKER, speaker_ids[uuid])]
            if uuid in sizes and originals.is_whole(item) and _size(item) != sizes[uuid]:
                cause = "Another file was taken in under this id, and it stays."
                summary.problems.append(Problem(item.key, cause))
            elif uuid in sizes or mixed in sizes:
                summary.already_there += 1
            elif item.key in withdrawn or any(
                it and (it in erased or erasure_marks.mark_name(k, it) in marks) for k, it in ids
            ):
                summary.erased += 1
            else:
                yield uuid, item


def _group_into_tasks(by_file: Iterable[list[PlannedItem]]) -> Iterator[Task]:
    """Group items into tasks, keeping a file's items together so that it is decoded once."""
    task: Task = []
    size = 0
    for items in by_file:
        task.append(items)
        size += _size(items[0][1])
        if len(task) == FILES_A_TASK or size >= BYTES_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _size(item: Item) -> int:
    try:
        return item.embedded.size if item.embedded else item.path.stat().st_size
    except OSError:  # Reading it will name the cause.
        return 0
