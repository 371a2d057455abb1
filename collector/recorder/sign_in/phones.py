"""Keeps a browser's cookie and tokens in agreement about who is on the phone.

A phone has at most one guest, who reaches everyone on it that has no account, and one signed-in
account. The guest's cookie and its tokens can each bring back the other, so losing one loses
nothing. An account's tokens last only as long as its session.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.contrib.auth import get_user, login, logout
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from accounts import tokens
from accounts.guests import GUEST_KEY, phone_guest
from accounts.models import Token, User
from collector.campaigns import access
from collector.campaigns.models import RecoveryCode, Speaker
from collector.campaigns.roles import speakers_of
from collector.core.authentication import find_token
from collector.core.limits import rates
from collector.core.middleware import View

ACCOUNT_TOKENS_KEY = "recorder_tokens"  # The ids of the account's tokens that this browser holds.
SIGN_OUT_COOKIE = "batao_sign_out"


@dataclass(frozen=True)
class Remembered:
    """A speaker, as the phone last knew them."""

    id: UUID
    token: str = ""
    in_account: bool = False


@dataclass(frozen=True)
class Present:
    """A speaker who is on the phone now."""

    speaker: Speaker
    token: str
    in_account: bool


@dataclass(frozen=True)
class Phone:
    account: User | None
    speakers: list[Present]
    withdrawn: list[UUID]


def described(speakers: QuerySet[Speaker]) -> QuerySet[Speaker]:
    """Return these speakers in the order of joining, with all that the API says about each."""
    return (
        speakers.select_related("campaign", "team", "merged_into")
        .annotate(
            consent_version=Max("consents__version__version"),
            has_code=Exists(RecoveryCode.objects.filter(speaker=OuterRef("pk"))),
        )
        .order_by("pk")
    )


def reconcile(request: HttpRequest, remembered: Sequence[Remembered]) -> Phone:
    """Return who is on this phone, from its cookie and the tokens that it remembers."""
    account = _account(request)
    secrets = {one.token for one in remembered if one.token}
    held = {secret: token for secret in sorted(secrets) if (token := find_token(secret))}
    own = {secret: token for secret, token in held.items() if token.user == account}
    of_guests = {secret: token for secret, token in held.items() if token.user.is_guest}
    # An account's token with no session beside it: the account has signed out.
    _let_only_send([held[secret] for secret in held.keys() - own.keys() - of_guests.keys()])

    present: list[Present] = []
    if guest := _one_guest(request, list(of_guests.values())):
        by_code = [one.id for one in remembered if one.token and not one.in_account]
        _leave_to_accounts(guest, account, by_code)
        if speakers := list(described(speakers_of(guest))):
            _remember_guest(request, guest, account)
            secret = next(iter(of_guests), None) or _issue(guest)
            present += [Present(speaker, secret, in_account=False) for speaker in speakers]
    if account and (speakers := list(described(speakers_of(account)))):
        secret = next(iter(own), None) or _issue(account)
        _tie_to_session(request, [secret, *own])
        present += [Present(speaker, secret, in_account=True) for speaker in speakers]

    gone = Speaker.objects.filter(uuid__in=[one.id for one in remembered]).exclude(
        withdrawn_at=None
    )
    return Phone(account, present, list(gone.values_list("uuid", flat=True)))


def sign_out(request: HttpRequest, secret: str) -> None:
    """Revoke one token, and end the cookie's session."""
    tokens.revoke(secret)
    before_sign_out(request)
    logout(request)


def sign_everyone_out(request: HttpRequest, secret: str = "") -> None:
    """Sign out, and revoke all the tokens of the guests that the cookie and this token are of."""
    token = find_token(secret)
    for user in (phone_guest(request), token and token.user):
        if user and user.is_guest and not user.on_several_phones:
            user.tokens.all().delete()
    sign_out(request, secret)


def finish_offline_sign_out(get_response: View) -> View:
    """Sign out a phone that asked for it with no signal, at its first request to any page."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.COOKIES.get(SIGN_OUT_COOKIE) != "asked":
            return get_response(request)
        sign_everyone_out(request)
        response = get_response(request)
        # Kept, so that the recorder does not go on to sign out whoever signs in next.
        response.set_cookie(SIGN_OUT_COOKIE, "done", settings.SESSION_COOKIE_AGE, samesite="Lax")
        return response

    return middleware


def before_sign_out(request: HttpRequest) -> User | None:
    """Take the signed-in account's speakers off this phone, all but sending their waiting takes.

    Return the phone's guest, if anyone else is left on it.
    """
    if (account := _account(request)) is None:
        return None
    _let_only_send(list(account.tokens.filter(pk__in=request.session.get(ACCOUNT_TOKENS_KEY, []))))
    if (guest := phone_guest(request)) is None:
        return None
    guest.access.filter(speaker__user=account).update(sends_only=True)
    return guest if speakers_of(guest).exists() else None


def _account(request: HttpRequest) -> User | None:
    user = get_user(request)
    return user if isinstance(user, User) and not user.is_guest else None


def _issue(user: User) -> str:
    rates.TOKENS.spend(str(user.pk))
    return tokens.issue(user)


def _one_guest(request: HttpRequest, held: list[Token]) -> User | None:
    """Return the phone's guest. If it has several, or shares one, a new one takes over."""
    guests = {token.user for token in held}
    if in_cookie := phone_guest(request):
        guests.add(in_cookie)
    if len(guests) < 2 and not any(guest.on_several_phones for guest in guests):
        return next(iter(guests), None)
    with transaction.atomic():
        united = User.objects.create_guest()
        for to_send in (True, False):
            for guest in guests:
                access.grant(united, speakers_of(guest, to_send=to_send), sends_only=to_send)
        unshared = [guest for guest in guests if not guest.on_several_phones]
        here = Q(pk__in=[token.pk for token in held]) | Q(user__in=unshared)
        Token.objects.filter(here).update(user=united)
    return united


def _leave_to_accounts(guest: User, account: User | None, by_code: list[UUID]) -> None:
    """Stop a guest acting as speakers who are in an account, unless a code opened them here."""
    rows = guest.access.filter(speaker__user__is_guest=False, sends_only=False)
    for row in rows.select_related("speaker"):
        if row.speaker.user == account or row.speaker.uuid not in by_code:
            rows.filter(pk=row.pk).update(sends_only=True)


def _remember_guest(request: HttpRequest, guest: User, account: User | None) -> None:
    if phone_guest(request) == guest:
        return
    if account:
        request.session[GUEST_KEY] = guest.pk
    else:
        login(request, guest)


def _tie_to_session(request: HttpRequest, secrets: list[str]) -> None:
    known = set(request.session.get(ACCOUNT_TOKENS_KEY, []))
    held = Token.objects.filter(digest__in=[tokens.digest(secret) for secret in secrets])
    if new := set(held.values_list("pk", flat=True)) - known:
        request.session[ACCOUNT_TOKENS_KEY] = sorted(known | new)


def _let_only_send(held: list[Token]) -> None:
    """Turn an account's recorder tokens into ones that can only send takes that are waiting."""
    for token in held:
        if token.purpose == Token.Purpose.SPEAKER:
            with transaction.atomic():
                sender = User.objects.create_guest()
                access.grant(sender, speakers_of(token.user), sends_only=True)
                Token.objects.filter(pk=token.pk).update(user=sender)
