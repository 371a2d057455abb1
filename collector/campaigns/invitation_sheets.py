"""Invites everyone in a sheet, such as the responses to a Google Form."""

import re
from dataclasses import dataclass, field
from typing import IO

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log, invitations
from collector.campaigns.choices import read_rows
from collector.campaigns.models import Campaign, Invitation
from collector.core.refusals import Refusal
from collector.core.spreadsheets import plain_text
from qc.files.sheets import Column, Row

MAX_ROWS = 5_000
PLACES = ("college", "school", "university", "institute", "institution", "department", "city")
NOT_A_PERSON = tuple(
    form.format(place)
    for place in PLACES
    for form in ("{} name", "name of {}", "name of the {}", "name of your {}")
)
NUMBERS = tuple(
    f"{line} {word}"
    for line in ("phone", "mobile", "whatsapp", "whats app", "contact", "telephone")
    for word in ("number", "no")
)
COLUMNS = [
    # These two come first, so that "Name of your college" is not taken for the name.
    Column("place name", keywords=NOT_A_PERSON, required=False, repeats=True),
    Column("surname", ("last name",), ("surname", "last name", "family name"), required=False),
    Column("name", ("full name", "your name", "your full name", "first name"), ("name",)),
    Column("email", ("email address", "email id", "mail"), ("email", "e mail"), required=False),
    Column("phone", (*NUMBERS, "mobile", "whatsapp", "telephone"), NUMBERS, required=False),
    Column("role", (), ("role", "join as"), required=False),
    Column("languages", ("language",), required=False),
]


@dataclass
class Outcome:
    """The counts, the recognised columns and the refused lines of one sheet."""

    added: int = 0
    already_invited: int = 0
    columns: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def invite_from_sheet(
    campaign: Campaign, by: User, name: str, sheet: IO[bytes], default_role: str
) -> Outcome:
    """Invite each row's person who was not invited before. A bad row stops no other."""
    rows = read_rows(name, sheet, COLUMNS, MAX_ROWS)
    found = [it.key for it in COLUMNS if it.key in rows[0].positions and not it.repeats]
    outcome, fresh = Outcome(columns=found), []
    with transaction.atomic():
        campaign.lock()
        invited = invitations.InvitationIndex(list(campaign.invitations.all()))
        for row in rows:
            try:
                person = _invitee(row, default_role)
                if invited.find(person):
                    outcome.already_invited += 1
                else:
                    fresh.append(invitations.build_invitation(campaign, by, person))
                    invited.add(fresh[-1])
            except Refusal as refusal:
                outcome.problems.append(f"Line {row.line}: {refusal}")
        outcome.added = len(Invitation.objects.bulk_create(fresh))
        if fresh:
            audit_log.record(campaign, by, audit_log.Kind.PEOPLE, _summary(fresh))
    return outcome


def _invitee(row: Row, default_role: str) -> invitations.Invitee:
    if row.problem:
        raise Refusal("invalid", f"{row.problem[0].upper()}{row.problem[1:]}.")
    name, surname, email, phone = (
        plain_text(row[key]) for key in ("name", "surname", "email", "phone")
    )
    if name and not name.endswith(f" {surname}"):
        name = f"{name} {surname}"
    languages = re.findall(r"[^,;|]+", row["languages"])
    return invitations.validate_invitee(name, row["role"] or default_role, email, phone, languages)


def _summary(fresh: list[Invitation]) -> str:
    kinds = [invitation.kind for invitation in fresh]
    counts = ", ".join(f"{kind}: {kinds.count(kind)}" for kind in sorted(set(kinds)))
    return f"Made invitations from a sheet ({counts})."
