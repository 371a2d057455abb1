"""What several pay endpoints take or answer. Sums are decimal strings."""

from typing import Any

from rest_framework import serializers


def money(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=18, decimal_places=2, **options)


class PayeeSerializer(serializers.Serializer):
    name = serializers.CharField()
    speaker = serializers.UUIDField(source="uuid", required=False, help_text="For a speaker.")
    id = serializers.IntegerField(help_text="The team's id, or the number in a pseudonym.")


class WhichPayeeSerializer(serializers.Serializer):
    speaker = serializers.UUIDField(required=False)
    team = serializers.IntegerField(required=False, help_text="If there is no speaker.")


class PayDetailsSerializer(serializers.Serializer):
    method = serializers.CharField(help_text="upi, mobile or bank.")
    holder = serializers.CharField(max_length=120, help_text="The name on the account.")
    number = serializers.CharField(
        max_length=120, write_only=True, help_text="The UPI ID, mobile number or account number."
    )
    provider = serializers.CharField(
        max_length=40, default="", allow_blank=True, help_text="The bank's code, or the service."
    )
    masked = serializers.CharField(read_only=True)
    failed = serializers.BooleanField(read_only=True)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("number"), int | float):
            raise serializers.ValidationError({"number": "Send text, which keeps leading zeros."})
        return super().to_internal_value(data)


class OwnPaymentSerializer(serializers.Serializer):
    reference = serializers.CharField()
    amount = money()
    state = serializers.CharField(help_text="approved, sent, paid or failed.")
    details = PayDetailsSerializer(help_text="As they were approved.")


class PaymentSerializer(OwnPaymentSerializer):
    id = serializers.IntegerField()
    payee = PayeeSerializer()


class OwedSerializer(serializers.Serializer):
    payee = PayeeSerializer()
    amount = money()
    details = PayDetailsSerializer(allow_null=True)
