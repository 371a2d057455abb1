"""The job that makes a lost working copy again. It judges nothing, so credit cannot change."""

from typing import BinaryIO, cast

from django.core.files.base import ContentFile

from collector.jobs.leases import Lease
from collector.recordings import files
from collector.recordings.models import Recording
from qc.audio.decode import decode
from qc.audio.wav import wav_bytes
from qc.rules import Rules


def remake_working_copy(lease: Lease) -> None:
    rows = Recording.objects.filter(pk=lease.job.subject)
    if recording := rows.first():
        files.verify(recording.original_name, recording.sha256)
        with files.reading(recording.original_name) as original:
            samples = decode(cast(BinaryIO, original.file), Rules().unlimited(), lease.extend)
        files.save(recording.working_name, ContentFile(wav_bytes(samples)))
        if not rows.exists():
            files.delete(recording.working_name)
    lease.finish()
