"""Defines the forms for making a release, adding an archive and asking for access."""

from typing import Any

from django import forms

from collector.campaigns import questions
from collector.campaigns.models import Campaign
from collector.corpus import allowlist, licences, selection, texts
from collector.releases.clips import FORMS
from collector.releases.layouts import LAYOUTS
from collector.releases.models import Archive
from collector.transcripts import held_out


class ArchiveForm(forms.Form):
    layout = forms.ChoiceField(
        choices=[(name, f"{it.LABEL} ({name})") for name, it in LAYOUTS.items()]
    )
    form = forms.ChoiceField(label="Clips", choices=[(n, label) for n, (_, label) in FORMS.items()])
    audio = forms.ChoiceField(choices=Archive.Audio.choices, required=False)
    rate = forms.ChoiceField(label="Sample rate", choices=Archive.Rate.choices, required=False)

    def clean_rate(self) -> str:
        return self.cleaned_data["rate"] or Archive.Rate.WORKING

    def clean_audio(self) -> str:
        return self.cleaned_data["audio"] or Archive.Audio.OWNED


class ChoiceForm(forms.Form):
    """The filters that choose a release's recordings."""

    transcript = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((s, s.capitalize()) for s in texts.IN_STATE)]
    )
    min_quality = forms.FloatField(
        label="Least quality",
        required=False,
        min_value=1,
        max_value=5,
        help_text="From 1 to 5. Leaves out recordings with no estimate too.",
    )
    with_unreviewed = forms.BooleanField(
        label="Keep unreviewed takes with a wrong language, a second voice or a misreading",
        required=False,
    )
    without_flags = forms.MultipleChoiceField(
        label="Leave out takes flagged",
        required=False,
        choices=[(name, name.replace("_", " ")) for name in allowlist.FLAGS],
        widget=forms.SelectMultiple({"size": 6}),
    )

    def __init__(self, campaign: Campaign, data: Any) -> None:
        super().__init__(data)
        self.fields["licence"] = forms.ChoiceField(
            required=False,
            choices=[
                ("", "The one with the most recordings"),
                *((name, name) for name in licences.names(campaign)),
            ],
            help_text="A release has one licence.",
        )
        self.fields["gold"] = forms.ChoiceField(
            label="Only the gold set",
            required=False,
            choices=[("", "No: all audio"), *((n, n) for n in held_out.gold_set_names(campaign))],
        )
        self.answers = {
            f"{k}={v}": (k, v, label) for (k, v), label in questions.labels(campaign).items()
        }
        self.fields["profile"] = forms.MultipleChoiceField(
            label="Only speakers with",
            required=False,
            choices=[(name, label) for name, (_key, _value, label) in self.answers.items()],
            widget=forms.SelectMultiple({"size": 6}),
            help_text="Any of the chosen answers to a question will do.",
        )

    def choice(self, *, with_unfinished: bool, language: str = "") -> selection.Choice:
        profile: dict[str, list[str]] = {}
        for key, value, _label in map(self.answers.__getitem__, self.cleaned_data["profile"]):
            profile.setdefault(key, []).append(value)
        fields: dict[str, Any] = self.cleaned_data | {"profile": profile}
        return selection.Choice(**fields, with_unfinished=with_unfinished, language=language)


class RequestForm(forms.Form):
    """An outsider's request for access, on the public page."""

    name = forms.CharField(label="Your name", max_length=120)
    email = forms.EmailField(label="E-mail", max_length=254)
    purpose = forms.CharField(
        label="What will you use it for?", max_length=2000, widget=forms.Textarea({"rows": 4})
    )
    agrees = forms.BooleanField(
        label="I will keep to the licence, identify nobody, and delete what is withdrawn."
    )
