"""Turns a consent and a profile into a speaker. A refusal stores nothing."""

import json
from dataclasses import asdict, dataclass, field

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts.models import User
from collector.campaigns import access, capacity, consent, languages, questions, quotas, teams
from collector.campaigns.models import Campaign, Speaker, Team
from collector.campaigns.roles import speakers_of
from collector.core.limits import rates
from collector.core.refusals import NotAllowed, Refusal


@dataclass(frozen=True)
class Profile:
    name: str
    birth_year: int
    birth_month: int
    gender: str
    answers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Application:
    """A request to join: the profile, the consent, and the client's address and retry key."""

    profile: Profile
    consent_version: int
    address: str
    eligible: bool = True
    invite: str = ""
    key: str = ""
    language: str = ""


def join(campaign: Campaign, user: User | None, application: Application) -> tuple[Speaker, bool]:
    """Create a speaker, and return them with whether they are new.

    The same `key` and profile join only once.
    """
    profile, key = application.profile, application.key
    join_key = _join_key(campaign, profile, key) if key else None
    if join_key and (earlier := Speaker.objects.filter(join_key=join_key).first()):
        return earlier, False
    team = _admit(campaign, application)
    language = languages.chosen(campaign, application.language).code
    answers = questions.validate_answers(campaign, profile.answers, language)
    details = asdict(profile) | {"answers": answers, "language": language}
    try:
        with transaction.atomic():
            _require_room(campaign, Speaker(**details), team)
            languages.find(campaign, language)  # It may have gone during the wait for the lock.
            rates.JOINS_A_MINUTE.spend(application.address)
            rates.JOINS_A_DAY.spend(application.address)
            speaker = campaign.speakers.create(
                user=user or User.objects.create_guest(),
                join_key=join_key,
                team=team,
                terms=campaign.current_terms(),
                **details,
            )
            consent.agree(speaker, application.consent_version)
    except IntegrityError:
        if join_key is None:
            raise
        return Speaker.objects.get(join_key=join_key), False
    return speaker, True


def user_for(speaker: Speaker, user: User | None) -> User:
    """Return the user to give a token to after joining, when a key may have made it a retry.

    The key stands in for a lost answer, so it opens its own speaker and no other.
    """
    if user and speakers_of(user).filter(pk=speaker.pk).exists():
        return user
    holder = speaker.user
    if not user and holder and holder.is_guest and speakers_of(holder).count() == 1:
        return holder
    guest = user if user and user.is_guest else User.objects.create_guest()
    access.grant(guest, [speaker])
    return guest


def _admit(campaign: Campaign, application: Application) -> Team | None:
    """Refuse someone who may not join, or return the team that their invite names."""
    if not campaign.is_open:
        raise NotAllowed("not_open", _("This campaign is not taking new speakers now."))
    if not application.eligible:
        raise NotAllowed("not_eligible", _("Thank you, but this campaign needs other speakers."))
    _check_age(campaign, application.profile)
    if application.invite:
        return teams.team_for(campaign, application.invite, application.address)
    if campaign.invite_only:
        raise NotAllowed("invite_needed", _("You need a team code to take part."))
    return None


def _require_room(campaign: Campaign, newcomer: Speaker, team: Team | None) -> None:
    campaign.lock()  # So that two people cannot both take the last place.
    budget = capacity.Budget(campaign)
    if budget.is_exhausted(team):
        if not budget.is_exhausted() and not campaign.invite_only:
            raise NotAllowed("team_full", str(teams.NO_ROOM))
        raise NotAllowed("full", _("This campaign is not taking new speakers now."))
    quotas.require_room(campaign, newcomer)


def _join_key(campaign: Campaign, profile: Profile, key: str) -> str:
    # The profile is part of it, so two clients that pick the same key stay two speakers.
    message = json.dumps([campaign.pk, key, asdict(profile)], sort_keys=True)
    return salted_hmac("join", message, algorithm="sha256").hexdigest()


def _check_age(campaign: Campaign, profile: Profile) -> None:
    today = timezone.localdate()
    months = (today.year - profile.birth_year) * 12 + today.month - profile.birth_month
    if not 0 <= months <= 120 * 12:
        raise Refusal("invalid", _("Please check your year and month of birth."))
    # We do not ask the day, so a birthday counts once its month is over.
    if months <= campaign.minimum_age * 12:
        message = _("Sorry, you must be %d or older to take part. Nothing about you was saved.")
        raise NotAllowed("under_age", message % campaign.minimum_age)
