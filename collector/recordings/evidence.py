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
    "off_topic": "It does not seem to be about the picture.",
    "repetitive": "{share:.0%} of it repeats, such as “{phrase}”.",
    "wrong_language": "It sounds like “{detected}”, and {probability:.0%} likely “{expected}”.",
    "second_voice": "Another voice for {seconds:.0f} s; hear {start_s:.0f} to {end_s:.0f} s.",
    "voice_changed": "Unlike their other takes: {similarity:.2f}, under {limit:.2f}.",
    "gender_mismatch": "They said {said}; the voice sounds {heard}. This never affects credit.",
    "captions_misfit": "{why}",
}
# Where a flag has several causes, the one that its evidence names.
CAUSES = {
    "no_words": "No words could be made out, as with singing or music.",
    "no_shared_words": "No keyword is in the captions, or among the words that others use most.",
    "low_score": "Its meaning is far from the captions: {score:.2f}, under {limit:.2f}.",
    "earlier": "{share:.0%} of it repeats an earlier take of theirs, such as “{phrase}”.",
    "within": "“{phrase}” is said {times} times.",
}
FLAGS = list(SENTENCES)


def explain(flag: Flag) -> str:
    try:
        cause = flag.evidence.get("reason") or flag.evidence.get("where")
        return CAUSES.get(cause, SENTENCES[flag.name]).format(**flag.evidence)
    except (KeyError, TypeError):  # Made by another version. Its figures still help.
        return ", ".join(f"{key}: {value}" for key, value in flag.evidence.items())
