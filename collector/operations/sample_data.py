"""Creates a campaign of made-up rows, labelled as such, to give the console something to show."""

import hashlib
import io
import random
import uuid
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from collector.campaigns.configuration import create_campaign
from collector.campaigns.models import Campaign, Role, Speaker, Team
from collector.campaigns.pool import add_pool
from collector.checks.fast_lane import store_measurements
from collector.core.storage import files
from collector.payouts.details import set_details
from collector.privacy.personal_spans import change_transcript
from collector.recordings import credit
from collector.recordings.models import Recording
from collector.review.reviewer import Reviewer
from collector.transcripts import batches, editing, gold_sets
from collector.transcripts.models import GoldSet, Transcript
from qc.audio.analysis import Analysis, analyse, analyse_samples
from qc.audio.wav import wav_bytes
from qc.rules import Rules, findings
from stimuli.starter import install_starter_pool

TEXT = "made-up sample text that nobody transcribed"
STAGES = [("submit", "approve"), ("submit", "approve"), ("submit", "return"), ("submit",), ()]
# One synthesised description stands in for every take.
CLIP = Path(__file__).with_name("sample_take.webm")
CONSENT = "This campaign holds made-up sample data. No person recorded it, and nobody is paid."
TERMS = {
    "required_s": 30,
    "qualifying_pay": 100,
    "volunteer_fee": 20,
    "team_bonus": 200,
    "team_size": 8,
}


@transaction.atomic
def add_sample_data() -> Campaign:
    """Return the sample campaign, and create it with its teams and takes the first time."""
    if existing := Campaign.objects.filter(slug="sample").first():
        return existing
    campaign = create_campaign(
        "sample",
        "Sample data (made up)",
        {"text": CONSENT, "release_licence": "CC0 1.0"},
        state=Campaign.State.OPEN,
        invite_only=True,
        target_hours=1,
        budget=Decimal(6000),
    )
    for gender in ("female", "male"):
        campaign.quotas.create(gender=gender, speakers=20)
    campaign.terms.update(**TERMS)
    add_pool(campaign, install_starter_pool())
    spoken = analyse(io.BytesIO(CLIP.read_bytes()), Rules())
    mostly_silent = analyse_samples(np.pad(spoken.samples[:40_000], (32_000, 160_000)), Rules())
    chance = random.Random(1)
    teams = [
        campaign.teams.create(name=f"Sample team {letter}", terms=campaign.current_terms())
        for letter in "ABC"
    ]
    for number in range(1, 25):
        speaker = _add_speaker(campaign, number, chance.choice(teams), chance)
        takes = [spoken] * chance.choice([0, 1, 2, 2, 3, 3, 3, 4]) + [mostly_silent] * (
            number % 4 == 0
        )
        entries = chance.sample(list(campaign.pool.filter(stimulus__kind="picture")), len(takes))
        for take, entry in zip(takes, entries, strict=True):
            _add_recording(speaker, entry.stimulus_id, take)
            entry.recorded += 1
            entry.save()
        credit.settle_speaker(speaker)
        if number % 5:
            set_details(speaker, "upi", speaker.name, f"sample{number}@example", "")
    _add_transcripts(campaign)
    return campaign


def _add_speaker(campaign: Campaign, number: int, team: Team, chance: random.Random) -> Speaker:
    speaker = campaign.speakers.create(
        name=f"Sample speaker {number}",
        language=campaign.first_language.code,
        birth_year=chance.randint(1995, 2005),
        birth_month=chance.randint(1, 12),
        gender=chance.choice(["female", "male"]),
        answers={q["key"]: chance.choice(q["choices"])["value"] for q in campaign.questions},
        terms=campaign.current_terms(),
        team=team,
    )
    speaker.joined_at = timezone.now() - timedelta(days=chance.uniform(0, 6))
    speaker.save()
    speaker.consents.create(version=campaign.current_consent())
    return speaker


def _add_recording(speaker: Speaker, stimulus_id: int, take: Analysis) -> None:
    audio = wav_bytes(take.samples)
    recording = Recording.objects.create(
        campaign=speaker.campaign,
        speaker=speaker,
        language=speaker.language,
        stimulus_id=stimulus_id,
        consent=speaker.campaign.current_consent(),
        sha256=hashlib.sha256(audio).hexdigest(),
        size=len(audio),
        received_at=speaker.joined_at,
        checked_at=speaker.joined_at,
    )
    for name in (recording.original_name, recording.working_name):
        files.save(name, ContentFile(audio))
    store_measurements(recording, take)
    for found in findings(take.measurements, speaker.campaign.rules):
        recording.flags.create(name=found.name, holds=found.holds, evidence=found.evidence)
    Speaker.objects.filter(pk=speaker.pk).update(last_take_at=recording.received_at)


def _add_transcripts(campaign: Campaign) -> None:
    """Add made-up work on transcripts, at every stage.

    The reviewers have no address and no password, so nobody can sign in as one.
    """
    people = [User.objects.create_user(None, name=f"Sample reviewer {letter}") for letter in "AB"]
    for person in people:
        campaign.roles.create(user=person, kind=Role.Kind.REVIEWER)
    plan = GoldSet(campaign=campaign, name="sample", seed=1, size=10, by=["gender"], minimum=2)
    gold = Q(gold_clips__gold_set=gold_sets.draw(plan, None))
    batches.hand_out(campaign, None, people, len(STAGES), batches.RECORDINGS, gold)
    for writer, checker in (people, people[::-1]):
        for transcript, actions in zip(writer.transcripts.order_by("pk"), STAGES, strict=False):
            for person, action in zip((writer, checker), actions, strict=False):
                _edit_transcript(transcript, Reviewer(campaign, person), action)


def _edit_transcript(transcript: Transcript, reviewer: Reviewer, action: str) -> None:
    """Fill in the sample text, then submit, approve or return the transcript."""
    transcript.refresh_from_db()
    editing.begin(transcript)
    document = transcript.document or {}
    for segment in document["segments"]:
        segment.update(text=TEXT, reviewed=True)
    note = "A made-up note: keep the fillers." if action == "return" else ""
    work_ms = 90_000 if action == "submit" else 30_000
    change = editing.Change(uuid.uuid4(), transcript.version, document, action, note, work_ms)
    change_transcript(transcript.pk, reviewer, change)
