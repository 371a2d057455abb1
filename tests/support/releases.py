"""Recordings with real working audio, and releases of them."""

import hashlib
import io
import json
import wave

import numpy as np
from django.core.files.base import ContentFile

from collector.checks.models import Draft, Turn
from collector.core.storage import files
from collector.corpus.selection import Choice
from collector.recordings.models import Measurement, Origin, Recording, public_id
from collector.releases import building
from qc.audio.decode import decode
from qc.rules import Rules
from stimuli.texts import sentence_key
from tests.support.factories import run_jobs

LICENCE = "CC BY 4.0"
AWKWARD = [
    '"Stop," she said, and he didn\'t.',
    'a\ttab, a\nnewline\r\nand one " quote \\ mark',
    "একটি ছেলে নদীর ধারে দাঁড়িয়ে আছে।\u2028র\u200d্যাব",
]


def licensed(campaign, licence=LICENCE):
    campaign.consent_versions.update(release_licence=licence)
    return campaign


def make_speaker(campaign, gender="female", native="bengali", **fields):
    profile = {"birth_year": 2000, "birth_month": 5, "answers": {"native_language": native}}
    profile["language"] = campaign.first_language.code
    return campaign.speakers.create(
        gender=gender, terms=campaign.current_terms(), **profile | fields
    )


def make_sentence(campaign, text):
    key = sentence_key(text)
    pool = campaign.pool.first().stimulus.pool
    fields = {"kind": "sentence", "language": campaign.first_language.code}
    sentence = pool.stimuli.create(name=key, text=text, sentence_key=key, **fields)
    campaign.pool.create(stimulus=sentence, **fields)
    return sentence


def wav_of(samples):
    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(samples)
    return out.getvalue()


def samples_in(data):
    with wave.open(io.BytesIO(data)) as file:
        assert file.getparams()[:3] == (1, 2, 16_000)
        return file.readframes(file.getnframes())


def source_samples(recording):
    with files.reading(recording.working_name) as file:
        return samples_in(file.read())


def make_take(speaker, seconds=0.5, text=None, pieces=None, speech=None, cuts=(), **fields):
    campaign = fields.pop("campaign", None) or speaker.campaign
    accepted = {"status": "accepted", "consent": campaign.current_consent() if speaker else None}
    accepted["language"] = speaker.language if speaker else campaign.first_language.code
    recording = Recording.objects.create(
        campaign=campaign,
        speaker=speaker,
        size=1,
        duration_ms=round(seconds * 1000),
        voiced_ms=round(seconds * 800),
        **accepted | fields,
    )
    noise = np.random.default_rng(recording.pk).integers(
        -9000, 9000, round(seconds * 16_000), "<i2"
    )
    files.save(recording.working_name, ContentFile(wav_of(noise.tobytes())))
    speech = speech or [[seconds * 0.1, seconds * 0.9]]
    figures = {
        "duration_s": seconds,
        "voiced_s": seconds * 0.8,
        "silence_ratio": 0.2,
        "speech": speech,
    }
    Measurement.objects.create(recording=recording, figures=figures)
    for start, end in zip([0, *cuts], [*cuts, seconds], strict=True):
        recording.segments.create(start_s=start, end_s=end)
    if pieces or text is not None:
        pieces = pieces or [[0, seconds, text]]
        text = " ".join(words for _start, _end, words, *_label in pieces)
        Draft.objects.create(recording=recording, model="a/whisper", text=text, pieces=pieces)
    return recording


def take_of(speaker, original, text=None):
    """A take with this file as its original, and as long."""
    seconds = len(decode(io.BytesIO(original), Rules().unlimited())) / 16_000
    take = make_take(speaker, seconds, text, sha256=hashlib.sha256(original).hexdigest())
    files.save(take.original_name, ContentFile(original))
    return take


def make_video(
    campaign, media_id, pieces, seconds=4, turns=None, domain="news", captions="manual", **source
):
    """Turns are those of the pieces, unless they are given."""
    described = {
        "name": f"Title of {media_id}",
        "licence": LICENCE,
        "legal_basis": "Research exception",
        "is_owned": False,
        "address": f"https://videos.example/watch?v={media_id}",
    }
    source = campaign.sources.create(key=media_id, media_id=media_id, **described | source)
    video = make_take(None, seconds, pieces=pieces, campaign=campaign, source=source)
    Origin.objects.create(recording=video, key=media_id, domain=domain, captions=captions)
    Draft.objects.filter(recording=video).update(kind="captions")
    if turns is None:
        turns = [[start, end, label] for start, end, _text, label in pieces]
    Turn.objects.bulk_create(
        Turn(recording=video, start_s=start, end_s=end, label=label) for start, end, label in turns
    )
    return video


def awkward_corpus(campaign):
    """Three splits, with every awkward text and with none: {id: (take, text)}."""
    licensed(campaign)
    made = {}
    for number in range(12):
        text = [*AWKWARD, None][number % 4]
        speaker = make_speaker(campaign, ["female", "male"][number % 2])
        take = make_take(speaker, (8001 + 37 * number) / 16_000, text)
        made[public_id(take.pk)] = take, text
    return made


def finished_archive(campaign, layout="wav", form="whole", **choice):
    """As the page makes one when told not to wait. The campaign needs a licence and a take."""
    choice.setdefault("with_unfinished", True)
    archive = building.start(campaign, None, Choice(**choice), layout, form)
    run_jobs(["slow"])
    archive.refresh_from_db()
    archive.release.refresh_from_db()
    return archive


def export(campaign, folder, layout="wav", form="whole", audio="owned", **choice):
    more = {name: choice.pop(name) for name in ("rate", "is_draft") if name in choice}
    archive = building.start(
        campaign, None, Choice(**choice), layout, form, audio=audio, stored=False, **more
    )
    building.write_folder(archive, folder, lambda _done: None)
    return archive.release


def metadata(folder):
    return json.loads((folder / "metadata.json").read_text())


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def checksums_hold(folder):
    listed = dict(
        line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines()
    )
    return listed == {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "SHA256SUMS"
    }
