"""Reads a measured recording's working copy, and has it made again if it is not whole."""

import wave
from contextlib import suppress
from typing import BinaryIO, cast

from django.core.files import File
from django.db import transaction

from collector.checks.jobs import REMAKE_WORKING_COPY
from collector.core.refusals import Outage
from collector.core.storage import files, store
from collector.jobs import queue
from collector.recordings.models import Recording
from qc.audio import spool
from qc.audio.samples import Clip, Samples
from qc.audio.wav import HEADER_BYTES, RATE, SAMPLE_BYTES, wav_header

BYTES_A_MS = RATE * SAMPLE_BYTES // 1000
READ_AT_ONCE = 30 * RATE


def expected_size(duration_ms: int) -> int:
    """Return the size of a working copy of this length, to within `BYTES_A_MS`."""
    return HEADER_BYTES + duration_ms * BYTES_A_MS


def fits(recording: Recording, size: int) -> bool:
    """Return whether a working copy of this size has the recording's measured length."""
    return abs(size - expected_size(recording.duration_ms or 0)) <= BYTES_A_MS


def require_whole(recording: Recording) -> None:
    """If the working copy is missing or damaged, queue its remaking and raise an Outage.

    Call it outside a transaction, before reading the copy: part of a take would pass for all of it.
    """
    name = recording.working_name
    with files.storage_access(), suppress(FileNotFoundError):
        size = store().size(name)
        header = wav_header((size - HEADER_BYTES) // SAMPLE_BYTES) if fits(recording, size) else b""
        if header and b"".join(store().chunks(name, 0, HEADER_BYTES)) == header:
            return
    request_remake(recording.pk)
    raise Outage("storage", f"{name} is missing or damaged, and is made again from its original.")


@transaction.atomic
def request_remake(recording_pk: int) -> None:
    """Queue the job that makes a recording's working copy again, unless the recording is gone."""
    if recording := Recording.objects.filter(pk=recording_pk).select_related("campaign").first():
        recording.campaign.lock()  # An import with no speaker has no lock of its own.
        queue.enqueue_next(REMAKE_WORKING_COPY, recording_pk)


def save(recording: Recording, samples: Samples) -> int:
    """Store samples as a recording's working copy, and return its size."""
    content = File(cast(BinaryIO, spool.WavFile(samples)))
    files.save(recording.working_name, content)
    return content.size


def load_clip(recording: Recording) -> Clip:
    """Read a recording's working copy, with the spans of speech that the fast lane found."""
    require_whole(recording)
    with files.reading(recording.working_name) as file, wave.open(file, "rb") as audio:
        samples = spool.gather(iter(lambda: audio.readframes(READ_AT_ONCE), b""))
    return Clip(samples, recording.measurement.figures["speech"])
