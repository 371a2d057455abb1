"""Judges each draft against its picture or question, and what others said in its language."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet

from collector.campaigns.models import PoolEntry
from collector.checks import voices
from collector.checks.jobs import RESCORE_PICTURE
from collector.checks.models import Draft
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.recordings.models import Recording, set_flag
from qc.rules import Finding
from qc.speech.answers import no_answer
from qc.speech.relevance import Relevance, off_topic, relevance, topic
from stimuli.models import Stimulus

# A picture's frequent words have long settled by this many drafts.
DRAFTS_COMPARED = 64
# Early drafts had little to be compared with, so they are judged again at these counts.
RESCORED_AT = (4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Judgement:
    finding: Finding | None
    relevance: Relevance | None = None  # Only for a picture.


def judge(recording: Recording, text: str) -> Judgement | None:
    """Judge whether a text is about the recording's stimulus. Return None if it has none."""
    stimulus, language = recording.stimulus, recording.language
    if stimulus is None:
        return None
    own = recording.speaker.person_id if recording.speaker else None
    standing = _drafted(recording.campaign_id, stimulus.pk).filter(language=language)
    standing = standing.exclude(status=Recording.Status.REJECTED)
    rows = standing.values_list("speaker__merged_into", "speaker", "draft__text")
    others = defaultdict(list)
    for survivor, speaker, said in rows.order_by("pk")[:DRAFTS_COMPARED]:
        if (person := survivor or speaker) != own:
            others[person].append(said)
    if stimulus.kind == Stimulus.Kind.QUESTION:
        answers = [texts[-1] for texts in others.values()]
        return Judgement(no_answer(text, stimulus.text, answers, language))
    found = relevance(text, topic(stimulus.captions, others, language), language)
    return Judgement(off_topic(found), found)


def store(draft: Draft, judgement: Judgement) -> None:
    """Store a new draft's judgement, and queue its stimulus's rescoring if that is due."""
    _store(draft, judgement)
    take = draft.recording
    entry = PoolEntry.objects.filter(campaign=take.campaign_id, stimulus=take.stimulus).first()
    if entry is None:
        return
    drafted = _drafted(entry.campaign_id, entry.stimulus_id).filter(language=take.language)
    if drafted[: max(RESCORED_AT) + 1].count() in RESCORED_AT:
        queue.enqueue_next(RESCORE_PICTURE, entry.pk)


def rescore_picture(lease: Lease) -> None:
    """Judge every draft of the leased picture or question again, with more to compare."""
    entry = PoolEntry.objects.get(pk=lease.job.subject)
    takes = _drafted(entry.campaign_id, entry.stimulus_id)
    for take in list(takes.select_related("draft", "speaker", "stimulus", "campaign")):
        lease.extend()
        judgement = judge(take, take.draft.text)
        with transaction.atomic():
            entry.campaign.lock()
            if judgement and _store(take.draft, judgement) and take.speaker:
                voices.summarise(take.speaker)
    lease.finish()


def takes_of(campaign_id: int, stimulus_id: int) -> QuerySet[Recording]:
    """Return a campaign's recordings of one stimulus."""
    # The sum keeps the database off the campaign's index, which would read all of its recordings.
    takes = Recording.objects.alias(owner=F("campaign_id") + 0)
    return takes.filter(stimulus=stimulus_id, owner=campaign_id)


def _drafted(campaign_id: int, stimulus_id: int) -> QuerySet[Recording]:
    return takes_of(campaign_id, stimulus_id).filter(draft__isnull=False)


def _store(draft: Draft, judgement: Judgement) -> bool:
    """Store a draft's relevance and its off-topic flag. Return whether the flag came or went."""
    current = Draft.objects.filter(pk=draft.pk, text=draft.text)
    if not current.exists():
        return False  # Deleted, or drafted again, meanwhile.
    if found := judgement.relevance:
        figures = {
            "caption_overlap": found.caption_overlap,
            "frequent_overlap": found.frequent_overlap,
            "relevance": found.score,
        }
        stored = figures if found.comparable else dict.fromkeys(figures)
        current.update(matched=found.matched, **stored)
    finding = judgement.finding if "off_topic" in draft.recording.campaign.deep_checks else None
    before = draft.recording.flags.filter(name="off_topic").exists()
    set_flag(draft.pk, "off_topic", finding)
    return before != bool(finding)
