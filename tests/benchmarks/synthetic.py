"""Fills a database with synthetic rows: `python -m tests.benchmarks.synthetic SPEAKERS`."""

import random
import sys
import uuid
from datetime import timedelta

from collector.cli.database import start_django

start_django()

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import User
from collector.campaigns.models import Campaign, Consent, Speaker
from collector.campaigns.pool import add_pool
from collector.campaigns.questions import offered
from collector.checks.models import VoiceMatch
from collector.payouts.details import set_details
from collector.payouts.models import Work
from collector.payouts.work import miscounted
from collector.recordings.decisions import decide
from collector.recordings.models import Flag, Offer, Recording, SpeakerChecks
from collector.transcripts import gold_sets
from collector.transcripts.models import GoldSet, Revision, Transcript
from stimuli.models import Pool, Stimulus

TAKES_EACH = 38_000 / 1600
RATES = {"qualifying_pay": 500, "extra_minute_pay": 10, "extra_pay_cap": 50, "volunteer_fee": 20}
QUOTAS = [
    {"gender": "female", "speakers": 10**5},
    {"answers": {"home_state": "goa"}, "speakers": 10**5},
]
chance = random.Random(1)


def staff(campaign, kind, number=""):
    user = User.objects.create_user(
        f"{kind}{number}@example.org", name=f"Synthetic {kind} {number}"
    )
    campaign.roles.create(user=user, kind=kind)
    return user


