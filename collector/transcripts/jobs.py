"""Registers the jobs for drawing waveforms and scoring systems."""

from collector.jobs.lanes import DEEP, SLOW
from collector.jobs.registry import register

DRAW_WAVEFORM = register("draw_waveform", "collector.transcripts.waveforms.draw_waveform", SLOW)
SCORE_MODEL = register(
    "score_model", "collector.transcripts.scoring.systems.transcribe_batch", DEEP
)
SCORE_REPORT = register("score_report", "collector.transcripts.scoring.reports.count_report", SLOW)
