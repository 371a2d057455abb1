"""Short takes of real speech with text, for models to learn from."""

import csv
import io
from functools import cache
from hashlib import sha256

import numpy as np
from django.core.files.base import ContentFile

from collector.checks.models import Draft
from collector.core.storage import files
from collector.recordings.models import Recording
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.needs import FIXTURES
from tests.support.releases import make_take, wav_of

SECONDS = 3


def opening_words(number):
    with (FIXTURES / "speech" / "takes.tsv").open() as file:
        return " ".join(list(csv.DictReader(file, delimiter="\t"))[number - 1]["text"].split()[:8])


@cache
def opening(number):
    samples = np.frombuffer(wav(decode(io.BytesIO(speech(number)), Rules()))[44:], "<i2")
    return samples[: SECONDS * 16_000]


def spoken_take(speaker, number, imported=False, **fields):
    """The first seconds of a fixture, with its first words as a draft or as imported text."""
    text = opening_words(number) if imported else "wrong words"
    original = wav_of(opening(number).tobytes())
    take = make_take(speaker, SECONDS, text=text, sha256=sha256(original).hexdigest(), **fields)
    Recording.objects.filter(pk=take.pk).update(size=len(original))
    Draft.objects.filter(pk=take.pk).update(kind="imported" if imported else "machine draft")
    for name in (take.original_name, take.working_name):
        files.save(name, ContentFile(original))
    return take
