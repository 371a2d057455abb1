"""Sets a campaign's deep checks, its voice model, and the recogniser of it or of one language."""

from collections.abc import Collection

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log, configuration
from collector.campaigns.models import Campaign, Language
from collector.core.refusals import Refusal
from collector.recognisers import catalogue
from qc.flags import DEEP_CHECKS
from qc.speech import speaker_files


def check(
    campaign: Campaign, name: str, language: Language | None = None, *, exists: bool = False
) -> None:
    """Refuse a new choice that could never draft.

    Unless it is known that the recogniser `exists`, this may ask a hub, so do not hold the lock.
    """
    if name and name != (language or campaign).recogniser:
        check_it = catalogue.check_fits if exists else catalogue.check
        check_it(campaign, name, language.code if language else "")


@transaction.atomic
def store(
    campaign: Campaign, user: User | None, name: str, language: Language | None = None
) -> None:
    """Set a recogniser that has been checked, and log the change if it is one."""
    if language is None:
        configuration.change(campaign, user, recogniser=name)
        return
    campaign.lock()
    language.refresh_from_db()
    if language.recogniser != name:
        move = f"{language.recogniser or 'the default'} → {name or 'the default'}"
        language.recogniser = name
        language.save(update_fields=["recogniser"])
        summary = f"Changed the recogniser for {language}: {move}"
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)


def switch_off(campaign: Campaign, user: User | None, checks: Collection[str]) -> None:
    """Run every deep check but these on new takes."""
    if unknown := set(checks) - DEEP_CHECKS.keys():
        message = f"“{min(unknown)[:40]}” is not a deep check. Use {', '.join(DEEP_CHECKS)}."
        raise Refusal("invalid", message)
    configuration.change(campaign, user, checks_off=[it for it in DEEP_CHECKS if it in checks])


def choose_voice_model(campaign: Campaign, user: User | None, name: str) -> None:
    """Check a speaker model and set it, for new takes. An empty name goes back to the default."""
    check_voice_model(campaign, name)
    configuration.change(campaign, user, voice_model=name)


def check_voice_model(campaign: Campaign, name: str) -> None:
    """Refuse a new choice that is neither on a hub nor a file here."""
    if name in ("", campaign.voice_model):
        return
    is_name = name.isprintable() and len(name.encode()) <= catalogue.LONGEST_NAME
    if not (is_name and (speaker_files.download_for(name) or speaker_files.on_disk(name))):
        raise Refusal(
            "invalid",
            "There is no such speaker model. Name an ONNX file in the models folder, or "
            "OWNER/REPOSITORY/FILE.onnx@SHA256 on the hub.",
        )
