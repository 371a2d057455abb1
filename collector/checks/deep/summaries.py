"""From a speaker's takes to findings about the speaker. Call it under the campaign's lock."""

from collections import Counter

import numpy as np

from collector.campaigns.models import Speaker
from collector.checks.deep import choices, weighing
from collector.checks.deep.asking import DEEP_CHECK, MATCH_VOICES
from collector.checks.deep.flagging import set_flag
from collector.checks.deep.models import Embedding, Estimate, SpeakerChecks, VoicePrint
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recordings.models import Flag
from qc.speech import voice_matching

Stage = SpeakerChecks.Stage


def summarise(speaker: Speaker) -> None:
    state = SpeakerChecks.objects.filter(speaker=speaker).first()
    if state is None:
        return
    checks = choices.chosen(speaker.campaign)
    has_print = _compare_own_takes(speaker, checks)
    heard = Counter(
        Estimate.objects.filter(recording__speaker=speaker).values_list("gender", flat=True)
    )
    state.heard_female, state.heard_male = heard["female"], heard["male"]

    jobs = Job.objects.filter(kind=DEEP_CHECK, subject__in=speaker.recordings.values("pk"))
    if set(jobs.values_list("state", flat=True)) - {Job.State.DONE}:
        state.stage = Stage.CHECKING
    elif has_print and "same_voice" in checks:
        state.stage = Stage.MATCHING
        # The larger the campaign, the more takes share one run.
        delay_s = speaker.campaign.speaker_checks.count() // 100
        queue.enqueue_next(MATCH_VOICES, speaker.campaign_id, lane="deep", delay_s=delay_s)
    else:
        state.stage = Stage.DONE
    state.save()
    weighing.weigh([speaker.pk])


def _compare_own_takes(speaker: Speaker, checks: set[str]) -> bool:
    """Flags takes in another voice, and keeps the speaker's print. Returns whether there is one."""
    stored = Embedding.objects.filter(recording__speaker=speaker).order_by("pk")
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
        VoicePrint.objects.filter(speaker=speaker).delete()
        return False
    VoicePrint(
        speaker=speaker, model=model, vector=vector.astype("<f4").tobytes(), seconds=sum(seconds)
    ).save()
    return True
