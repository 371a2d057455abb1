"""A campaign's profile questions. One with no choices takes a short text."""

from typing import Any

from django.utils.translation import gettext as _

from collector.campaigns.models import Campaign
from collector.refusals import Refusal


def translated(campaign: Campaign) -> list[dict[str, Any]]:
    return [
        {
            **question,
            "label": _(question["label"]),
            "choices": [{**choice, "label": _(choice["label"])} for choice in question["choices"]],
        }
        for question in campaign.questions
    ]


def checked_answers(campaign: Campaign, answers: dict[str, str]) -> dict[str, str]:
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
