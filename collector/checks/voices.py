"""Compares voices: a speaker's takes with each other, and speakers across a campaign."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from django.db import transaction

from collector.campaigns.models import Campaign, Speaker
from collector.checks.jobs import DEEP_CHECK, MATCH_VOICES
from collector.checks.models import Embedding, Estimate, VoiceMatch, VoicePrint
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recordings import speaker_flags
from collector.recordings.models import Flag, Recording, SpeakerChecks, set_flag
from qc.speech import voice_matching
from qc.speech.voice_matching import same_voice

Stage = SpeakerChecks.Stage


def summarise(speaker: Speaker) -> None:
    """Update a speaker's voice print, stage and flags from their takes' deep results.

    It queues voice matching once their takes are all checked. Hold the campaign's lock alone, or
    the speaker's and the drafts'.
    """
    state = SpeakerChecks.objects.filter(speaker=speaker).first()
    if state is None:
        return
    checks = speaker.campaign.deep_checks
    has_print = _compare_own_takes(speaker, checks)
    genders = Counter(
        Estimate.objects.filter(recording__speaker=speaker).values_list("gender", flat=True)
    )
    state.heard_female, state.heard_male = genders["female"], genders["male"]

    jobs = Job.objects.filter(kind=DEEP_CHECK, subject__in=speaker.recordings.values("pk"))
    if set(jobs.values_list("state", flat=True)) - {Job.State.DONE}:
        state.stage = Stage.CHECKING
    elif has_print and "same_voice" in checks:
        state.stage = Stage.MATCHING
        # The larger the campaign, the more takes share one run.
        delay_s = speaker.campaign.speaker_checks.count() // 100
        queue.enqueue_next(MATCH_VOICES, speaker.campaign_id, delay_s=delay_s)
    else:
        state.stage = Stage.DONE
    state.save()
    speaker_flags.update_flags([speaker.pk])


def leave_out(copies: Sequence[Recording]) -> None:
    """Take these new duplicates out of their speakers' prints, if they are in them already."""
    if copies:
        embedded = Speaker.objects.filter(
            recordings__in=copies, recordings__embedding__isnull=False
        )
        for speaker in embedded.distinct():
            summarise(speaker)


def match_voices(lease: Lease) -> None:
    """Find the leased campaign's speakers who share a voice, and replace its open matches."""
    campaign = Campaign.objects.get(pk=lease.job.subject)
    with transaction.atomic():
        campaign.lock()  # So every print from before this moment has been committed.
        waiting = campaign.speaker_checks.filter(stage=Stage.MATCHING)
        ready = set(waiting.values_list("pk", "updated_at"))
    prints = VoicePrint.objects.filter(speaker__campaign=campaign).order_by("model", "speaker")
    matches = []
    for model, same in groupby(
        prints.values_list("model", "speaker", "vector", "seconds"), lambda row: row[0]
    ):
        _, speakers, vectors, seconds = zip(*same, strict=True)
        matrix = np.stack([np.frombuffer(vector, "<f4") for vector in vectors])
        for group in same_voice(matrix, model, seconds):
            for one, other, score in group.pairs:
                first, second = sorted((speakers[one], speakers[other]))
                matches.append(
                    VoiceMatch(
                        campaign=campaign,
                        first_id=first,
                        second_id=second,
                        score=score,
                        model=model,
                    )
                )
    with transaction.atomic():
        campaign.lock()
        lease.finish()
        # What a person has dismissed or refused stays so: those rows win the conflict.
        campaign.voice_matches.filter(state=VoiceMatch.State.OPEN).delete()
        VoiceMatch.objects.bulk_create(matches, ignore_conflicts=True)
        unchanged = ready.intersection(waiting.values_list("pk", "updated_at"))
        waiting.filter(pk__in=[pk for pk, _ in unchanged]).update(stage=Stage.DONE)


def _compare_own_takes(speaker: Speaker, checks: set[str]) -> bool:
    """Flag takes in another voice and store the speaker's print. Return whether there is one.

    A duplicate may be anybody's voice, so it is left out. A rejected take stays in, so that someone
    who was refused is known again.
    """
    stored = Embedding.objects.filter(recording__speaker=speaker).order_by("pk")
    stored = stored.exclude(recording__flags__name="duplicate")
    rows = list(stored.values_list("recording", "model", "vector", "recording__voiced_ms"))
    # Two models' vectors cannot be compared, and a new model is run from the oldest take on.
    model = Counter(row[1] for row in rows).most_common(1)[0][0] if rows else ""
    rows = [row for row in rows if row[1] == model]
    vectors = [np.frombuffer(vector, "<f4") for _, _, vector, _ in rows]
    seconds = [(voiced_ms or 0) / 1000 for *_, voiced_ms in rows]

    Flag.objects.filter(recording__speaker=speaker, name="voice_changed").delete()
    if rows and "voice_changed" in checks:
        changed = voice_matching.voice_changed(vectors, seconds, model)
        for (recording, *_), finding in zip(rows, changed, strict=True):
            if finding:
                set_flag(recording, finding.name, finding)
    vector = voice_matching.voice_print(vectors, seconds) if rows else None
    if vector is None:
        if VoicePrint.objects.filter(speaker=speaker).delete()[0]:
            queue.enqueue_next(MATCH_VOICES, speaker.campaign_id)  # It drops that print's matches.
        return False
    VoicePrint(
        speaker=speaker, model=model, vector=vector.astype("<f4").tobytes(), seconds=sum(seconds)
    ).save()
    return True