def fill_pool(campaign):
    pool, drawn = Pool.objects.create(name="synthetic"), Stimulus.objects.filter(kind="picture")[0]
    Stimulus.objects.bulk_create(
        Stimulus(pool=pool, kind="picture", name=f"{n}.jpg", rendition=drawn.rendition)
        for n in range(1000)
    )
    add_pool(campaign, pool)
    spontaneous = list(campaign.pool.exclude(kind="sentence"))
    return spontaneous + list(campaign.pool.filter(kind="sentence")[: len(spontaneous) // 5])


def random_answers(campaign):
    answers = {}
    for question in campaign.questions:
        answers[question["key"]] = chance.choice(offered(question, answers))["value"]
    return answers


def fill_takes(speaker, entries, count):
    started = timezone.now() - timedelta(days=chance.uniform(1, 60))
    takes, offers, heard = [], [], bool(speaker.pk % 4)
    for number, entry in enumerate(chance.sample(entries, count)):
        voiced_ms, held = chance.randint(6000, 22000), chance.random() < 0.02
        offers.append(Offer(speaker=speaker, entry=entry))
        takes.append(
            Recording(
                campaign_id=speaker.campaign_id,
                speaker=speaker,
                language=speaker.language,
                stimulus_id=entry.stimulus_id,
                sha256=uuid.uuid4().hex * 2,
                size=130_000,
                received_at=started + timedelta(minutes=number),
                checked_at=started,
                duration_ms=voiced_ms + 2500,
                voiced_ms=voiced_ms,
                status="held" if held else "accepted",
                credited_ms=0 if held else voiced_ms,
                heard=heard,
                is_read=entry.kind == "sentence",
            )
        )
    Offer.objects.bulk_create(offers)
    evidence = {"silence_ratio": 0.8, "limit": 0.75}
    Flag.objects.bulk_create(
        Flag(recording=take, name="mostly_silent", holds=True, evidence=evidence)
        for take in Recording.objects.bulk_create(takes)
        if take.status == "held"
    )
    speaker.credited_ms = sum(take.credited_ms for take in takes)
    speaker.heard_ms = speaker.credited_ms if heard else 0
    speaker.qualified_at = started if speaker.credited_ms >= 300_000 else None
    speaker.last_take_at = started
    speaker.save()


def fill_deep_results(campaign):
    """A third of the speakers unchecked, 2% in doubt and 2% in pairs of one voice."""
    speakers = list(campaign.speakers.all())
    SpeakerChecks.objects.bulk_create(
        SpeakerChecks(speaker=each, campaign=campaign, stage="done" if each.pk % 3 else "checking")
        for each in speakers
    )
    evidence = {"takes": 20, "of": 24, "share": 0.8, "flagged_ms": 250_000}
    Flag.objects.bulk_create(
        Flag(speaker=each, name="off_topic", holds=True, evidence=evidence)
        for each in speakers[::50]
    )
    VoiceMatch.objects.bulk_create(
        VoiceMatch(campaign=campaign, first=first, second=second, score=chance.random())
        for first, second in zip(speakers[1::100], speakers[2::100], strict=False)
    )


def fill_transcripts(campaign, reviewers):
    """A tenth of the accepted takes, in batches of 100: 80% verified, and the rest under way."""
    segment = {"speaker": 0, "text": "synthetic words " * 6, "reviewed": True, "personal": False}
    segments = [segment | {"id": n, "start": n * 2000, "end": n * 2000 + 1900} for n in range(4)]
    document = {"speakers": ["Speaker 1"], "segments": segments}
    baseline = {"model": "synthetic", "turns_model": "", "turns": [], "document": document}
    steps = {
        "assigned": [],
        "submitted": ["edit", "submit"],
        "returned": ["edit", "submit", "return"],
        "verified": ["edit", "submit", "approve"],
    }
    accepted = campaign.recordings.filter(status="accepted", decisions=None)
    pks = list(accepted.order_by("pk").values_list("pk", flat=True))[::10]
    for number, start in enumerate(range(0, len(pks), 100)):
        batch = campaign.transcript_batches.create(name=f"Batch {number + 1}")
        writer, checker = chance.sample(reviewers, 2)
        states = chance.choices(list(steps), [12, 6, 2, 80], k=100)
        made = Transcript.objects.bulk_create(
            Transcript(
                recording_id=pk,
                campaign=campaign,
                batch=batch,
                state=state,
                transcriber=writer,
                checker=checker if len(steps[state]) == 3 else None,
                baseline=baseline,
                draft_model=f"synthetic {number % 3}" if steps[state] else None,
                document=document,
            )
            for pk, state in zip(pks[start : start + 100], states, strict=False)
        )
        Revision.objects.bulk_create(
            Revision(
                transcript=each,
                author=checker if step == 2 else writer,
                is_check=step == 2,
                action=action,
                document=document,
                active_ms=chance.randint(10_000, 60_000),
                words=48,
                word_edits=chance.randint(0, 12),
            )
            for each in made
            for step, action in enumerate(steps[each.state])
        )
    size = min(500, len(pks))
    plan = GoldSet(campaign=campaign, name="gold", seed=1, size=size, by=["gender"], minimum=0)
    gold_sets.draw(plan, None)


def fill_work(campaign, reviewers):
    """What each verified transcript has earned its transcriber."""
    members = {user.pk: campaign.staff.create(user=user) for user in reviewers}
    verified = campaign.transcripts.filter(state="verified").values_list("pk", "transcriber")
    Work.objects.bulk_create(
        Work(staff=members[user], kind="transcript", recording_id=pk, audio_ms=16_000, rate=2500)
        for pk, user in verified
    )
    miscounted(campaign, repair=True)
    for member in members.values():
        set_details(member, "upi", "Synthetic staff", f"staff{member.pk}@example")


@transaction.atomic
def fill(speakers):
    """Fills the demo, to which a field campaign's file may have been applied."""
    Campaign.objects.update(budget=10**8, target_hours=2000)
    campaign = Campaign.objects.get(slug="demo")
    for quota in [] if campaign.quotas.exists() else QUOTAS:
        campaign.quotas.create(**quota)
    codes = list(campaign.languages.values_list("code", flat=True))
    campaign.terms.update(**RATES)
    entries, terms, consent = (
        fill_pool(campaign),
        campaign.current_terms(),
        campaign.current_consent(),
    )
    for number in range(speakers):
        if number % 45 == 0:
            volunteer = staff(campaign, "volunteer", number)
            team = campaign.teams.create(name=volunteer.name, volunteer=volunteer, terms=terms)
            set_details(team, "upi", volunteer.name, f"volunteer{number}@example")
        speaker = Speaker.objects.create(
            campaign=campaign,
            terms=terms,
            team=team,
            language=codes[number % len(codes)],
            birth_year=1955 + number % 50,
            birth_month=1 + number % 12,
            name=f"Synthetic {number}",
            gender=chance.choice(["female", "male"]),
            answers=random_answers(campaign),
        )
        Consent.objects.create(speaker=speaker, version=consent)
        fill_takes(speaker, entries, int((number + 1) * TAKES_EACH) - int(number * TAKES_EACH))
        if number % 10:
            set_details(speaker, "upi", speaker.name, f"speaker{number}@example")
    fill_deep_results(campaign)
    staff(campaign, "coordinator")
    reviewers = [staff(campaign, "reviewer", number) for number in range(5)]
    for take in list(campaign.recordings.filter(status="held"))[::2]:
        decide(campaign, [take], chance.choice(reviewers), "accept")
    fill_transcripts(campaign, reviewers)
    if campaign.pays_staff:
        fill_work(campaign, reviewers)


def fill_index(keys_each):
    """Evenly spread keys: right for the index's size and depth, not for chance matches."""
    recordings = Recording.objects.count()
    rows = recordings * keys_each
    with connection.cursor() as cursor:
        cursor.execute(
            "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %s) "
            "INSERT INTO checks_fingerprintkey SELECT %s + i * %s, 1 + abs(random()) %% %s FROM n",
            [rows - 1, 2**40, 2**40 // rows, recordings],
        )
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


if __name__ == "__main__":
    fill(int(sys.argv[1]))
    if len(sys.argv) > 2:
        fill_index(int(sys.argv[2]))
