"""Apply a campaign's thresholds to measurements.

No audio is needed, so rules can be applied again.
"""

from dataclasses import dataclass, replace
from typing import Any

REQUIRED_S = 300
SHORT_GAP_S = 1.0


@dataclass(frozen=True)
class Rules:
    """A campaign's thresholds, with their defaults. Levels are in dB relative to full scale."""

    max_silence_ratio: float = 0.75
    min_voiced_s: float = 1.0
    min_voiced_if_silent_s: float = 3.0  # with this much speech, a mostly silent take is only noted

    # None lifts a limit, as imports need.
    max_duration_s: float | None = 600
    max_bytes: int | None = 150_000_000

    # Speech well behind the speaker is left out. An import may have many speakers, near and far.
    has_one_speaker: bool = True

    max_segment_s: float = 60.0
    cut_margin_s: float = 0.9  # silence wanted on each side of a cut: about a second
    min_cut_spacing_s: float = 10.0

    max_clipped_ratio: float = 0.002
    min_speech_db: float = -42.0
    min_snr_db: float = 10.0
    min_pitched_ratio: float = 0.2
    max_background_s: float = 0.0

    def unlimited(self) -> "Rules":
        return replace(self, max_duration_s=None, max_bytes=None)

    def for_imports(self) -> "Rules":
        return replace(self.unlimited(), has_one_speaker=False)


@dataclass(frozen=True)
class Measurements:
    """What is in a recording. A level is None where there is nothing to measure it on."""

    duration_s: float
    voiced_s: float
    silence_ratio: float
    speech: list[list[float]]
    peak_db: float | None = None
    speech_db: float | None = None
    snr_db: float | None = None
    clipped_ratio: float = 0.0
    background_s: float = 0.0  # speech well behind the speaker: no part of `voiced_s` or `speech`
    pitched_ratio: float | None = None  # of the speech's loud frames; a whisper has no pitch

    @property
    def rhythm_spans(self) -> list[list[float]]:
        """Where to look for a copy: the speech and, if some was left out, its short gaps too.

        A loudspeaker can make a voice's own soft words seem to be another's. Longer gaps may hold
        a television that other takes share.
        """
        spans: list[list[float]] = []
        for start, end in self.speech:
            if spans and self.background_s and start - spans[-1][1] < SHORT_GAP_S:
                spans[-1][1] = end
            else:
                spans.append([start, end])
        return spans


@dataclass(frozen=True)
class Finding:
    """A flag: it either holds the recording for review or only notes something."""

    name: str
    holds: bool
    evidence: dict[str, Any]


def findings(measurements: Measurements, rules: Rules) -> list[Finding]:
    """Return a finding for each limit broken, with the figure and the limit as its evidence."""
    found = []

    def flag(name: str, figure: str, limit: float, *, holds: bool) -> None:
        evidence = {figure: getattr(measurements, figure), "limit": limit}
        found.append(Finding(name, holds, evidence))

    if measurements.voiced_s < rules.min_voiced_s:
        flag("too_short", "voiced_s", rules.min_voiced_s, holds=True)
    if measurements.silence_ratio >= rules.max_silence_ratio:
        # Silence earns nothing anyway. Only a few seconds amid it may be noise taken for speech.
        little = measurements.voiced_s < rules.min_voiced_if_silent_s
        flag("mostly_silent", "silence_ratio", rules.max_silence_ratio, holds=little)
    if measurements.clipped_ratio > rules.max_clipped_ratio:
        flag("clipped", "clipped_ratio", rules.max_clipped_ratio, holds=False)
    if measurements.speech_db is not None and measurements.speech_db < rules.min_speech_db:
        flag("too_quiet", "speech_db", rules.min_speech_db, holds=False)
    if measurements.snr_db is not None and measurements.snr_db < rules.min_snr_db:
        flag("noisy", "snr_db", rules.min_snr_db, holds=False)
    pitched = measurements.pitched_ratio
    if pitched is not None and pitched < rules.min_pitched_ratio:
        flag("whispered", "pitched_ratio", rules.min_pitched_ratio, holds=False)
    if measurements.background_s > rules.max_background_s:
        flag("background_speech", "background_s", rules.max_background_s, holds=False)
    return found


def qualifies(credited_s: float, required_s: float = REQUIRED_S) -> bool:
    """Return whether this much credited speech qualifies a speaker."""
    # Takes that add up to exactly 300 s can sum to 299.99999999999994 as floats.
    return round(credited_s, 6) >= required_s
