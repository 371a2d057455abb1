"""Corrects the words of a question or a sentence, and the audio of a question, in one campaign.

A stimulus's row never changes, since other campaigns may offer it. Its entry gets a new one, and
the old one stays as a retired entry, which takes that wait on phones and later imports still find.
"""

import uuid
from typing import BinaryIO

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import PoolEntry
from collector.core.refusals import Refusal
from qc.files import InputError
from stimuli.lists import checked_wording
from stimuli.models import Pool, Stimulus
from stimuli.spoken import LONGEST_PROMPT_S, store_spoken
from stimuli.texts import wording_digest

Kind = Stimulus.Kind
IN_EACH_LANGUAGE = (
    "Batao translates this starter question, so one wording or recording cannot serve all your "
    "languages. To change it or give it audio, retire it and add your own for each language."
)


@transaction.atomic
def correct(entry: PoolEntry, user: User | None, text: str) -> None:
    """Change the wording. A question's takes follow it; a sentence's keep the text that was read.

    Whoever has recorded or skipped the old wording is not offered the new.
    """
    campaign = entry.campaign
    _lock_and_reload(entry)
    if entry.kind == Kind.PICTURE:
        raise Refusal("invalid", "A picture has no words to correct.")
    try:
        text = checked_wording(entry.kind, text)
    except InputError as error:
        raise Refusal("invalid", f"That cannot be saved: {error}.") from error
    old, digest = entry.stimulus, wording_digest(entry.kind, text)
    if text == old.text:
        return
    _require_one_language(entry)
    others = campaign.pool.filter(digest=digest, language=entry.language)
    if others.exclude(pk=entry.pk).exclude(replaced_by=entry).exists():
        message = f"The pool already has this {entry.kind}, or had it. Retire this one instead."
        raise Refusal("invalid", message)
    entry.stimulus = own_copy(entry, text)
    replaced = PoolEntry(campaign=campaign, stimulus=old, retired=True, replaced_by=entry)
    replaced.kind, replaced.language, replaced.digest = entry.kind, entry.language, entry.digest
    entry.digest = digest
    if old.is_sentence:
        replaced.recorded, entry.recorded = entry.recorded, 0
    else:
        old.recordings.filter(campaign=campaign).update(stimulus=entry.stimulus)
    entry.reported = 0
    entry.save()
    replaced.save()
    audit_log.record(campaign, user, audit_log.Kind.POOL, f"Corrected “{old.text}” to “{text}”")


def set_audio(entry: PoolEntry, user: User | None, audio: BinaryIO | None) -> None:
    """Give a question its audio, or with None take that away."""
    if entry.kind != Kind.QUESTION:
        raise Refusal("invalid", "Only a question can have audio.")
    if audio:
        _require_one_language(entry)
    try:
        name = store_spoken(audio, LONGEST_PROMPT_S) if audio else ""  # Too slow for the lock.
    except InputError as error:
        raise Refusal("unreadable", f"That audio cannot be used. {error}") from error
    with transaction.atomic():
        _lock_and_reload(entry)
        if name == entry.audio:
            return
        entry.audio, entry.audio_files = name, sorted({*entry.audio_files, name} - {""})
        entry.save(update_fields=["audio", "audio_files"])
        summary = f"{'Set' if name else 'Removed'} the audio of “{entry.stimulus}”"
        audit_log.record(entry.campaign, user, audit_log.Kind.POOL, summary)


def own_copy(entry: PoolEntry, text: str) -> Stimulus:
    """Store an entry's stimulus again with these words, in the entry's language and campaign."""
    old = entry.stimulus
    pool, _created = Pool.objects.get_or_create(name=f"corrections in campaign {entry.campaign_id}")
    return pool.stimuli.create(
        kind=old.kind,
        name=f"{old.kind}-{uuid.uuid4().hex[:12]}",
        text=text,
        language=entry.language,
        sentence_key=old.sentence_key,
        category=old.category,
    )


def is_in_each_language(entry: PoolEntry) -> bool:
    """Return whether this is a starter question, which speakers of several languages get."""
    is_for_any = entry.stimulus.is_translated and not entry.language
    return is_for_any and entry.campaign.languages.count() > 1


def _require_one_language(entry: PoolEntry) -> None:
    if is_in_each_language(entry):
        raise Refusal("invalid", IN_EACH_LANGUAGE)


def _lock_and_reload(entry: PoolEntry) -> None:
    entry.campaign.lock()
    entry.refresh_from_db()
    if entry.replaced_by_id:
        raise Refusal("invalid", "This is an earlier wording. Change its correction instead.")
