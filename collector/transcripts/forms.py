"""Defines the forms for guidelines, and for handing out, finding and moving work."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from accounts.models import User
from collector.campaigns import questions
from collector.campaigns.models import Campaign
from collector.core.stale_forms import GuardedForm
from collector.transcripts import batches
from collector.transcripts.models import Transcript

MAX_AMOUNT = 2000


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


class ReopenForm(forms.Form):
    note = forms.CharField(
        label="What needs to change?", max_length=2000, widget=forms.Textarea({"rows": 3})
    )


class HandOutForm(forms.Form):
    def __init__(self, campaign: Campaign, user: User, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        answers = [(f"{k}={v}", label) for (k, v), label in questions.labels(campaign).items()]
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
            "answer": forms.ChoiceField(
                label="Speakers", required=False, choices=[("", "Anyone"), *answers]
            ),
        }

    def conditions(self) -> list[Q]:
        """Return the filters on recordings to pass to `batches.hand_out`."""
        gold, (key, _, value) = (
            self.cleaned_data["gold"],
            self.cleaned_data["answer"].partition("="),
        )
        return [
            Q(pk__in=gold.clips.values("recording")) if gold else Q(),
            questions.answer_filter(key, [value]) if key else Q(),
        ]


class FilterForm(forms.Form):
    """The filters on the list of transcripts."""

    state = forms.ChoiceField(required=False, choices=[("", "Any"), *Transcript.State.choices])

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

    def chosen(self) -> dict[str, Any]:
        """Return the filters that are set, as lookups."""
        names = ("state", "batch", "transcriber", "checker")
        return {name: value for name in names if (value := self.cleaned_data.get(name))}

    def is_narrowed(self) -> bool:
        return bool(self.chosen())

    def transcripts(self) -> QuerySet[Transcript]:
        chosen = self.chosen()
        # A batch is the narrower way in, and the form has checked that it is this campaign's.
        return (Transcript.objects if "batch" in chosen else self.campaign.transcripts).filter(
            **chosen
        )


class MoveForm(FilterForm):
    """A move of one transcript, or of all that the list's filters find."""

    action = forms.ChoiceField(choices=[("reassign", "Reassign"), ("release", "Release")])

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
