"""Defines what the review endpoints take and return. A speaker appears only by pseudonym."""

from rest_framework import serializers

from collector.campaigns import ids
from collector.recordings.decisions import REASONS, TAGS


class ReviewVerdictSerializer(serializers.Serializer):
    verdict = serializers.CharField(help_text="accept or reject.")
    reason = serializers.CharField(
        default="", allow_blank=True, help_text=f"To reject, one of {', '.join(REASONS)}."
    )
    tags = serializers.ListField(
        child=serializers.CharField(), default=list, help_text=f"Any of {', '.join(TAGS)}."
    )


class ReviewFlagSerializer(serializers.Serializer):
    name = serializers.CharField()
    holds = serializers.BooleanField()
    evidence = serializers.CharField()


class ReviewRowSerializer(serializers.Serializer):
    language = serializers.CharField(help_text="The one that it should be in.")
    id = serializers.UUIDField()
    release_id = serializers.CharField(help_text="Its id in releases.")
    version = serializers.IntegerField(help_text="Send it back with a verdict or an undo.")
    status = serializers.CharField(allow_null=True, help_text="Null for a second opinion.")
    speaker = serializers.CharField(allow_null=True, help_text="A pseudonym.")
    received_at = serializers.DateTimeField()
    duration_s = serializers.FloatField(allow_null=True)
    voiced_s = serializers.FloatField(allow_null=True)
    flags = ReviewFlagSerializer(many=True)
    decision = ReviewVerdictSerializer(allow_null=True, help_text="The one that stands.")


class ReviewStimulusSerializer(serializers.Serializer):
    url = serializers.CharField(allow_null=True)
    text = serializers.CharField()
    is_sentence = serializers.BooleanField(help_text="The text was to be read aloud.")


class ReviewSoundSerializer(serializers.Serializer):
    release_id = serializers.CharField(help_text="Its id in releases.")
    speaker = serializers.CharField(allow_null=True, help_text="A pseudonym.")
    stimulus = ReviewStimulusSerializer(allow_null=True)
    received_at = serializers.DateTimeField()
    duration_s = serializers.FloatField(allow_null=True)
    audio = serializers.CharField(allow_null=True, help_text="The path of a WAV file.")
    speech = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="[start, end] pairs, in seconds.",
    )


class ReviewDuplicateSerializer(serializers.Serializer):
    seconds = serializers.FloatField(help_text="The length of the shared span.")
    start_s = serializers.FloatField()
    other_start_s = serializers.FloatField()
    earlier = ReviewSoundSerializer(allow_null=True)
    missing = serializers.CharField(help_text="Why `earlier` is null: deleted or withheld.")


class ReviewDraftSerializer(serializers.Serializer):
    text = serializers.CharField()
    model = serializers.CharField()
    language = serializers.CharField()
    kind = serializers.CharField(help_text="machine draft, imported or captions.")
    matched = serializers.ListField(child=serializers.CharField(), help_text="The picture's words.")
    caption_overlap = serializers.FloatField(allow_null=True)
    frequent_overlap = serializers.FloatField(allow_null=True)
    relevance = serializers.FloatField(allow_null=True)


class ReviewTurnSerializer(serializers.Serializer):
    start_s = serializers.FloatField()
    end_s = serializers.FloatField()
    label = serializers.CharField()  # type: ignore[assignment]


class ReviewCaseSerializer(ReviewRowSerializer, ReviewSoundSerializer):
    task = serializers.CharField(help_text="held, spot_check, second_opinion or none.")
    short_s = serializers.FloatField(allow_null=True, help_text="What the speaker still needs.")
    duplicate = ReviewDuplicateSerializer(
        allow_null=True,
        help_text="Null for a match with an erased take, which only `flags` shows.",
    )
    draft = ReviewDraftSerializer(allow_null=True)
    turns = ReviewTurnSerializer(many=True)
    quality = serializers.FloatField(allow_null=True, help_text="From 1 to 5.")


class ReviewAgreementSerializer(serializers.Serializer):
    reviewer = serializers.CharField(source="user")
    decided = serializers.IntegerField()
    rejected = serializers.IntegerField()
    compared = serializers.IntegerField(help_text="Times as either the first or second listener.")
    agreed = serializers.IntegerField()


class ReviewSideSerializer(ReviewVerdictSerializer):
    reviewer = serializers.CharField(source="user")


class ReviewDisagreementSerializer(serializers.Serializer):
    recording = serializers.UUIDField(source="decision.recording.uuid")
    release_id = serializers.CharField(source="decision.recording.release_id")
    decision = ReviewSideSerializer()
    second_opinion = ReviewSideSerializer(source="*")


class ReviewWaitingSerializer(serializers.Serializer):
    held = serializers.IntegerField()
    second_opinions = serializers.IntegerField()
    spot_checks = serializers.IntegerField()
    passed = serializers.IntegerField()


class ReviewClaimsSerializer(serializers.Serializer):
    recordings = ReviewCaseSerializer(many=True)
    waiting = ReviewWaitingSerializer(help_text="Each count stops at 10,000.")


class ReviewVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="The recording's, as the reviewer saw it.")


class ReviewSeenSerializer(ReviewVersionSerializer):
    id = serializers.RegexField(
        f"^(?:{ids.RECORDING_PATTERN})$",
        help_text="Its UUID or release id.",
        error_messages={"invalid": ids.NOT_A_RECORDING},
    )


class ReviewOutcomeSerializer(ReviewVersionSerializer):
    id = serializers.UUIDField()
    status = serializers.CharField()


class ReviewOutcomesSerializer(serializers.Serializer):
    recordings = ReviewOutcomeSerializer(many=True)


class ReviewDecisionSerializer(ReviewVerdictSerializer):
    recordings = ReviewSeenSerializer(many=True, help_text="At most 100.")


class ReviewOpinionSerializer(ReviewVerdictSerializer, ReviewVersionSerializer):
    pass
