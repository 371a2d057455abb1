"""A person to invite: tidy details, and whether two entries are the same person."""

import re
import unicodedata
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from accounts.codes import normalise
from collector.campaigns.models import Invitation, Role
from collector.refusals import Refusal
from stimuli.text import one_line

PHONE = re.compile(r"\(?\+?[\d ()./\-–]+")
DECIMAL = re.compile(r"\d+\.\d{1,2}")
# Enough to tell numbers apart, with or without a country code or a leading zero.
COMPARED_DIGITS = 9


@dataclass(frozen=True)
class Invitee:
    name: str
    kind: str
    email: str
    phone: str


def checked(name: str, role: str, email: str = "", phone: str = "") -> Invitee:
    name, kind = one_line(name), one_line(role).casefold().removesuffix("s")
    if not any(character.isalnum() for character in name):
        raise Refusal("invalid", "The name is missing.")
    if len(name) > 120:
        raise Refusal("invalid", "The name is longer than 120 characters.")
    if kind not in Role.Kind.values:
        role = one_line(role)[:40]
        raise Refusal("invalid", f"The role “{role}” is not volunteer, reviewer or coordinator.")
    return Invitee(name, kind, _email(email), _phone(phone))


def _visible(text: str) -> str:
    """Contact details copied from a chat app come wrapped in direction marks."""
    return one_line("".join(c for c in text if unicodedata.category(c) != "Cf"))


def _email(text: str) -> str:
    if email := _visible(text).lower():
        try:
            validate_email(email if len(email) <= 254 else "")
        except ValidationError:
            raise Refusal("invalid", f"“{email[:60]}” is not an e-mail address.") from None
    return email


def _phone(text: str) -> str:
    phone = _visible(text).removeprefix("'")  # A spreadsheet's mark for text.
    fits = PHONE.fullmatch(phone) and len(phone) <= 40 and 6 <= len(normalise(phone)) <= 15
    if phone and (not fits or DECIMAL.fullmatch(phone) or phone.startswith("-")):
        advice = "If a spreadsheet changed it, format that column as text and type it again."
        raise Refusal("invalid", f"“{phone[:60]}” is not a phone number. {advice}")
    return phone


def _contacts(person: Invitee | Invitation) -> list[str]:
    return [found for found in (person.email, normalise(person.phone)[-COMPARED_DIGITS:]) if found]


class Invited:
    """Earlier invitations, ready for looking up one person after another."""

    def __init__(self, invitations: list[Invitation]) -> None:
        self.by_contact: dict[tuple[str, str], Invitation] = {}
        self.by_name: dict[tuple[str, str], list[Invitation]] = {}
        for invitation in invitations:
            self.add(invitation)

    def add(self, invitation: Invitation) -> None:
        for contact in _contacts(invitation):
            self.by_contact[invitation.kind, contact] = invitation
        named = invitation.kind, invitation.name.casefold()
        self.by_name.setdefault(named, []).append(invitation)

    def find(self, person: Invitee) -> Invitation | None:
        """Namesakes are two people only if their contact details say so."""
        contacts = _contacts(person)
        for namesake in self.by_name.get((person.kind, person.name.casefold()), []):
            theirs = _contacts(namesake)
            if not contacts or not theirs or set(contacts) & set(theirs):
                return namesake
        for contact in contacts:
            if other := self.by_contact.get((person.kind, contact)):
                shared = "e-mail address" if contact == person.email else "phone number"
                message = f"{other.name} was invited with the same {shared}."
                raise Refusal("shared_contact", f"{message} For a second person, leave it out.")
        return None
