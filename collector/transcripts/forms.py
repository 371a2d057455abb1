"""Defines the forms for guidelines, and for handing out, finding and moving work."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from accounts.models import User
from collector.campaigns import ids, questions
from collector.campaigns.models import Campaign
from collector.core.stale_forms import GuardedForm
from collector.transcripts import access, batches, skips
from collector.transcripts.models import Batch, Transcript

MAX_AMOUNT = 2000
SKIPPED, REJECTED = "skipped", "rejected"


class GuidelinesForm(GuardedForm):
    text = forms.CharField(
        label="Guidelines",
        max_length=10_000,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="Plain text. It is shown in the editor.",
    )
    tags = forms.CharField(
        required=False,
        max_length=1000,
        widget=forms.TextInput({"dir": "auto"}),
        help_text="For what is not a word, with commas between them. “noise” is written [noise].",
    )
    standard_spelling = forms.BooleanField(
        required=False,
        label="Give each segment a second line, in standard spelling",
        help_text="The first line keeps what was said. Releases carry both. "
        "Say above what counts as standard.",
    )


class ReopenForm(forms.Form):
    note = forms.CharField(
        label="What needs to change?", max_length=2000, widget=forms.Textarea({"rows": 3})
    )


class HandOutForm(forms.Form):
    def __init__(self, campaign: Campaign, user: User, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        answers = [(f"{k}={v}", label) for (k, v), label in questions.labels(campaign).items()]
        spoken = list(campaign.languages.values_list("code", "name"))
        self.fields = {
            "people": forms.ModelMultipleChoiceField(
                batches.transcribers(campaign, user),
                label="To",
                widget=forms.CheckboxSelectMultiple,
            ),
            "amount": forms.IntegerField(
                label="For each person", initial=20, min_value=1, max_value=MAX_AMOUNT
            ),
            "unit": forms.ChoiceField(
                label="Counted in",
                choices=[(batches.RECORDINGS, "Recordings"), (batches.MINUTES, "Minutes of audio")],
            ),
            "gold": forms.ModelChoiceField(
                campaign.gold_sets.all(),
                label="From",
                required=False,
                empty_label="All accepted audio",
            ),
            "language": forms.ChoiceField(
                required=False, choices=[("", "Any of each person's"), *spoken]
            ),
            "answer": forms.ChoiceField(
                label="Speakers", required=False, choices=[("", "Anyone"), *answers]
            ),
            "order": forms.ChoiceField(
                required=False,
                choices=[
                    (batches.OLDEST, "Oldest first"),
                    (batches.LEAST_CERTAIN, "Least certain first"),
                ],
                help_text="“Least certain” goes by the recogniser’s confidence, if it gives one.",
            ),
            "the_rest": forms.BooleanField(
                label="Only the rest of recordings that were transcribed in clips",
                required=False,
                help_text="The clips’ rows are kept, but are out of scores and new releases "
                "until the whole recording is verified.",
            ),
        }
        if len(spoken) == 1:
            del self.fields["language"]
        if not campaign.transcripts.filter(spans_ms__isnull=False).exists():
            del self.fields["the_rest"]

    def hand_out(self, campaign: Campaign, by: User) -> list[Batch]:
        """Make the batches that the form describes."""
        asked = self.cleaned_data
        key, _, value = asked["answer"].partition("=")
        return batches.hand_out(
            campaign,
            by,
            asked["people"],
            asked["amount"],
            asked["unit"],
            questions.answer_filter(key, [value]) if key else Q(),
            Q(language=asked["language"]) if asked.get("language") else Q(),
            gold=asked["gold"],
            order=asked["order"],
            the_rest=asked.get("the_rest", False),
        )


class FilterForm(forms.Form):
    """The filters on the list of transcripts."""

    recording = forms.CharField(
        required=False, widget=forms.TextInput({"size": 11, "placeholder": "r000000012"})
    )
    state = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Any"),
            *Transcript.State.choices,
            (SKIPPED, "Skipped"),
            (REJECTED, "Recording rejected"),
        ],
    )

    def __init__(self, campaign: Campaign, data: Any) -> None:
        super().__init__(data)
        self.campaign = campaign
        # Not only today's reviewers: someone whose role was removed can still hold work.
        held = campaign.transcripts
        people = User.objects.order_by("name", "email")
        for name, rows in {
            "batch": campaign.transcript_batches.order_by("-pk"),
            "transcriber": people.filter(pk__in=held.values("transcriber")),
            "checker": people.filter(pk__in=held.values("checker")),
        }.items():
            self.fields[name] = forms.ModelChoiceField(rows, required=False, empty_label="Any")

    def clean_recording(self) -> int | None:
        if not (text := self.cleaned_data["recording"]):
            return None
        if not (named := ids.recording_filter(text)):
            raise forms.ValidationError(ids.NOT_A_RECORDING)
        if not (recording := self.campaign.recordings.filter(named).first()):
            raise forms.ValidationError("No recording here has that id.")
        return recording.pk

    def chosen(self) -> dict[str, Any]:
        """Return the filters that are set, as lookups."""
        names = ("recording", "state", "batch", "transcriber", "checker")
        return {name: value for name in names if (value := self.cleaned_data.get(name))}

    def is_narrowed(self) -> bool:
        return bool(self.chosen())

    def transcripts(self) -> QuerySet[Transcript]:
        """Return those that match. A rejected recording's is found only when it is asked for."""
        chosen = self.chosen()
        state, rejected = chosen.pop("state", None), access.rejected(self.campaign)
        # A batch is the narrower way in, and the form has checked that it is this campaign's.
        found = (Transcript.objects if "batch" in chosen else self.campaign.transcripts).filter(
            **chosen
        )
        if "pk" in chosen or ("recording" in chosen and not state):
            return found
        if state == REJECTED:
            return found.filter(rejected)
        if state == SKIPPED:
            return found.filter(pk__in=skips.unfinished(self.campaign).values("transcript"))
        return found.exclude(rejected).filter(Q(state=state) if state else Q())


class MoveForm(FilterForm):
    """A move of one transcript, or of all that the list's filters find."""

    action = forms.ChoiceField(
        choices=[("reassign", "Reassign"), ("release", "Release"), ("offer", "Offer again")]
    )

    def __init__(self, campaign: Campaign, user: User, data: Any) -> None:
        super().__init__(campaign, data)
        for name, rows in {
            "transcript": campaign.transcripts.defer("document", "baseline"),
            "to": batches.transcribers(campaign, user),
        }.items():
            self.fields[name] = forms.ModelChoiceField(rows, required=False)

    def chosen(self) -> dict[str, Any]:
        one = self.cleaned_data.get("transcript")
        return {"pk": one.pk} if one else super().chosen()

    def clean(self) -> None:
        if not self.is_narrowed():
            raise forms.ValidationError("Choose what to move.")
