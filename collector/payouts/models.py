"""Defines payment details, batches, payments, the ledger, and the work that staff are paid for.

Sums are whole hundredths of the currency, since SQLite adds decimals as floats.
"""

from decimal import Decimal
from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from collector.campaigns.models import Campaign, Speaker, Team
from collector.payouts.money import as_decimal
from collector.recordings.models import Recording


def reference_of(payment_id: int) -> str:
    """Return a payment's reference: letters and digits, which banks and spreadsheets keep as is."""
    return f"PAY{payment_id:07d}"


class StaffMember(models.Model):
    """Someone who has transcribed or reviewed in a campaign. The row outlives their role."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="staff")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="staff_in")
    is_held = models.BooleanField(default=False)  # A coordinator keeps their pay out of batches.
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="on_staff_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return str(self.user)


class PayeeRow(models.Model):
    """A row about one speaker, one team's volunteer or one member of staff."""

    PAYEES = ("speaker", "team", "staff__user")  # For `select_related`.

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    staff = models.ForeignKey(StaffMember, models.PROTECT, null=True, related_name="+")

    class Meta:
        abstract = True

    @property
    def payee(self) -> Speaker | Team | StaffMember:
        payee = self.speaker or self.team or self.staff
        assert payee is not None
        return payee


class Details(PayeeRow):
    """Where to send money. A change is a new row, so that a batch keeps what was approved."""

    class Method(models.TextChoices):
        UPI = "upi", _("UPI")
        MOBILE = "mobile", _("Mobile money")
        BANK = "bank", _("Bank account")

    MOST_TRIES = 5
    LEAST_HIDDEN = 6

    method = models.CharField(max_length=6, choices=Method)
    holder = models.CharField(max_length=120)
    number = models.CharField(max_length=120)
    provider = models.CharField(max_length=40, blank=True)  # A bank's code, or a service's name.
    keyed_hash = models.CharField(max_length=32)  # Equal for two spellings of one account.
    current = models.BooleanField(default=True)
    failed = models.BooleanField(default=False)
    sharing_allowed = models.BooleanField(default=False)
    # Given without the old number. Nothing is paid to them unless a coordinator accepts them.
    proposed = models.BooleanField(default=False, db_default=False)
    # Wrong guesses at the number. From MOST_TRIES on, knowing it proves nothing.
    tries = models.PositiveSmallIntegerField(default=0, db_default=0)
    # Left unused by a merge that no coordinator made or has allowed.
    displaced = models.BooleanField(default=False, db_default=False)
    given_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["campaign", "keyed_hash"])]
        constraints = [
            models.UniqueConstraint(
                fields=[payee], condition=models.Q(current=True), name=f"one_account_a_{payee}"
            )
            for payee in ("speaker", "team", "staff")
        ]

    @property
    def masked(self) -> str:
        """The number's end, with too much hidden to guess. Only dots, once it is erased."""
        name, at, handle = self.number.partition("@")
        shown = min(4, max(len(name) - self.LEAST_HIDDEN, 0))
        return f"••••{name[len(name) - shown :]}{at}{handle}"


class Batch(models.Model):
    """Payments that a coordinator approved together."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="batches")
    number = models.PositiveIntegerField()
    currency = models.CharField(max_length=3)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    approved_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="approved_once")]


class Payment(PayeeRow):
    """A sum approved for one payee, to the details that they had then."""

    class State(models.TextChoices):
        APPROVED = "approved", _("Approved")
        SENT = "sent", _("Sent to the bank")
        PAID = "paid", _("Paid")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")  # Before it was sent, and for good.

    IN_FLIGHT = (State.APPROVED, State.SENT)
    GONE_OUT = (State.SENT, State.PAID)
    VOID = (State.FAILED, State.CANCELLED)

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="payments")
    details = models.ForeignKey(Details, models.PROTECT, related_name="payments")
    hundredths = models.PositiveBigIntegerField()
    # That of its latest entry. Only payouts.ledger writes it.
    state = models.CharField(max_length=9, choices=State, default=State.APPROVED)

    @property
    def amount(self) -> Decimal:
        return as_decimal(self.hundredths)

    @property
    def reference(self) -> str:
        return reference_of(self.pk)


class Entry(models.Model):
    """A line of the ledger: a payment reached a state. A correction is a further line."""

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="entries")
    state = models.CharField(max_length=9, choices=Payment.State)
    note = models.CharField(max_length=200, blank=True, db_default="")  # Why, for coordinators.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("The ledger is append-only.")
        super().save(**options)

    def delete(self, *_: Any, **options: Any) -> NoReturn:
        raise TypeError("The ledger is append-only.")


class Claim(models.Model):
    """The speakers that a volunteer's payment was for. They count for that team from then on."""

    payment = models.OneToOneField(Payment, models.PROTECT, related_name="+")
    speakers = models.JSONField()  # Their ids.


class Cover(models.Model):
    """A speaker whose takes counted toward a payment made to the one they were merged into."""

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="+")
    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    survivor = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    allowed = models.BooleanField(default=False)  # To be paid in their own right all the same.


class Settlement(models.Model):
    """The least that a speaker gets, whether or not their team is full. The latest one stands."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    hundredths = models.PositiveBigIntegerField()
    credited_ms = models.PositiveIntegerField(default=0, db_default=0)  # What it was agreed for.


class ErasedCopy(models.Model):
    """A speaker who erased a take that was held as a duplicate, before anyone had decided it."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    speaker = models.OneToOneField(Speaker, models.PROTECT, related_name="+")


class LostMatch(models.Model):
    """A speaker who sounded like someone who then erased takes, before anyone had listened."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    speaker = models.OneToOneField(Speaker, models.PROTECT, related_name="+")


class Revocation(PayeeRow):
    """A moment before which all of a payee's links are void."""

    at = models.DateTimeField(auto_now_add=True)


class Work(models.Model):
    """A piece of a staff member's work. It outlives its recording. See `payouts.work`."""

    class Kind(models.TextChoices):
        TRANSCRIPT = "transcript", "Transcripts"
        CHECK = "check", "Transcripts checked"
        DECISION = "decision", "Takes decided"
        HEARING = "hearing", "Speakers heard"

    class State(models.TextChoices):
        EARNED = "earned"
        SUBMITTED = "submitted"  # Only a transcript.
        RETURNED = "returned"  # A transcript that was sent back, or a decision that was undone.
        REDONE = "redone"  # A transcript that was sent back, and that someone else submitted.

    staff = models.ForeignKey(StaffMember, models.PROTECT, related_name="works", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=9, choices=State, default=State.EARNED)
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")
    # The audio that a transcript covered. When one of some parts is widened, that is new work.
    covers_ms = models.PositiveIntegerField(default=0)
    audio_ms = models.PositiveIntegerField(default=0)  # Of that, what it is paid for.
    rate = models.PositiveBigIntegerField()  # For a minute of transcript, or else for the piece.

    class Meta:
        indexes = [models.Index(fields=["staff", "state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["staff", "kind", "recording", "covers_ms"], name="earns_once"
            )
        ]


class Tally(models.Model):
    """The sum of one person's works of one kind, state and rate, so that no page adds them up."""

    staff = models.ForeignKey(StaffMember, models.PROTECT, related_name="tallies")
    kind = models.CharField(max_length=10, choices=Work.Kind)
    state = models.CharField(max_length=9, choices=Work.State)
    rate = models.PositiveBigIntegerField()
    count = models.PositiveIntegerField(default=0)
    ms = models.PositiveBigIntegerField(default=0)
    hundredths = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["staff", "kind", "state", "rate"], name="one_tally")
        ]
