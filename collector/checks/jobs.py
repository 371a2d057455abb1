"""Registers the jobs that run the fast and deep checks and apply new rules."""

from collector.jobs.lanes import DEEP, FAST, SLOW
from collector.jobs.registry import WARM_UPS, register

FAST_CHECK = register("fast_check", "collector.checks.fast_lane.check", FAST)
REMAKE_WORKING_COPY = register(
    "remake_working_copy", "collector.checks.fast_lane.remake_working_copy", SLOW
)
# Not in the fast lane, where speakers wait, nor behind the deep lane's models.
COPY_SEARCH = register("copy_search", "collector.checks.copy_search.search", SLOW)
RULE_CHANGE = register("rule_change", "collector.checks.rule_changes.run_change", SLOW)
REFLAG = register("reflag", "collector.checks.rule_changes.reflag", SLOW)
# Queued by a migration, once for each campaign.
register("release_silent_takes", "collector.checks.rule_changes.release_silent_takes", SLOW)
CHECK_AGAIN = register("check_again", "collector.checks.scheduling.check_again", SLOW)
DEEP_CHECK = register("deep_check", "collector.checks.deep_lane.check", DEEP, batch=8)
REDRAFT_ALL = register("redraft_all", "collector.checks.redrafting.queue_all", SLOW)
REDRAFT_LANGUAGE = register("redraft_language", "collector.checks.redrafting.queue_language", SLOW)
REDRAFT = register("redraft", "collector.checks.redrafting.redraft", DEEP, batch=8)
register("screen_drafts", "collector.checks.redrafting.screen_stored", SLOW)  # By a migration.
RESCORE_PICTURE = register("judge_picture", "collector.checks.topics.rescore_picture", DEEP)
MATCH_VOICES = register("match_voices", "collector.checks.voices.match_voices", DEEP)
# The fast check finds a re-uploaded video; `ingest` owns videos, and registers the handler.
DROP_REUPLOAD = "drop_reupload"

WARM_UPS[FAST].append("collector.checks.fast_lane.warm_up")
