"""A flag's evidence, as a sentence for a reviewer."""

from collector.recordings.models import Flag

SENTENCES = {
    "unreadable": "{reason}",
    "too_long": "{reason}",
    "too_short": "{voiced_s:.1f} s of speech; at least {limit:g} s is needed.",
    "mostly_silent": "{silence_ratio:.0%} silence; held from {limit:.0%}.",
    "duplicate": "{seconds:.0f} s from {start_s:.0f} s on match an earlier recording.",
    "clipped": "{clipped_ratio:.1%} of the speech is clipped.",
    "too_quiet": "Speech is at {speech_db:.0f} dBFS; noted under {limit:g}.",
    "noisy": "Speech is {snr_db:.0f} dB above the noise; noted under {limit:g}.",
    "late": "It arrived while the campaign was {campaign}.",
}
FLAGS = list(SENTENCES)


def explain(flag: Flag) -> str:
    try:
        return SENTENCES[flag.name].format(**flag.evidence)
    except (KeyError, TypeError):  # Made by another version. Its figures still help.
        return ", ".join(f"{key}: {value}" for key, value in flag.evidence.items())
