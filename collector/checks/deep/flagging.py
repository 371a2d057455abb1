from collector.recordings.models import Flag
from qc.rules import Finding


def set_flag(recording_id: int, name: str, finding: Finding | None) -> None:
    """A deep finding about a take only ever notes, so it changes no status and no credit."""
    if finding is None:
        Flag.objects.filter(recording=recording_id, name=name).delete()
    else:
        values = {"holds": False, "evidence": finding.evidence}
        Flag.objects.update_or_create(recording_id=recording_id, name=name, defaults=values)
