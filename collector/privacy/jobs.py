"""Registers the jobs for erasure, recalls and retention."""

from collector.campaigns.jobs import FORGET_ERASED_TAKES
from collector.jobs.lanes import FAST, SLOW
from collector.jobs.registry import register

ERASE_FILES = register("erase_files", "collector.privacy.deletion.erase_files", FAST)
NOTE_WITHDRAWAL = register(
    "note_withdrawal", "collector.privacy.erasure_marks.note_withdrawal", FAST
)
ERASE_TRACES = register("erase_traces", "collector.privacy.withdrawal.erase_traces", SLOW)
APPLY_MARKS = register("apply_marks", "collector.privacy.personal_spans.apply_standing_marks", SLOW)
register("recall_stored", "collector.privacy.personal_spans.recall_stored", SLOW)  # By a migration.
# In the fast lane, so that the takes which came before the closing are checked first.
register(FORGET_ERASED_TAKES, "collector.privacy.retention.forget_erased_takes", FAST)
register(
    "purge_expired",
    "collector.privacy.retention.purge_expired",
    SLOW,
    daily_for="campaigns.Campaign",
)
