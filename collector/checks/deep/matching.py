"""The job that looks for one voice on several of a campaign's speakers."""

from itertools import groupby

import numpy as np
from django.db import transaction
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.checks.deep.models import SpeakerChecks, VoiceMatch, VoicePrint
from collector.jobs.leases import Lease
from qc.speech.voice_matching import same_voice


def match_voices(lease: Lease) -> None:
    campaign = Campaign.objects.get(pk=lease.job.subject)
    with transaction.atomic():
        campaign.lock()  # So every print from before this moment has been committed.
        started = timezone.now()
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
        compared = campaign.speaker_checks.filter(
            stage=SpeakerChecks.Stage.MATCHING, updated_at__lt=started
        )
        compared.update(stage=SpeakerChecks.Stage.DONE)
