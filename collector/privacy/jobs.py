"""Registers the jobs for erasure and retention."""

from collector.jobs.lanes import FAST, SLOW
from collector.jobs.registry import register

ERASE_FILES = register("erase_files", "collector.privacy.deletion.erase_files", FAST)
NOTE_WITHDRAWAL = register(
    "note_withdrawal", "collector.privacy.erasure_marks.note_withdrawal", FAST
)
ERASE_TRACES = register("erase_traces", "collector.privacy.withdrawal.erase_traces", SLOW)
register(
    "purge_expired",
    "collector.privacy.retention.purge_expired",
    SLOW,
    daily_for="campaigns.Campaign",
)
