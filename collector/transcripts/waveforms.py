"""Measures a recording's waveform for the editor: its loudest sample in each 10 ms, as a byte."""

import numpy as np
from django.db import IntegrityError, transaction

from collector.checks import working_copies
from collector.core.storage import files
from collector.jobs.leases import Lease
from collector.recordings.models import Recording
from collector.transcripts.models import Waveform
from qc.audio.wav import HEADER_BYTES

SAMPLES_A_PEAK = 160


def peaks_of(recording: Recording) -> bytes:
    """Return the recording's peaks, measuring and storing them on first use."""
    if kept := Waveform.objects.filter(pk=recording.pk).first():
        return bytes(kept.peaks)
    peaks = _measure(recording)
    try:
        with transaction.atomic():
            Waveform.objects.create(recording=recording, peaks=peaks)
    except IntegrityError:  # Drawn, or withdrawn, meanwhile.
        pass
    return peaks


def draw_waveform(lease: Lease) -> None:
    """Store the peaks of the job's recording, so that a long one opens without a wait."""
    if recording := Recording.objects.filter(pk=lease.job.subject).first():
        peaks_of(recording)
    lease.finish()


def _measure(recording: Recording) -> bytes:
    working_copies.require_whole(recording)
    rest, loudest = b"", []
    for block in files.chunks(recording.working_name, HEADER_BYTES):
        data = rest + block
        whole = len(data) - len(data) % (2 * SAMPLES_A_PEAK)
        frames = np.frombuffer(data[:whole], "<i2").reshape(-1, SAMPLES_A_PEAK)
        loudest.append(np.abs(frames, dtype=np.int32).max(axis=1))
        rest = data[whole:]
    peaks = np.concatenate(loudest)
    # Scaled so that one click cannot flatten quiet speech.
    full = max(float(np.percentile(peaks, 99.5)), 300) if len(peaks) else 1
    return (peaks / full * 255).clip(0, 255).astype(np.uint8).tobytes()
