from rest_framework import serializers

from collector.api.stimuli import StimulusSerializer
from collector.transcripts import desk
from collector.transcripts.models import Transcript

DOCUMENT = "{speakers: [name], segments: [{id, start, end, speaker, text, reviewed, personal}]}"


class HistorySerializer(serializers.Serializer):
    author = serializers.CharField()
    action = serializers.CharField()
    at = serializers.DateTimeField()
    note = serializers.CharField(allow_blank=True)


class SavedSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Transcript.State.choices)
    version = serializers.IntegerField()


class TranscriptSerializer(SavedSerializer):
    id = serializers.UUIDField(help_text="The recording's.")
    mode = serializers.ChoiceField([desk.EDIT, desk.CHECK, desk.READ])
    last_change = serializers.UUIDField(allow_null=True)
    duration_ms = serializers.IntegerField()
    language = serializers.CharField()
    speaker = serializers.CharField(allow_blank=True, help_text="A pseudonym.")
    stimulus = StimulusSerializer(allow_null=True)
    video = serializers.CharField(allow_null=True, help_text="An imported video's path.")
    document = serializers.JSONField(help_text=DOCUMENT)
    machine = serializers.JSONField(
        help_text="The draft: {kind, model, turns_model, turns, document}"
    )
    guidelines = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    history = HistorySerializer(many=True, help_text="The newest first.")
    next = serializers.UUIDField(allow_null=True, help_text="The next of the same kind of work.")


class ChangeSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="Yours for this change. Sending it again is safe.")
    version = serializers.IntegerField(min_value=0, help_text="The one that it was made on.")
    document = serializers.JSONField(help_text=DOCUMENT)
    action = serializers.ChoiceField(["edit", "submit", "approve", "return"], default="edit")
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")
    active_ms = serializers.IntegerField(
        min_value=0, max_value=86_400_000, default=0, help_text="Work since the last change."
    )


class WorkSerializer(serializers.Serializer):
    to_edit = serializers.ListField(child=serializers.UUIDField())
    to_check = serializers.ListField(child=serializers.UUIDField())
