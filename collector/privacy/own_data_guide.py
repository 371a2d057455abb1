"""Writes the page that opens a speaker's zip, in their language. Its JSON is for programs."""

from collections.abc import Sequence

from django.template.loader import render_to_string

from collector.campaigns import consent, questions
from collector.campaigns.default_texts import translated
from collector.campaigns.models import Speaker
from collector.recordings.models import Recording

NAME = "index.html"


def guide(speakers: Sequence[Speaker], takes: Sequence[Recording]) -> str:
    """Return a page of these speakers' profiles, the words that they agreed to, and their takes."""
    profiles = [
        {
            "speaker": speaker,
            "campaign": translated(speaker.campaign.name),
            "answers": questions.answers_in_words(speaker),
            "consents": [
                (given, consent.agreed_words(given))
                for given in speaker.consents.select_related("version").order_by("pk")
            ],
        }
        for speaker in speakers
    ]
    return render_to_string("privacy/own_data.html", {"profiles": profiles, "takes": takes})
