"""Defines what the pay and team endpoints take and return. Sums are decimal strings."""

from typing import Any

from rest_framework import serializers

from collector.core.api import MAX_ID
from collector.payouts import bank_files, holds, payees, team_progress

TEAM_AMOUNT: dict[str, Any] = {"max_digits": 16, "decimal_places": 2}


def money(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=18, decimal_places=2, **options)


class PayeeSerializer(serializers.Serializer):
    name = serializers.CharField()
    speaker = serializers.UUIDField(source="uuid", required=False, help_text="For a speaker.")
    id = serializers.IntegerField(
        help_text="The team's id, the staff member's, or the number in a pseudonym."
    )
    kind = serializers.SerializerMethodField(help_text="speaker, volunteer or staff.")

    def get_kind(self, payee: payees.Payee) -> str:
        return payees.kind_of(payee)


class WhichPayeeSerializer(serializers.Serializer):
    speaker = serializers.UUIDField(required=False)
    team = serializers.IntegerField(required=False, help_text="If there is no speaker.")
    staff = serializers.IntegerField(required=False, help_text="If there is no speaker or team.")


class PayDetailsSerializer(serializers.Serializer):
    method = serializers.CharField(help_text="upi, mobile or bank.")
    holder = serializers.CharField(max_length=120, help_text="The name on the account.")
    number = serializers.CharField(
        max_length=120, write_only=True, help_text="The UPI ID, mobile number or account number."
    )
    provider = serializers.CharField(
        max_length=40, default="", allow_blank=True, help_text="The bank's code, or the service."
    )
    old_number = serializers.CharField(
        max_length=120,
        write_only=True,
        required=False,
        allow_blank=True,
        help_text="Of the working details that these replace. Without it, the change and the pay "
        "wait for a coordinator.",
    )
    masked = serializers.CharField(read_only=True)
    failed = serializers.BooleanField(read_only=True)
    proposed = serializers.BooleanField(read_only=True, help_text="They wait for a coordinator.")

    def to_internal_value(self, data: Any) -> Any:
        for field in ("number", "old_number"):
            if isinstance(data, dict) and isinstance(data.get(field), int | float):
                raise serializers.ValidationError({field: "Send text, which keeps leading zeros."})
        return super().to_internal_value(data)


class ProposedDetailsSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    method = serializers.CharField()
    holder = serializers.CharField()
    number = serializers.CharField(help_text="Whole, to check with the payee.")
    provider = serializers.CharField()
    given_at = serializers.DateTimeField()


class ChangeDecisionSerializer(serializers.Serializer):
    change = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, help_text="Its id, from waiting/changed."
    )
    accept = serializers.BooleanField(help_text="False keeps the old details.")


class OwnPaymentSerializer(serializers.Serializer):
    reference = serializers.CharField()
    amount = money()
    state = serializers.CharField(help_text="approved, sent, paid, failed or cancelled.")
    approved_at = serializers.DateTimeField(source="batch.approved_at")
    details = PayDetailsSerializer(help_text="As they were approved.")


class PaymentSerializer(OwnPaymentSerializer):
    id = serializers.IntegerField()
    payee = PayeeSerializer()
    note = serializers.CharField(help_text="Why it is in this state, where that needs saying.")


class OwedSerializer(serializers.Serializer):
    payee = PayeeSerializer()
    amount = money()
    details = PayDetailsSerializer(allow_null=True)


class WaitingCountSerializer(serializers.Serializer):
    reason = serializers.CharField(source="reason.name", help_text=", ".join(holds.REASONS))
    advice = serializers.CharField(source="reason.advice")
    payees = serializers.IntegerField()
    amount = money()


class PayOverviewSerializer(serializers.Serializer):
    currency = serializers.CharField()
    owed = money(help_text="Not yet in a batch.")
    in_flight = money(help_text="Approved or sent.")
    paid = money()
    overpaid = money(help_text="Sent or paid beyond what is earned.")
    missing_details = serializers.IntegerField()
    changed_details = serializers.IntegerField(help_text="Changes that wait for a decision.")
    waiting = WaitingCountSerializer(many=True)


class WaitingPayeeSerializer(OwedSerializer):
    link = serializers.CharField(help_text="The path of their own page.")
    evidence = serializers.ListField(child=serializers.CharField())
    shares_with = PayeeSerializer(many=True)
    more_sharers = serializers.IntegerField()
    change = ProposedDetailsSerializer(allow_null=True)
    displaced = PayDetailsSerializer(many=True, help_text="Left unused by a merge.")


class PayAllowanceSerializer(WhichPayeeSerializer):
    reason = serializers.CharField(
        help_text=", ".join(name for name, it in holds.REASONS.items() if it.override)
    )


class VolunteerFeesSerializer(serializers.Serializer):
    team = PayeeSerializer()
    qualified = serializers.IntegerField()
    earned = money()
    owed = money()
    has_details = serializers.BooleanField()


class StaffPaySerializer(serializers.Serializer):
    staff = PayeeSerializer()
    email = serializers.EmailField(source="staff.user.email")
    has_role = serializers.BooleanField(help_text="False once they are removed.")
    held = serializers.BooleanField(source="staff.is_held")
    verified_minutes = serializers.FloatField()
    decisions = serializers.IntegerField()
    unverified = money(help_text="What their submitted transcripts will earn.")
    unverifiable = serializers.IntegerField(
        help_text="Submitted transcripts whose recordings were then rejected or erased."
    )
    earned = money()
    owed = money()
    has_details = serializers.BooleanField()


class StaffHoldSerializer(serializers.Serializer):
    held = serializers.BooleanField(help_text="True keeps their pay out of batches.")


class LedgerEntrySerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    reference = serializers.CharField(source="payment.reference")
    batch = serializers.IntegerField(source="payment.batch.number")
    payee = PayeeSerializer(source="payment.payee")
    amount = money(source="payment.amount")
    state = serializers.CharField()
    note = serializers.CharField()
    by = serializers.CharField(source="user")


class BatchApprovalSerializer(serializers.Serializer):
    digest = serializers.CharField(help_text="Stands for exactly these sums and details.")


class NextBatchSerializer(BatchApprovalSerializer):
    total = money()
    left_over = serializers.IntegerField(help_text="Payees who are ready for later batches.")
    payments = OwedSerializer(many=True)


class BatchSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="batch.number")
    currency = serializers.CharField(source="batch.currency")
    approved_at = serializers.DateTimeField(source="batch.approved_at")
    total = money()
    in_flight = money()
    paid = money()
    failed = money()
    cancelled = money(help_text="No part of the total.")


class BankFormatSerializer(serializers.Serializer):
    format = serializers.CharField(default="xlsx", help_text=", ".join(bank_files.FORMATS))


class BankResultSerializer(serializers.Serializer):
    file = serializers.FileField(write_only=True, help_text="reference, amount and status.")
    paid = serializers.IntegerField(read_only=True)
    failed = serializers.IntegerField(read_only=True)
    already_known = serializers.IntegerField(read_only=True)
    in_flight = serializers.IntegerField(read_only=True)


class PaymentOutcomeSerializer(serializers.Serializer):
    outcome = serializers.CharField(help_text="paid, failed or cancelled.")
    correcting = serializers.BooleanField(
        default=False,
        help_text="To reverse an outcome, or cancel a payment that the bank never got.",
    )


class FellShortSerializer(serializers.Serializer):
    payee = PayeeSerializer(source="speaker")
    credited_ms = serializers.IntegerField()
    required_ms = serializers.IntegerField()
    pro_rata = money()
    settled = money(allow_null=True)


class SettlingSerializer(serializers.Serializer):
    each = money(required=False, help_text="A sum for each. Without it, pro rata.")
    least_s = serializers.IntegerField(default=0, min_value=0, help_text="Credited seconds.")


class SettledSerializer(serializers.Serializer):
    settled = serializers.IntegerField()
    left_over = serializers.IntegerField(help_text="Call again for these.")


class SettlementSerializer(serializers.Serializer):
    amount = money()


class StatementLineSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    amount = money()
    note = serializers.CharField()
    recording = serializers.UUIDField(allow_null=True)
    received_at = serializers.DateTimeField(allow_null=True)
    credited_ms = serializers.IntegerField(allow_null=True)
    shown_ms = serializers.IntegerField(help_text="In whole seconds, which add up to the total.")


class StatementSerializer(serializers.Serializer):
    currency = serializers.CharField()
    currency_sign = serializers.CharField(help_text="To put before a sum.")
    earned = money(help_text="earned + adjustment = paid + in_flight + owed")
    adjustment = money(help_text="Comes off future pay. Never a debt.")
    paid = money()
    in_flight = money()
    owed = money()
    has_details = serializers.BooleanField(help_text="Given, and not failed.")
    details = PayDetailsSerializer(allow_null=True)
    change = PayDetailsSerializer(allow_null=True, help_text="New details that wait for a person.")
    name_may_fail = serializers.BooleanField(help_text="A bank may refuse the holder's name.")
    waiting = serializers.ListField(child=serializers.CharField(), help_text="Why, in sentences.")
    summary = serializers.CharField(help_text="What is owed and paid, in sentences.")
    rates = serializers.CharField(help_text="What their terms pay, in sentences.")
    required_ms = serializers.IntegerField(
        help_text="The speech that qualifies a speaker. 0 for staff."
    )
    can_give_up = serializers.BooleanField(help_text="Some unsent pay rests on erased speech.")
    claim_reference = serializers.CharField(
        allow_null=True, help_text="After a withdrawal: what they quote to the organiser."
    )
    link = serializers.URLField(
        help_text="Their own page. It works for 14 days, or until the payee's own sign-in that "
        "fetched it ends."
    )
    statement = StatementLineSerializer(many=True, help_text="Adds up to earned.")
    payments = OwnPaymentSerializer(many=True)


class TeamCountsSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    code = serializers.CharField(help_text="The `invite` that speakers join with.")
    joined = serializers.IntegerField()
    qualified = serializers.IntegerField()
    team_size = serializers.IntegerField(source="terms.team_size")


class TeamMemberSerializer(serializers.Serializer):
    name = serializers.CharField()
    credited_s = serializers.FloatField()
    required_s = serializers.IntegerField()
    last_take_at = serializers.DateTimeField(allow_null=True)
    state = serializers.CharField(help_text=f"One of: {', '.join(team_progress.STATE_MESSAGES)}.")
    reason = serializers.CharField()
    reminder = serializers.CharField(help_text="Empty when a reminder would not help.")


class TeamEarningsSerializer(serializers.Serializer):
    earned = serializers.DecimalField(**TEAM_AMOUNT)
    adjustment = serializers.DecimalField(**TEAM_AMOUNT)
    in_flight = serializers.DecimalField(**TEAM_AMOUNT)
    paid = serializers.DecimalField(**TEAM_AMOUNT)
    owed = serializers.DecimalField(**TEAM_AMOUNT)
    has_details = serializers.BooleanField()


class TeamProgressSerializer(serializers.Serializer):
    team = TeamCountsSerializer()
    invite_link = serializers.URLField()
    speakers = TeamMemberSerializer(many=True)
    currency = serializers.CharField()
    earnings = TeamEarningsSerializer()
    pay_link = serializers.URLField(allow_null=True, help_text="For the volunteer only.")
