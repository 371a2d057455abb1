"""Defines the requests and responses of the speaker's API."""

import json
import re
from typing import Any

from rest_framework import serializers

from collector.campaigns.api import StimulusSerializer
from collector.campaigns.models import Campaign, PoolEntry, Speaker
from collector.core.api import MAX_ID
from collector.recordings import assignment
from collector.recordings.models import Recording

MAX_DEVICE_CHARS = 2000
# What PostgreSQL refuses in JSON.
UNSTORABLE = re.compile(r"\\u0000|\\ud[89a-f]|NaN|Infinity")


class ChoiceSerializer(serializers.Serializer):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    parent = serializers.CharField(  # type: ignore[assignment]
        required=False, help_text="Offer it only after this answer to `depends_on`."
    )


class QuestionSerializer(serializers.Serializer):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    required = serializers.BooleanField()  # type: ignore[assignment]
    depends_on = serializers.CharField(required=False, help_text="An earlier question's key.")
    choices = ChoiceSerializer(many=True, help_text="Empty where the answer is a short text.")


class ConsentSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    since = serializers.IntegerField(
        help_text="A speaker of this language who agreed to this version, or a later one, need "
        "not agree again."
    )
    text = serializers.CharField()
    notices = serializers.ListField(
        child=serializers.CharField(),
        help_text="Show them under the text. A consent is recorded with both, in the language "
        "of the request that gives it.",
    )
    audio = serializers.CharField(allow_null=True, help_text="The path of the text, read aloud.")
    contact = serializers.CharField()
    ethics_reference = serializers.CharField()
    retention_months = serializers.IntegerField()
    release_licence = serializers.CharField()
    allows_voice_comparison = serializers.BooleanField()
    allows_gender_check = serializers.BooleanField()
    allows_transcription_server = serializers.BooleanField()
    allows_erased_hashes = serializers.BooleanField()
    hashes_notice = serializers.CharField(
        help_text="Unless it is empty, show it with the text, and before anything is erased."
    )


class LanguageSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField(help_text="In English.")
    own_name = serializers.CharField(help_text="What its speakers call it.")
    interface = serializers.CharField(
        allow_null=True, help_text="The Accept-Language that gets Batao's own texts in it."
    )
    is_full = serializers.BooleanField(help_text="Whether all its newcomers are turned away.")


class WantedLanguageSerializer(serializers.Serializer):
    language = serializers.CharField(
        max_length=60,
        allow_blank=True,
        default="",
        help_text="Whose consent, instructions and questions to give. By default the first's.",
    )


class CampaignSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    language = serializers.CharField(help_text="The one that this answer is for.")
    language_name = serializers.CharField()
    languages = LanguageSerializer(many=True)
    has_room = serializers.BooleanField(
        help_text="Whether it is open, and the budget and a language have room."
    )
    has_sentences = serializers.BooleanField(help_text="Whether some stimuli are to be read.")
    invite_only = serializers.BooleanField()
    eligibility_question = serializers.CharField()
    minutes = serializers.IntegerField(help_text="How long qualifying takes, pauses included.")
    pay = serializers.CharField(help_text="What it pays, in a sentence.")
    state = serializers.ChoiceField(Campaign.State.choices)
    instructions = serializers.ListField(child=serializers.CharField())
    instructions_audio = serializers.CharField(allow_null=True)
    questions = QuestionSerializer(many=True)
    consent = ConsentSerializer()
    minimum_age = serializers.IntegerField()
    required_s = serializers.IntegerField()
    max_duration_s = serializers.FloatField()
    max_bytes = serializers.IntegerField()


class JoinSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    birth_year = serializers.IntegerField(min_value=1900, max_value=9999)
    birth_month = serializers.IntegerField(min_value=1, max_value=12)
    gender = serializers.ChoiceField(Speaker.Gender.choices)
    answers = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True), default=dict
    )
    consent_version = serializers.IntegerField()
    language = serializers.CharField(
        max_length=60,
        allow_blank=True,
        required=False,
        help_text="The code of the language that they speak. Needed where there are several.",
    )
    eligible = serializers.BooleanField(
        default=True, help_text="The eligibility question's answer."
    )
    invite = serializers.CharField(max_length=40, allow_blank=True, allow_null=True, required=False)
    key = serializers.CharField(
        min_length=16,
        max_length=100,
        required=False,
        help_text="A random secret of the client's. With it, a retry gives the same speaker.",
    )


class JoinedSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    token = serializers.CharField()
    team = serializers.CharField(allow_null=True)


class SpeakerSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    name = serializers.CharField()
    language = serializers.CharField()
    team = serializers.CharField(source="team.name", allow_null=True)
    merged_into = serializers.UUIDField(source="merged_into.uuid", allow_null=True)
    consent_version = serializers.IntegerField(help_text="The latest that they agreed to.")
    has_code = serializers.BooleanField(help_text="Whether a recovery code opens them.")


class AgreementSerializer(serializers.Serializer):
    version = serializers.IntegerField()


class InviteSerializer(serializers.Serializer):
    invite = serializers.CharField(max_length=40)


class TeamNameSerializer(serializers.Serializer):
    team = serializers.CharField()


class WantedSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=assignment.MOST_AT_ONCE, default=5)
    skipped = serializers.BooleanField(default=False, help_text="List the skipped ones instead.")


class OfferSerializer(StimulusSerializer):
    """A stimulus as a speaker is offered it."""

    audio = serializers.CharField(allow_null=True, help_text="The path of a question, read aloud.")

    def to_representation(self, entry: PoolEntry) -> dict[str, Any]:
        return super().to_representation(entry.stimulus) | {"audio": entry.audio_url}


class SkipSerializer(serializers.Serializer):
    stimulus = serializers.IntegerField(min_value=1, max_value=MAX_ID)


class DeviceField(serializers.JSONField):
    """Notes about the microphone. They are never worth refusing a take for."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        try:
            notes = super().to_internal_value(data) if len(data) <= MAX_DEVICE_CHARS else None
        except (serializers.ValidationError, RecursionError):
            notes = None
        storable = isinstance(notes, dict) and not UNSTORABLE.search(json.dumps(notes))
        return notes if isinstance(notes, dict) and storable else {}


class TakeSerializer(serializers.Serializer):
    audio = serializers.FileField()
    stimulus = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    device = DeviceField(required=False, help_text="A JSON object: the device and its settings.")
    consent_version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="The version in force when the take was made; by default the latest agreed to.",
    )


class RecordingSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    stimulus = StimulusSerializer(allow_null=True)
    type = serializers.CharField(help_text="The original's media type, as its device gave it.")
    status = serializers.ChoiceField(Recording.Status.choices)
    duration_s = serializers.FloatField(allow_null=True)
    voiced_s = serializers.FloatField(allow_null=True)
    credited_s = serializers.FloatField()
    flags = serializers.ListField(child=serializers.CharField())
    message = serializers.CharField(help_text="Why it did not count, or what to try next time.")
    received_at = serializers.DateTimeField()


class AwaitedSerializer(serializers.Serializer):
    take = serializers.UUIDField(required=False, help_text="Also say how this take stands.")


class ProgressSerializer(serializers.Serializer):
    recordings = serializers.IntegerField(help_text="Takes that the server has.")
    pending = serializers.IntegerField(help_text="Of those, not checked yet.")
    held = serializers.IntegerField(help_text="Of those, waiting for a person.")
    duration_s = serializers.FloatField()
    credited_s = serializers.FloatField()
    required_s = serializers.IntegerField()
    qualified = serializers.BooleanField()
    is_paid = serializers.BooleanField(help_text="Whether this speaker's terms pay anything.")
    next_step = serializers.CharField(help_text="Once qualified: what happens now.")
    wait_s = serializers.FloatField(
        help_text="While takes are pending: asking again sooner than this is of little use."
    )
    take = RecordingSerializer(
        required=False, help_text="The take that was asked about, unless there is none of that id."
    )
