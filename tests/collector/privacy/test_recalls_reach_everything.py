"""After each kind of recall, every archive, row and object version is searched.

The files are on a real S3 server with versioning on. `make test-postgresql` runs it on PostgreSQL.
"""

import gzip
import io
import tarfile
from collections import defaultdict

import av
import numpy as np
from django.core.files.base import ContentFile
from django.db import connection

from collector.checks.models import Draft
from collector.core.storage import files
from collector.privacy import deletion, withdrawal
from collector.recordings import decisions
from collector.recordings.models import Origin, public_id
from collector.releases import building
from collector.releases.layouts import LAYOUTS
from collector.review.reviewer import Reviewer
from collector.transcripts import batches
from collector.transcripts.scoring import systems
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import (
    finished_archive,
    licensed,
    make_speaker,
    make_take,
    source_samples,
    wav_of,
)
from tests.support.transcripts import change, document, segment, verify

# Each take says its word from 100 to 200 ms.
WORDS = {
    "withdrawn": "zebunnisa",
    "deleted": "quokka",
    "rejected": "xanthippe",
    "marked": "mirzapur",
}
# And this is how its standard text spells it.
STANDARD = {
    "withdrawn": "zaibunnisaa",
    "deleted": "kwokkaa",
    "rejected": "zanthippi",
    "marked": "meerzaapur",
}
ARCHIVES = {f"archive {layout}" for layout in LAYOUTS if layout != "turns"}
OWN_AUDIO = {"originals", "working"}
OWN_TEXT = {
    "checks_draft",
    "recordings_flag",
    "recordings_origin",
    "scoring_output",
    "transcripts_revision",
    "transcripts_transcript",
}
OWN_STANDARD_TEXT = {"checks_draft", "transcripts_revision", "transcripts_transcript"}


def said(campaign, word, spelling, writer, checker):
    """A take whose word is in every kind of row that can hold text."""
    text, standard_text = f"I am {word} you see", f"I am {spelling} you see"
    take = make_take(make_speaker(campaign), 0.3, text)
    Draft.objects.filter(recording=take).update(standard_text=standard_text)
    files.save(take.original_name, ContentFile(wav_of(source_samples(take))))
    take.flags.create(name="repetitive", holds=False, evidence={"phrase": text})
    Origin.objects.create(recording=take, words=[[0, 0.1, "am"], [0.1, 0.2, word]])
    verify(take, writer, checker, segment(0, 0, 300, text, standard_text=standard_text))
    systems.add_file(
        campaign, checker, f"System {take.pk}", f"{public_id(take.pk)} {text}".encode()
    )
    return take


def stored(s3, bucket):
    """Yield (place, bytes) for every row, every version of an object, and every file in those."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            for value in (value for row in cursor.fetchall() for value in row):
                is_binary = isinstance(value, bytes | memoryview)
                yield table, bytes(value) if is_binary else str(value).encode()
    for name, data in s3.everything(bucket):
        if not (name.endswith(".tar") and data):
            yield name.partition("/")[0], name.encode() + data
            continue
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            for member in tar:
                content = tar.extractfile(member).read()
                if member.name.endswith(".gz"):
                    content = gzip.decompress(content)
                yield f"archive {member.name.split('-')[2]}", content + member.name.encode()


def is_heard_in(mp3, sound):
    with av.open(io.BytesIO(mp3), format="mp3") as container:
        decoded = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    wanted = np.frombuffer(sound, "<i2") / 2**15
    return np.correlate(decoded, wanted).max() > 0.5 * wanted @ wanted


def search(s3, bucket, sounds):
    """Return the places that hold each take's word, its standard spelling and its sound."""
    text, standard, audio = defaultdict(set), defaultdict(set), defaultdict(set)
    for place, data in stored(s3, bucket):
        mp3 = data[: data.rindex(b"trial-")] if data.endswith(b".mp3") else None
        for kind, word in WORDS.items():
            if word.encode() in data.lower():
                text[kind].add(place)
            if STANDARD[kind].encode() in data.lower():
                standard[kind].add(place)
            if is_heard_in(mp3, sounds[kind]) if mp3 else sounds[kind] in data:
                audio[kind].add(place)
    return {kind: (text[kind], standard[kind], audio[kind]) for kind in WORDS}


def test_nothing_recalled_is_left(campaign, coordinator, s3, use_bucket):
    use_bucket(bucket=(bucket := s3.new_bucket("Enabled")))
    writer = make_staff(licensed(campaign), "reviewer")
    takes = {
        kind: said(campaign, WORDS[kind], STANDARD[kind], writer, coordinator) for kind in WORDS
    }
    sounds = {kind: source_samples(take)[4000:5600] for kind, take in takes.items()}
    release = finished_archive(campaign).release
    for layout in LAYOUTS.keys() - {"wav"}:
        building.add_archive(release, layout, "whole")
    released = ARCHIVES | {"corpus_item"}
    everywhere = OWN_TEXT | released, OWN_STANDARD_TEXT | released, OWN_AUDIO | ARCHIVES
    expected = dict.fromkeys(WORDS, everywhere)

    def is_left(**places):
        run_jobs()
        assert release.archives.filter(state="ready").count() == len(LAYOUTS)
        expected.update(places)
        assert search(s3, bucket, sounds) == expected

    is_left()

    withdrawal.withdraw(takes["withdrawn"].speaker, campaign.speakers.all())
    deletion.delete_take(takes["deleted"])
    is_left(withdrawn=(set(), set(), set()), deleted=(set(), set(), set()))

    # The take itself stays, since a rejection can be undone.
    decisions.decide(campaign, [takes["rejected"]], writer, "reject", "personal")
    is_left(rejected=(OWN_TEXT, OWN_STANDARD_TEXT, OWN_AUDIO))

    transcript = takes["marked"].transcript
    word, spelling = WORDS["marked"], STANDARD["marked"]
    batches.reopen(Reviewer(campaign, coordinator), transcript, f"Mark {word}, or {spelling}.")
    split = document(
        segment(0, 0, 100, "I am", standard_text=f"I am {spelling}"),  # Left behind by the cut.
        segment(1, 100, 200, word, standard_text=spelling, personal=True),
        segment(2, 200, 300, "you see", standard_text="You see."),
    )
    change(transcript, writer, "submit", split)
    is_left(marked=(set(), set(), OWN_AUDIO))
