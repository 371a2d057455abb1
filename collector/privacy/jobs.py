"""Registers the jobs for erasure and retention."""

from collector.campaigns.jobs import FORGET_ERASED_TAKES
from collector.jobs.lanes import FAST, SLOW
from collector.jobs.registry import register

ERASE_FILES = register("erase_files", "collector.privacy.deletion.erase_files", FAST)
NOTE_WITHDRAWAL = register(
    "note_withdrawal", "collector.privacy.erasure_marks.note_withdrawal", FAST
)
ERASE_TRACES = register("erase_traces", "collector.privacy.withdrawal.erase_traces", SLOW)
# In the fast lane, so that the takes which came before the closing are checked first.
register(FORGET_ERASED_TAKES, "collector.privacy.retention.forget_erased_takes", FAST)
register(
    "purge_expired",
    "collector.privacy.retention.purge_expired",
    SLOW,
    daily_for="campaigns.Campaign",
)
