"""Serves the step that edits the profile questions.

Choices are typed one on a line, as "Bihar > Patna | पटना [patna]": the parent, if the question
depends on another; the label; its translations; and the value, which Batao adds.
"""

import hashlib
import json
import re
from difflib import SequenceMatcher
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns import india, quotas
from collector.campaigns.choices import MAX_BYTES, folded
from collector.campaigns.models import Campaign, Language
from collector.campaigns.question_settings import LONGEST, MOST_QUESTIONS, set_questions
from collector.campaigns.questions import Choice, Question
from collector.console.campaign_settings import _redirect_after_save, settings_page, show_step
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm
from collector.core.views import reporting, visitor

VALUE = re.compile(r"(.*?)\s*\[([^\[\]]+)\]")
ALIKE = 0.85  # Two labels that share this much are one question, reworded.
MOST_WATCHED = 60


class QuestionForm(forms.Form):
    was = forms.CharField(required=False, widget=forms.HiddenInput)  # The key that it was shown by.
    label = forms.CharField(
        label="Question", max_length=LONGEST, widget=forms.TextInput({"dir": "auto"})
    )
    same = forms.ChoiceField(
        label="Is this the same question as before?",
        choices=[
            ("yes", "Yes, in other words. Keep its key and its answers."),
            ("no", "No, it is another question."),
        ],
        required=False,
        widget=forms.HiddenInput,
    )
    key = forms.CharField(
        required=False,
        help_text="Its name in sheets and releases, such as village. If empty, it comes from an "
        "English question.",
    )
    choices = forms.CharField(required=False, widget=forms.Textarea({"rows": 4, "dir": "auto"}))
    sheet = forms.FileField(
        label="Or take the choices from a sheet",
        required=False,
        help_text="CSV or xlsx, with a column headed by this question’s key, and one by the key "
        "of the question that it depends on. It replaces the choices above.",
    )
    depends_on = forms.CharField(
        label="Choices depend on the answer to",
        required=False,
        help_text="The key of a question above, such as home_state. Typed choices then read: "
        "Bihar > Patna",
        widget=forms.TextInput({"list": "question-keys"}),
    )
    required = forms.BooleanField(label="Must be answered", required=False)

    def __init__(
        self, *args: Any, asked: list[Question], languages: list[Language], **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.asked, self.languages = {each["key"]: each for each in asked}, languages
        for language in languages:
            self.fields[f"label_{language.code}"] = forms.CharField(
                label=f"In {language.name}",
                required=False,
                max_length=LONGEST,
                widget=forms.TextInput({"dir": "auto"}),
            )
        self.order_fields(["label", "same", *(f"label_{each.code}" for each in languages)])
        translations = "".join(f" | in {each.name}" for each in languages)
        self.fields["choices"].help_text = (
            f"One on each line{f', as: label{translations}' if languages else ''}. With none, "
            "people type an answer. To reword a choice, keep the [value] after it."
        )

    def clean(self) -> None:
        """Ask whether a label that was typed over is the same question, unless that is plain."""
        typed, old = self.cleaned_data, self.asked.get(self.cleaned_data.get("was", ""))
        if not old or "label" not in typed or typed.get("key") not in ("", old["key"]):
            return
        if not typed.get("same") and not _reads_alike(old["label"], typed["label"]):
            kept = {it.get("value") for it in self._choices(old)} | {
                folded(it["label"]) for it in self._choices(old)
            }
            shared = any(kept & {it["value"], folded(it["label"])} for it in old["choices"])
            if shared or typed.get("sheet") or not (old["choices"] or typed.get("choices")):
                self.add_error("same", f"It was “{old['label']}”. Choose one.")
            else:
                typed["same"] = "no"
        if typed.get("same") or "same" in self.errors:
            self.fields["same"].widget = forms.RadioSelect(choices=self.fields["same"].choices)  # type: ignore[attr-defined]
        typed["key"] = "" if typed.get("same") == "no" else old["key"]

    def given(self) -> dict[str, Any]:
        """Return the question as `set_questions` takes it."""
        typed = self.cleaned_data
        old = self.asked.get(typed["was"], {})
        labels = old.get("labels", {}) if typed["key"] == old.get("key") else {}
        labels = labels | {it.code: typed[f"label_{it.code}"] for it in self.languages}
        question = {name: typed[name] for name in ("key", "label", "required", "depends_on")}
        if sheet := typed["sheet"]:
            return question | {"labels": labels, "sheet": (sheet.name, sheet.read(MAX_BYTES + 1))}
        return question | {"labels": labels, "choices": self._choices(old)}

    def _choices(self, old: Question) -> list[Choice]:
        # An untouched line is not parsed, as its label may hold any of the marks.
        shown = dict(
            zip(_lines(old, self.asked, self.languages), old.get("choices", []), strict=True)
        )
        parent = self.cleaned_data.get("depends_on", "")
        if parent != old.get("depends_on", ""):
            shown = {}
        lines = filter(None, map(str.strip, self.cleaned_data.get("choices", "").splitlines()))
        stored = {it["value"]: it.get("labels", {}) for it in old.get("choices", [])}
        return [shown.get(line) or self._parse(line, bool(parent), stored) for line in lines]

    def _parse(self, line: str, has_parent: bool, stored: dict[str, dict[str, str]]) -> Choice:
        text, value = (
            found.groups() if (found := VALUE.fullmatch(line[: 20 * LONGEST])) else (line, "")
        )
        parent, text = text.split(">", 1) if has_parent and ">" in text else ("", text)
        label, *others = text.split("|", len(self.languages))
        padded = others + [""] * len(self.languages)
        labels = {it.code: other for it, other in zip(self.languages, padded, strict=False)}
        labels = stored.get(value, {}) | labels
        return {"value": value, "label": label, "labels": labels, "parent": parent}


QuestionForms = forms.formset_factory(
    QuestionForm,
    extra=1,
    can_delete=True,
    can_delete_extra=False,
    max_num=MOST_QUESTIONS,
    validate_max=True,
)


@settings_page
def profile(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the profile questions, or replace them with the ready-made set for India."""
    form = GuardedForm(request.POST or None, watching={"Questions": _in_words(campaign.questions)})
    if "india" in request.POST and form.is_valid():
        with reporting(request):
            _save(request, campaign, india.questions())
        return redirect("step-profile", campaign.slug)
    languages, asked = _label_languages(campaign), campaign.questions
    shared = {"asked": asked, "languages": languages}
    rows = QuestionForms(
        initial=[_initial(it, asked, languages) for it in asked], form_kwargs=shared
    )
    if form.is_bound and "india" not in request.POST:
        typed = QuestionForms(request.POST, request.FILES, form_kwargs=shared)
        if typed.is_valid() and form.is_valid():
            kept = [row for row in typed if row.cleaned_data and row not in typed.deleted_forms]
            try:
                _save(request, campaign, [row.given() for row in kept])
                return _redirect_after_save(request, campaign, "step-profile")
            except Refusal as refusal:
                form.add_error(None, str(refusal).splitlines())
        elif not typed.is_valid():
            form.add_error(None, "Nothing was saved. See what is marked below.")
        if request.FILES:
            form.add_error(None, "Choose the sheet again before you save.")
        rows = typed
        form.warn_of_replacing("Questions")
    return show_step(request, campaign, "step-profile", "profile", form=form, rows=rows)


def _save(request: HttpRequest, campaign: Campaign, given: list[dict[str, Any]]) -> None:
    lapsed_before = quotas.lapsed(campaign)
    set_questions(campaign, visitor(request), given)
    if lapsed := len(quotas.lapsed(campaign) - lapsed_before):
        news = f"Quotas that name a removed choice no longer apply: {lapsed:,}. "
        messages.error(request, news + "They will again if you bring it back.")


def _label_languages(campaign: Campaign) -> list[Language]:
    """Return the languages that have a field. A lone one has, only once it has labels."""
    languages = list(campaign.languages.all())
    items = (it for question in campaign.questions for it in (question, *question["choices"]))
    return languages if len(languages) > 1 or any("labels" in it for it in items) else []


def _initial(
    question: Question, asked: list[Question], languages: list[Language]
) -> dict[str, Any]:
    lines = _lines(question, {each["key"]: each for each in asked}, languages)
    labels = {f"label_{code}": label for code, label in question.get("labels", {}).items()}
    return question | labels | {"was": question["key"], "choices": "\n".join(lines)}


def _lines(question: Question, asked: dict[str, Question], languages: list[Language]) -> list[str]:
    above = asked.get(question.get("depends_on", ""), {}).get("choices", [])
    # A parent is named by its label, unless another has the same.
    last_of = {folded(it["label"]): it for it in above}
    twins = {folded(it["label"]) for it in above if last_of[folded(it["label"])] is not it}
    parents = {
        it["value"]: it["value" if folded(it["label"]) in twins else "label"] for it in above
    }
    lines = []
    for choice in question.get("choices", []):
        labels = [choice["label"], *(choice.get("labels", {}).get(it.code, "") for it in languages)]
        while not labels[-1]:
            labels.pop()
        start = f"{parents.get(choice['parent'], '')} > " if "parent" in choice else ""
        lines.append(f"{start}{' | '.join(labels)} [{choice['value']}]")
    return lines


def _reads_alike(old: str, new: str) -> bool:
    """Return whether a label is only respelt, shortened or lengthened."""
    old, new = folded(old), folded(new)
    fewer, more = sorted(({*old.strip("?").split()}, {*new.strip("?").split()}), key=len)
    return fewer <= more or SequenceMatcher(None, old, new).ratio() >= ALIKE


def _in_words(asked: list[Question]) -> list[str]:
    """List the questions, then what is set on each, so that two such lists can be compared."""
    words = [question["label"] for question in asked]
    for question in asked:
        label, choices = question["label"], question["choices"]
        words += [f"{label} must be answered"] if question["required"] else []
        words += [f"{label}: {it['label']}" for it in choices[:MOST_WATCHED]]
        is_plain = all(it.keys() <= {"value", "label"} for it in choices)
        if len(choices) > MOST_WATCHED or "labels" in question or not is_plain:
            digest = hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()
            words.append(f"{label}, version {digest[:6]}")
    return words
