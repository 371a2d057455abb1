"""All that is held about a speaker, as plain values. It names no other speaker and no reviewer."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.db.models import Model, Q

from collector.campaigns.models import Speaker
from collector.checks.deep.models import VoiceMatch
from collector.payouts import statements
from collector.payouts.models import Details
from collector.recordings.models import Flag, Recording

Record = dict[str, Any]


def profile(speaker: Speaker) -> Record:
    matches = VoiceMatch.objects.filter(Q(first=speaker) | Q(second=speaker))
    details = Details.objects.filter(speaker=speaker).exclude(number="").order_by("pk")
    return {
        "id": speaker.uuid,
        "pseudonym": speaker.pseudonym,
        "campaign": speaker.campaign.name,
        "team": speaker.team and speaker.team.name,
        "email": speaker.user and speaker.user.email,
        **_fields(speaker, "name birth_year birth_month gender answers"),
        **_fields(speaker, "joined_at qualified_at paused_at withdrawn_at"),
        "consents": [
            _fields(consent, "given_at")
            | _fields(consent.version, "version text contact ethics_reference retention_months")
            | _fields(consent.version, "release_licence")
            | _fields(consent.version, "allows_voice_comparison allows_gender_check")
            for consent in speaker.consents.select_related("version").order_by("pk")
        ],
        "payment_details": list(details.values("method", "holder", "number", "provider")),
        "offered": list(speaker.offers.values("entry__stimulus__name", "skipped_at", "reported")),
        "flags": [_flag(flag) for flag in speaker.flags.all()],
        "voice_print": _voice(getattr(speaker, "voiceprint", None)),
        "voice_matches": list(matches.values("score", "model", "state")),
        "log": list(speaker.audit.order_by("pk").values("at", "kind")),
    }


def take(recording: Recording) -> Record:
    stimulus, measurement = recording.stimulus, getattr(recording, "measurement", None)
    draft, estimate = getattr(recording, "draft", None), getattr(recording, "estimate", None)
    transcript = getattr(recording, "transcript", None)
    return {
        "id": recording.uuid,
        "speaker": recording.speaker and recording.speaker.pseudonym,
        "stimulus": stimulus and _fields(stimulus, "kind name text"),
        "consent_version": recording.consent and recording.consent.version,
        **_fields(recording, "received_at sha256 device status duration_ms voiced_ms credited_ms"),
        "measurements": measurement and measurement.figures,
        "segments": [_fields(it, "start_s end_s") for it in recording.segments.all()],
        "flags": [_flag(flag) for flag in recording.flags.all()],
        "decisions": [_fields(it, "verdict reason made_at") for it in recording.decisions.all()],
        "machine_draft": draft and _fields(draft, "model text pieces language relevance"),
        "transcript": transcript and _fields(transcript, "state document"),
        "turns": [_fields(it, "start_s end_s label") for it in recording.turns.all()],
        "estimates": estimate and _fields(estimate, "quality gender"),
        "voice": _voice(getattr(recording, "embedding", None)),
    }


def pay(person: Speaker) -> Record:
    statement = statements.statement_of(person)
    return {
        "currency": person.campaign.currency,
        **asdict(statement.earnings),
        "waiting": statement.waiting,
        "statement": [asdict(line) for line in statement.lines],
        "payments": [_fields(it, "reference amount state") for it in statement.payments],
    }


def _fields(row: Model, names: str) -> Record:
    return {name: getattr(row, name) for name in names.split()}


def _flag(flag: Flag) -> Record:
    evidence = dict(flag.evidence)
    if flag.name == "duplicate":
        evidence.pop("of", None)  # It can be someone else's take.
    return {"name": flag.name, "holds": flag.holds, "evidence": evidence}


def _voice(row: Any) -> Record | None:
    return row and {"model": row.model, "vector": np.frombuffer(row.vector, "<f4").tolist()}
