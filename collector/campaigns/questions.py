"""Words a campaign's profile questions and choices, and validates a newcomer's answers.

A question is `{key, label, required, choices}`, and one with no choices takes a short text. A
choice is `{value, label}`. Either may have `labels`, by language code. Where a question
`depends_on` another's key, each of its choices has the value of its `parent` there. Answers are
stored as `{key: value}`, and no two choices of a question share a value.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db.models import Q, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from collector.campaigns import default_texts
from collector.campaigns.models import Campaign, Speaker
from collector.core.refusals import Refusal

Question = dict[str, Any]
Choice = dict[str, Any]


def wording(item: Question | Choice, language: str = "") -> str:
    """Return a question's or a choice's label in this language, or else in the active one."""
    own = item.get("labels", {})
    return own.get(language) or own.get(get_language()) or default_texts.translated(item["label"])


def translated(campaign: Campaign, language: str = "") -> list[Question]:
    """Return the campaign's questions with one label each, as `wording` chooses it."""

    def worded(item: Question | Choice) -> dict[str, Any]:
        rest = {name: value for name, value in item.items() if name != "labels"}
        return rest | {"label": wording(item, language)}

    return [
        worded(question) | {"choices": [worded(choice) for choice in question["choices"]]}
        for question in campaign.questions
    ]


def choices_ever(campaign: Campaign, key: str) -> dict[str, Choice]:
    """Return a question's choices by value: those offered now, then those that were removed."""
    asked = (*campaign.questions, *campaign.former_questions)
    return {it["value"]: it for each in asked if each["key"] == key for it in each["choices"]}


def answer_labels(campaign: Campaign) -> dict[str, dict[str, str]]:
    """Label each answer that can have been chosen, by key and value, for staff.

    Choices that read alike are told apart, as in "Aurangabad (Bihar)".
    """
    found: dict[str, dict[str, str]] = {}
    for question in (each for each in campaign.questions if each["choices"]):
        parents = found.get(question.get("depends_on", ""), {})
        choices = choices_ever(campaign, question["key"])
        uses = Counter(choice["label"] for choice in choices.values())
        found[question["key"]] = {
            value: choice["label"]
            if uses[choice["label"]] == 1
            else f"{choice['label']} ({parents.get(choice.get('parent', ''), value)})"
            for value, choice in choices.items()
        }
    return found


def labels(campaign: Campaign) -> dict[tuple[str, str], str]:
    """Label every (key, value) that speakers can be chosen by, as "Question: Choice"."""
    genders = {("gender", value): f"Gender: {label}" for value, label in Speaker.Gender.choices}
    asked = {question["key"]: question["label"] for question in campaign.questions}
    return genders | {
        (key, value): f"{asked[key]}: {label}"
        for key, choices in answer_labels(campaign).items()
        for value, label in choices.items()
    }


def answers_in_words(speaker: Speaker) -> list[tuple[str, str]]:
    """Return each question that a speaker answered, removed ones too, with the answer."""
    campaign = speaker.campaign
    asked: dict[str, Question] = {}
    for question in (*campaign.questions, *campaign.former_questions):
        asked.setdefault(question["key"], question)
    return [
        (wording(question), wording(choices_ever(campaign, key).get(answer, {"label": answer})))
        for key, question in asked.items()
        if (answer := speaker.answers.get(key))
    ]


def offered(question: Question, answers: Mapping[str, str]) -> list[Choice]:
    """Return the choices that fit the answer to the question that this one depends on."""
    if parent := question.get("depends_on"):
        return [it for it in question["choices"] if it["parent"] == answers.get(parent)]
    return question["choices"]


def validate_answers(
    campaign: Campaign, answers: dict[str, str], language: str = ""
) -> dict[str, str]:
    """Return the answers that are not blank. Refuse an unknown, missing or unlisted one.

    A question is not asked of someone for whom it has no choices.
    """
    if unknown := sorted(answers.keys() - {question["key"] for question in campaign.questions}):
        raise Refusal("invalid", _("This campaign does not ask “%s”.") % unknown[0][:50])
    for question in campaign.questions:
        answer, label = answers.get(question["key"]), wording(question, language)
        values = [choice["value"] for choice in offered(question, answers)]
        if not answer and question["required"] and (values or not question["choices"]):
            raise Refusal("invalid", _("Please answer “%s”.") % label)
        if answer and question["choices"] and answer not in values:
            raise Refusal("invalid", _("Pick one of the choices for “%s”.") % label)
    return {key: answer for key, answer in answers.items() if answer}


def stored_answer(key: str) -> Cast:
    """Return the expression for one of a row's `answers`, which is null if it has none."""
    # Without the cast, SQLite would compare an answer such as "12" or "true" as JSON.
    return Cast(KeyTextTransform(key, "answers"), TextField())


def answer_filter(key: str, values: list[str]) -> Q:
    """Return a filter for the recordings whose speaker gave one of these answers."""
    answer = "speaker__gender" if key == "gender" else f"speaker__answers__{key}"
    return Q(**{f"{answer}__in": values})
