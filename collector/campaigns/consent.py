"""Words a consent for a speaker, records their agreement, and finds a take's version of it."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from collector.campaigns.default_texts import translated
from collector.campaigns.models import (
    Campaign,
    Consent,
    ConsentText,
    ConsentVersion,
    Language,
    Speaker,
)
from collector.core import sql
from collector.core.columns import Columns
from collector.core.refusals import Conflict, NotAllowed

VERSION = Columns(ConsentVersion, "asked", "version", "unchanged_in")
VERSIONS = f"""
    SELECT {VERSION},
        EXISTS (SELECT 1 FROM campaigns_consent WHERE speaker_id = %s AND version_id = asked.id)
    FROM campaigns_consentversion asked WHERE campaign_id = %s ORDER BY version DESC
"""


def agree(speaker: Speaker, version: int) -> None:
    """Record that a speaker agreed to this version, which must be current in their language.

    The record keeps its words as they were shown, since a translation can be corrected later.
    """
    current = current_versions(speaker.campaign, speaker.language)
    shown = next((each for each in current if each.version == version), None)
    if shown is None:
        raise Conflict("consent_changed", _("The consent text has changed. Please read it again."))
    text, _audio = text_and_audio(shown, speaker.language)
    if not text:
        raise NotAllowed("not_open", _("This campaign is not taking new speakers now."))
    wording = "\n\n".join([translated(text), *notices(shown)])
    given = {"wording": wording, "language": speaker.language}
    speaker.consents.get_or_create(version=shown, defaults=given)


def unwritten(campaign: Campaign) -> list[Language]:
    """Return the languages with no consent text, neither their own nor the campaign's."""
    version = campaign.current_consent()
    own = version.texts.exclude(text="").values("language")
    return [] if version.text else list(campaign.languages.exclude(code__in=own))


def current_versions(campaign: Campaign, language: str) -> list[ConsentVersion]:
    """Return the latest version, then those before it that say the same in this language."""
    return _current_among(campaign.consent_versions.order_by("-version"), language)


def up_to_date(campaign: Campaign, speakers: QuerySet[Speaker]) -> set[int]:
    """Return the ids of those speakers who have agreed to the current text in their language."""
    versions = list(campaign.consent_versions.order_by("-version"))
    given = Consent.objects.filter(speaker__in=speakers)
    return {
        speaker
        for speaker, language, number in given.values_list(
            "speaker", "speaker__language", "version__version"
        )
        if number >= _current_among(versions, language)[-1].version
    }


def _current_among(newest_first: Iterable[ConsentVersion], language: str) -> list[ConsentVersion]:
    versions = []
    for version in newest_first:
        versions.append(version)
        if language not in version.unchanged_in:
            break
    return versions


def text_and_audio(version: ConsentVersion, language: str) -> tuple[str, str]:
    """Return the text that a language's speakers get, as written, and its audio's stored name."""
    own = version.texts.filter(language=language).first() or ConsentText()
    if own.text:
        return own.text, own.spoken
    return version.text, own.spoken or version.spoken


def agreed_version(speaker: Speaker, wanted: int | None = None) -> ConsentVersion:
    """Return the `wanted` version, or else the latest, of those that the speaker agreed to."""
    return _agreed_among(_versions(speaker), wanted)


def agreed_words(given: Consent) -> str:
    """Return the words that a speaker agreed to: for an older consent, its version's text."""
    return given.wording or given.version.text


def notices(version: ConsentVersion) -> list[str]:
    """Return the sentences that Batao adds under a version's text, in the active language."""
    published = _("Recordings may be published, without your name, under the licence %(licence)s.")
    voices = _("A computer compares voices, so that nobody takes part twice.")
    gender = _("A computer estimates gender from the voice, for statistics only.")
    sent = _(
        "Recordings may be sent, without your name, to an outside computer service that writes "
        "down the words."
    )
    kept = _("Your personal details are kept for up to %(months)s months.")
    sentences = [
        version.release_licence and published % {"licence": translated(version.release_licence)},
        voices if version.allows_voice_comparison else "",
        gender if version.allows_gender_check else "",
        sent if version.allows_transcription_server else "",
        hashes_notice(version),
        kept % {"months": version.retention_months},
    ]
    return [sentence for sentence in sentences if sentence]


def hashes_notice(version: ConsentVersion) -> str:
    """Return what this version tells a speaker of the hashes that outlast an erasure, if any do."""
    if not version.allows_erased_hashes:
        return ""
    return _(
        "If you erase a recording that has earned pay, we keep scrambled codes made from it until "
        "the campaign closes, so that it is not paid for twice. Nobody can hear your voice or your "
        "words from them."
    )


def require_current(speaker: Speaker) -> None:
    """Refuse a speaker who has not agreed to the current text in their language."""
    versions = _versions(speaker)
    if _agreed_among(versions) not in _current_among(versions, speaker.language):
        raise Conflict("consent_needed", _("The consent text has changed. Please read it again."))


def _versions(speaker: Speaker) -> dict[ConsentVersion, bool]:
    """Return the campaign's versions, newest first, and whether the speaker agreed to each."""
    rows = sql.rows(VERSIONS, speaker.pk, speaker.campaign_id)
    return {VERSION.first(row): bool(row[-1]) for row in rows}


def _agreed_among(
    versions: dict[ConsentVersion, bool], wanted: int | None = None
) -> ConsentVersion:
    for version, is_agreed in versions.items():
        if is_agreed and wanted in (None, version.version):
            return version
    raise NotAllowed("no_consent", _("This speaker has not agreed to that consent text."))
