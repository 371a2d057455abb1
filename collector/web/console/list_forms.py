"""Profile questions and quotas: lists that a coordinator edits a row at a time."""

from typing import Any

from django import forms

from collector.web.console.campaign_forms import LongText


class QuestionForm(forms.Form):
    key = forms.RegexField(r"^\w+\Z", required=False, widget=forms.HiddenInput)
    label = forms.CharField(label="Question", max_length=200)
    choices = LongText(
        "Choices",
        4,
        required=False,
        help_text="One on each line. With none, people type an answer.",
    )
    required = forms.BooleanField(label="Must be answered", required=False)

    def clean_choices(self) -> list[str]:
        choices = [line.strip() for line in self.cleaned_data["choices"].splitlines()]
        if any(len(choice) > 200 for choice in choices):
            raise forms.ValidationError("A choice can be at most 200 characters.")
        return [choice for choice in choices if choice]


class QuotaForm(forms.Form):
    group = forms.ChoiceField()
    speakers = forms.IntegerField(label="Most speakers", min_value=0, max_value=10**6)

    def __init__(self, *args: Any, groups: dict[str, str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["group"].choices = [("", "Choose"), *groups.items()]  # type: ignore[attr-defined]


def _list_of(form: type[forms.Form], most: int) -> type[forms.BaseFormSet]:
    return forms.formset_factory(
        form, extra=1, can_delete=True, can_delete_extra=False, max_num=most, validate_max=True
    )


QuestionForms = _list_of(QuestionForm, 30)
QuotaForms = _list_of(QuotaForm, 100)


def kept_rows(rows: forms.BaseFormSet) -> list[dict[str, Any]]:
    return [row.cleaned_data for row in rows if row.cleaned_data and row not in rows.deleted_forms]
