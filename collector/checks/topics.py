"""Scores each draft against its picture's captions and what other speakers said about it."""

from collections import defaultdict

from django.db import transaction
from django.db.models import QuerySet

from collector.campaigns.models import PoolEntry
from collector.checks import voices
from collector.checks.jobs import RESCORE_PICTURE
from collector.checks.models import Draft
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.recordings.models import Recording, set_flag
from qc.speech.relevance import Relevance, off_topic, relevance, topic
from stimuli.models import Stimulus

# A picture's frequent words have long settled by this many drafts.
DRAFTS_COMPARED = 64
# Early drafts had little to be compared with, so they are scored again at these counts.
RESCORED_AT = (4, 8, 16, 32, 64)


def score_relevance(recording: Recording, text: str) -> Relevance | None:
    """Return how relevant a text is to the recording's picture, or None if it has no picture."""
    stimulus, language = recording.stimulus, recording.campaign.language
    if stimulus is None or stimulus.kind != Stimulus.Kind.PICTURE:
        return None  # Honest answers to one question need share no words.
    own = recording.speaker.person_id if recording.speaker else None
    standing = _drafts(recording.campaign_id, stimulus).exclude(
        recording__status=Recording.Status.REJECTED
    )
    rows = standing.values_list("recording__speaker__merged_into", "recording__speaker", "text")
    others = defaultdict(list)
    for survivor, speaker, said in rows.order_by("pk")[:DRAFTS_COMPARED]:
        if (person := survivor or speaker) != own:
            others[person].append(said)
    return relevance(text, topic(stimulus.captions, others, language), language)


def store_relevance(draft: Draft, found: Relevance) -> None:
    """Store a new draft's relevance, and queue its picture's rescoring if that is due."""
    _store(draft, found)
    take = draft.recording
    entry = PoolEntry.objects.filter(campaign=take.campaign_id, stimulus=take.stimulus).first()
    if entry and _drafts(entry.campaign_id, entry.stimulus).count() in RESCORED_AT:
        queue.enqueue_next(RESCORE_PICTURE, entry.pk)


def rescore_picture(lease: Lease) -> None:
    """Score every draft of the leased pool entry again, now that there is more to compare."""
    entry = PoolEntry.objects.get(pk=lease.job.subject)
    related = ("recording__speaker", "recording__stimulus", "recording__campaign")
    for draft in list(_drafts(entry.campaign_id, entry.stimulus).select_related(*related)):
        lease.extend()
        found = score_relevance(draft.recording, draft.text)
        with transaction.atomic():
            entry.campaign.lock()
            if found and _store(draft, found) and draft.recording.speaker:
                voices.summarise(draft.recording.speaker)
    lease.finish()


def _store(draft: Draft, found: Relevance) -> bool:
    """Store a draft's relevance and its off-topic flag. Return whether the flag came or went."""
    figures = {
        "caption_overlap": found.caption_overlap,
        "frequent_overlap": found.frequent_overlap,
        "relevance": found.score,
    }
    stored = figures if found.comparable else dict.fromkeys(figures)
    if not Draft.objects.filter(pk=draft.pk, text=draft.text).update(
        matched=found.matched, **stored
    ):
        return False  # Deleted, or drafted again, meanwhile.
    finding = off_topic(found) if "off_topic" in draft.recording.campaign.deep_checks else None
    before = draft.recording.flags.filter(name="off_topic").exists()
    set_flag(draft.pk, "off_topic", finding)
    return before != bool(finding)


def _drafts(campaign_id: int, stimulus: Stimulus) -> QuerySet[Draft]:
    # By the stimulus alone first: the campaign's index would read all of its recordings.
    takes = Recording.objects.filter(stimulus=stimulus).values_list("pk", "campaign")
    return Draft.objects.filter(recording__in=[pk for pk, owner in takes if owner == campaign_id])
