"""Finds copies of a take that were changed in speed, pitch or sound, and holds the later one.

A take is indexed before its search begins. So of two takes that are searched at once, at least one
finds the other, and the search itself needs no lock. If a paid take is erased meanwhile, the
searches that could miss it lose their leases and start again.
"""

from functools import partial

from django.db import transaction

from collector.checks import duplicates, erased_takes, rhythm_index
from collector.checks.working_copies import load_clip
from collector.jobs.background import in_the_background, let_the_fast_lane_catch_up
from collector.jobs.leases import Lease
from collector.recordings import credit
from collector.recordings.models import Recording
from qc.audio.rhythm import Rhythm
from qc.audio.rhythm_keys import find_copies, index_entries
from qc.audio.samples import Clip
from qc.rules import Measurements


def search(lease: Lease) -> None:
    """Index the leased take, search its campaign for the same rhythm, and flag what is found."""
    let_the_fast_lane_catch_up()
    takes = Recording.objects.select_related("campaign", "measurement")
    take = takes.filter(pk=lease.job.subject).first()
    if take is None:
        lease.abandon()
        return
    clip = Clip(load_clip(take).samples, Measurements(**take.measurement.figures).rhythm_spans)
    rhythm = in_the_background(partial(Rhythm.of, clip), lease.extend)
    envelope, entries = rhythm.envelope(), index_entries(rhythm)
    with transaction.atomic():
        take.lock()
        lease.confirm()
        rhythm_index.add(take, envelope, entries)
    found = find_copies(rhythm, rhythm_index.OtherTakes(take), lease.extend)
    is_resend = erased_takes.matches_rhythm(take, rhythm, lease.extend)
    with transaction.atomic():
        (take.campaign if found or is_resend else take).lock()
        lease.finish()
        if found:
            others = {it: found[it.pk] for it in Recording.objects.filter(pk__in=found)}
            credit.settle(duplicates.flag_same_rhythm(take, others))
        if is_resend:
            credit.settle(duplicates.flag_resend(take, by_rhythm=True))
    erased_takes.forget_if_closed(take.campaign)
