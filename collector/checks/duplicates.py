"""Of two recordings that share audio, the one received later is flagged."""

from collector.checks import fingerprints
from collector.recordings.models import Flag, Recording
from qc.audio.fingerprint import Overlap


def flag_duplicates(recording: Recording, search: fingerprints.Search) -> list[Recording]:
    """Returns those flagged. Under the campaign's lock, two checks cannot miss each other."""
    found = search.conclude()
    # The same file is a duplicate even when it has too little speech for a fingerprint.
    whole = Overlap((recording.duration_ms or 0) / 1000, 0, 0, 1)
    for twin in Recording.objects.filter(sha256=recording.sha256).exclude(pk=recording.pk):
        if twin.campaign_id == recording.campaign_id:
            found[twin] = whole
    fingerprints.add(recording, search.fingerprint)

    flagged = []
    for other in sorted(found, key=lambda take: take.arrival):
        shared = found[other]
        sides = [(recording, shared.start_s), (other, shared.other_start_s)]
        (first, first_at), (later, later_at) = sorted(sides, key=lambda side: side[0].arrival)
        evidence = {
            "of": str(first.uuid),
            "seconds": shared.seconds,
            "start_s": later_at,
            "other_start_s": first_at,
            "score": shared.score,
        }
        _flag, is_new = Flag.objects.get_or_create(
            recording=later, name="duplicate", defaults={"holds": True, "evidence": evidence}
        )
        if is_new:
            flagged.append(later)
    return flagged
