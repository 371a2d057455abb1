"""Defines the form that describes a gold set to draw."""

from typing import Any

from django import forms

from collector.campaigns.models import Campaign
from collector.transcripts import strata
from collector.transcripts.models import GoldSet


class GoldForm(forms.Form):
    name = forms.SlugField(max_length=50, initial="gold", help_text="Letters, digits and hyphens.")
    size = forms.IntegerField(label="Clips", initial=500, min_value=1, max_value=10_000)
    clip_s = forms.IntegerField(
        label="Seconds in a clip",
        required=False,
        min_value=5,
        max_value=1800,
        help_text="Longer recordings, such as videos, are cut at pauses into clips of about this "
        "length. Left empty, each clip is a whole recording.",
    )
    by = forms.MultipleChoiceField(
        label="Group by", required=False, initial=["gender"], widget=forms.CheckboxSelectMultiple
    )
    minimum = forms.IntegerField(
        label="At least, from each group", initial=10, min_value=0, max_value=10_000
    )
    per_speaker = forms.IntegerField(
        label="From each speaker",
        required=False,
        min_value=1,
        max_value=10_000,
        help_text="Fewer means more voices, and less left for train. "
        "Left empty, it aims at a tenth of the speakers.",
    )
    seed = forms.IntegerField(initial=1, min_value=0, max_value=2**31 - 1)

    def __init__(self, campaign: Campaign, data: Any) -> None:
        super().__init__(data)
        self.campaign = campaign
        by: Any = self.fields["by"]
        by.choices = list(strata.dimensions(campaign).items())

    def plan(self) -> GoldSet:
        """Return the unsaved gold set that the form describes."""
        return GoldSet(campaign=self.campaign, **self.cleaned_data)
