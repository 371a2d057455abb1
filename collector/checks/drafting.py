"""Judges a recogniser's words, and stores them as a recording's draft with the flags they raise."""

from dataclasses import dataclass

from django.db import transaction

from collector.campaigns import locks
from collector.checks import readings, same_words, scheduling, topics
from collector.checks.models import Draft
from collector.core.refusals import Outage
from collector.recognisers import catalogue, track_records
from collector.recordings import speaker_flags
from collector.recordings.models import Recording, set_flag
from qc.flags import NEED_TRANSCRIPT
from qc.rules import Finding
from qc.speech import pipeline
from qc.speech.languages import primary
from qc.speech.screening import fault_of
from qc.speech.transcript import Transcript
from qc.weights import ModelUnavailable

EARLIER_TAKES_COMPARED = 100
# Heard in the audio, so it can stand without a draft. The other flags are about the words.
LANGUAGE = "wrong_language"
ON_WORDS = NEED_TRANSCRIPT - {LANGUAGE}


@dataclass(frozen=True)
class Reading:
    """A transcript, and what the permitted checks found in it."""

    transcript: Transcript
    findings: list[Finding]
    judgement: topics.Judgement | None = None
    word_search: same_words.Search | None = None


def recogniser_for(recording: Recording) -> str | None:
    """Return the recogniser that is to draft a recording, or None if it has been stopped."""
    name = catalogue.for_recording(recording)
    return None if track_records.is_stopped(recording, name) else name


def read(recording: Recording, transcript: Transcript) -> Reading:
    """Run the checks on a transcript. This is slow, so call it outside a transaction."""
    if transcript.fault:
        return Reading(transcript, [])
    checks, voiced_s = scheduling.permitted_checks(recording), (recording.voiced_ms or 0) / 1000
    outputs = pipeline.ModelOutputs(transcript, None, None, None)
    language, earlier = recording.language, _earlier_drafts(recording)
    found = pipeline.findings(outputs, language, voiced_s, earlier)
    findings = [each for each in found if each.name in checks & ON_WORDS]
    if recording.is_read:
        return Reading(transcript, findings)
    search = None
    if same_words.FLAG in checks and not recording.source_id:
        search = same_words.Search(recording, transcript.text)
    try:
        return Reading(transcript, findings, topics.judge(recording, transcript.text), search)
    except ModelUnavailable as missing:
        raise Outage("model", str(missing)) from missing


def lock(recording: Recording) -> None:
    """Hold a recording's lock, and wait for others' drafts, which its own is compared with."""
    recording.lock()
    locks.take_drafts(recording.campaign_id)


def store(recording: Recording, reading: Reading, *, is_supplied: bool = False) -> None:
    """Replace a recording's draft and the flags on its words. Hold `lock`.

    Words that were thrown away replace nothing, and count against their recogniser.
    """
    transcript, found = reading.transcript, {each.name: each for each in reading.findings}
    # Speech in another language is no fault of the recogniser's.
    is_excused = is_supplied or recording.flags.filter(name=LANGUAGE).exists()
    if not is_excused and (transcript.text or transcript.fault):
        track_records.note(recording, transcript.model, transcript.fault)
    if transcript.fault:
        discard_if_faulty(recording)
        return
    Draft.objects.filter(recording=recording).delete()
    draft = Draft.objects.create(
        recording=recording,
        model=transcript.model,
        is_supplied=is_supplied,
        text=transcript.text.replace("\0", ""),
        pieces=transcript.pieces,
        words=transcript.words,
        confidence=transcript.confidence,
        language=transcript.language or "",
    )
    set_flag(recording.pk, "repetitive", found.get("repetitive"))
    if recording.is_read:
        readings.check(draft)
    if reading.judgement:
        topics.store(draft, reading.judgement)
    if reading.word_search:
        reading.word_search.conclude()


def discard(recording: Recording) -> None:
    """Delete a recording's machine draft and the flags on its words."""
    Draft.objects.filter(recording=recording, kind=Draft.Kind.MACHINE).delete()
    recording.flags.filter(name__in=ON_WORDS).delete()


def discard_if_faulty(recording: Recording) -> bool:
    """Discard a stored draft that would be thrown away now, and return whether there was one.

    An earlier version made it, or the recording's language was another. Hold `lock`, or the
    campaign's lock alone.
    """
    draft = Draft.objects.filter(recording=recording, kind=Draft.Kind.MACHINE).first()
    if is_discarded := draft is not None and is_faulty(recording, draft):
        discard(recording)
    return is_discarded


def is_faulty(recording: Recording, draft: Draft) -> bool:
    """A trained model's script is never wrong for its own language: people chose it."""
    language, voiced_s = recording.language, (recording.voiced_ms or 0) / 1000
    is_own = catalogue.is_trained(draft.model) and primary(draft.language) == primary(language)
    return not is_own and bool(fault_of(draft.text, voiced_s, language))


def store_draft(recording: Recording, transcript: Transcript) -> bool:
    """Store another system's words as the draft, which later checks then leave in place.

    Return False if the words were thrown away, or the recording is gone, unmeasured, or came with
    text of its own. Call it outside a transaction.
    """
    origin = scheduling.origin_of(recording)
    if transcript.fault or recording.duration_ms is None or origin.has_text or origin.words:
        return False
    reading = read(recording, transcript)
    with transaction.atomic():
        lock(recording)
        if not Recording.objects.filter(pk=recording.pk).exists():
            return False
        store(recording, reading, is_supplied=True)
        update_speaker(recording)
    return True


def supplied(recording: Recording) -> Transcript | None:
    """Return the recording's draft, if another system made it."""
    if draft := Draft.objects.filter(recording=recording, is_supplied=True).first():
        language, words = draft.language or None, draft.words
        return Transcript(
            draft.text, draft.pieces, language, None, draft.model, words, draft.confidence
        )
    return None


def update_speaker(recording: Recording) -> None:
    """Bring the speaker's flags up to date with a take's. New words call for no voice matching."""
    if recording.speaker_id and not recording.source_id:
        speaker_flags.update_flags([recording.speaker_id])


def _earlier_drafts(recording: Recording) -> list[str]:
    """Return the drafts of this person's earlier takes of other stimuli, in the same language.

    A second try at the same picture may well say the same, and earns only once anyway.
    """
    if recording.speaker is None:
        return []
    takes = Recording.objects.filter(
        speaker__in=recording.speaker.same_person(),
        language=recording.language,
        is_read=False,
        pk__lt=recording.pk,
    )
    others = takes.exclude(stimulus=recording.stimulus_id or 0).exclude(draft=None).order_by("-pk")
    return list(others.values_list("draft__text", flat=True)[:EARLIER_TAKES_COMPARED])
