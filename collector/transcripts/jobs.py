"""Registers the jobs for drawing waveforms and scoring systems."""

from collector.jobs.lanes import DEEP, SLOW
from collector.jobs.registry import register

DRAW_WAVEFORM = register("draw_waveform", "collector.transcripts.waveforms.draw_ahead", SLOW)
SCORE_MODEL = register("score_model", "collector.transcripts.scoring.systems.work_on", DEEP)
SCORE_REPORT = register("score_report", "collector.transcripts.scoring.reports.work_on", SLOW)
