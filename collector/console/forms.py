"""Defines the forms that create the first account, and that create and set up a campaign."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from accounts.models import User
from collector.campaigns.languages import identify_all
from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm

RESERVED_SLUGS = ("new", "starter", "demo", "sample")


class LongText(forms.CharField):
    """A text area whose line endings are always LF."""

    def __init__(self, label: str, rows: int, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto"})
        super().__init__(label=label, max_length=20_000, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        # Browsers send CRLF, which would make an untouched text look changed.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class LanguagesField(forms.CharField):
    """A list of languages, cleaned to their names by code."""

    def __init__(self, label: str) -> None:
        hint = "Names or codes, such as Hindi, bn. For a rare language give both: Khortha (kht)."
        super().__init__(label=label, max_length=2000, help_text=hint)

    def clean(self, value: Any) -> dict[str, str]:
        try:
            return identify_all(super().clean(value))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


class NewAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120)
    email = forms.EmailField(label="E-mail", max_length=254, help_text="You sign in with this.")
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
        help_text="At least 8 characters.",
    )

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError("An account already has this address.")
        return email


class NamingForm(forms.Form):
    """The fields that a new campaign and the Basics step share."""

    name = forms.CharField(max_length=120, help_text="Speakers see this.")
    languages = LanguagesField(label="Languages to speak")


class NewCampaignForm(NamingForm):
    slug = forms.SlugField(
        label="Short name for links",
        max_length=40,
        help_text="Such as pune-2027. It cannot change.",
    )
    field_order = ["name", "slug"]

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"].lower()
        if slug in RESERVED_SLUGS or Campaign.objects.filter(slug=slug).exists():
            raise forms.ValidationError("That name is taken. Choose another.")
        return slug


class BasicsForm(GuardedForm):
    name = NamingForm.base_fields["name"]
    eligibility_question = forms.CharField(
        max_length=300,
        required=False,
        help_text="Only those who answer yes go on. If empty: “Can you speak … comfortably?”",
    )
    minimum_age = forms.IntegerField(min_value=1, max_value=100)
    instructions = LongText(
        "Instructions", 7, help_text="One on each line, shown under each picture or question."
    )


class TargetsForm(GuardedForm):
    target_hours = forms.IntegerField(
        label="Target, in hours of credited speech", min_value=0, max_value=10**6
    )
    spot_check_percent = forms.IntegerField(
        label="Percentage of accepted takes to spot-check", min_value=0, max_value=100
    )
    second_review_percent = forms.IntegerField(
        label="Percentage of decisions to review twice", min_value=0, max_value=100
    )
    listen_percent = forms.IntegerField(
        label="Percentage of speakers to hear before they are paid",
        help_text="A reviewer hears two short excerpts of each. At 0, pay goes out unheard.",
        min_value=0,
        max_value=100,
    )


class LimitsForm(forms.Form):
    """Whom stimuli are for: speakers of one language, or those who gave certain answers."""

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data)
        languages = list(campaign.languages.values_list("code", "name"))
        if languages[1:]:
            choices = [("", "Any"), *languages]
            self.fields["language"] = forms.ChoiceField(required=False, choices=choices)
        for question in campaign.questions:
            if question["choices"]:
                example = "; ".join(choice["label"] for choice in question["choices"][:2])
                self.fields[f"limit-{question['key']}"] = forms.CharField(
                    label=question["label"],
                    required=False,
                    max_length=20_000,
                    widget=forms.TextInput({"dir": "auto", "placeholder": "Any"}),
                    help_text=f"One answer or several, as in: {example}",
                )

    def options(self) -> dict[str, Any]:
        """Return the `language` and the `limits`, as a `CampaignScope` takes them."""
        cells = {name.removeprefix("limit-"): it for name, it in self.cleaned_data.items() if it}
        return {"language": cells.pop("language", ""), "limits": cells}


class OpenForm(GuardedForm):
    invite_only = forms.BooleanField(label="By invite only", required=False)
