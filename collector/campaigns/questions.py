"""Builds and translates a campaign's profile questions, and validates the answers.

A question with no choices takes a short text.
"""

from itertools import count
from typing import Any

from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from collector.campaigns import default_texts
from collector.campaigns.models import Campaign, Speaker
from collector.core.refusals import Refusal


def translated(campaign: Campaign) -> list[dict[str, Any]]:
    """Return the campaign's questions with their labels in the active language."""
    return [
        {
            **question,
            "label": default_texts.translated(question["label"]),
            "choices": [
                {**choice, "label": default_texts.translated(choice["label"])}
                for choice in question["choices"]
            ],
        }
        for question in campaign.questions
    ]


def answers_in_words(speaker: Speaker) -> list[tuple[str, str]]:
    """Return each question that a speaker answered, with the answer, in the active language."""
    pairs = []
    for question in translated(speaker.campaign):
        if answer := speaker.answers.get(question["key"]):
            choices = {choice["value"]: choice["label"] for choice in question["choices"]}
            pairs.append((question["label"], choices.get(answer, answer)))
    return pairs


def validate_answers(campaign: Campaign, answers: dict[str, str]) -> dict[str, str]:
    """Return the answers that are not blank. Refuse an unknown, missing or unlisted one."""
    questions = {question["key"]: question for question in translated(campaign)}
    if unknown := sorted(answers.keys() - questions.keys()):
        raise Refusal("invalid", _("This campaign does not ask “%s”.") % unknown[0][:50])
    for key, question in questions.items():
        answer = answers.get(key)
        if not answer and question["required"]:
            raise Refusal("invalid", _("Please answer “%s”.") % question["label"])
        choices = [choice["value"] for choice in question["choices"]]
        if answer and choices and answer not in choices:
            raise Refusal("invalid", _("Pick one of the choices for “%s”.") % question["label"])
    return {key: answer for key, answer in answers.items() if answer}


def build(rows: list[dict[str, Any]], existing: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Build questions from rows of key, label, required and choice labels.

    Keys and values that speakers have already answered with stay as they are.
    """
    values = {(q["key"], c["label"]): c["value"] for q in existing for c in q["choices"]}
    taken = {"gender", *(question["key"] for question in existing)}
    built = []
    for row in rows:
        key = row["key"] or _unused_key(slugify(row["label"]).replace("-", "_")[:40], taken)
        taken.add(key)
        choices = [
            {"value": values.get((key, label), label), "label": label}
            for label in dict.fromkeys(row["choices"])
        ]
        built.append(
            {"key": key, "label": row["label"], "required": row["required"], "choices": choices}
        )
    return built


def labels(campaign: Campaign) -> dict[tuple[str, str], str]:
    """Label every (key, value) that a quota can be set on, as "Question: Choice"."""
    genders = {("gender", value): f"Gender: {label}" for value, label in Speaker.Gender.choices}
    return genders | {
        (question["key"], choice["value"]): f"{question['label']}: {choice['label']}"
        for question in campaign.questions
        for choice in question["choices"]
    }


def answer_filter(key: str, values: list[str]) -> Q:
    """Return a filter for the recordings whose speaker gave one of these answers."""
    answer = "speaker__gender" if key == "gender" else f"speaker__answers__{key}"
    return Q(**{f"{answer}__in": values})


def _unused_key(wanted: str, taken: set[str]) -> str:
    stem = wanted if wanted[:1].isalpha() else "question"
    return next(key for n in count(1) if (key := stem if n == 1 else f"{stem}_{n}") not in taken)
