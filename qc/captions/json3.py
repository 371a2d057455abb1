"""YouTube's json3. It scrolls by appending a line break, so no text is written twice."""

import json
from typing import Any

from qc.captions.cues import Cue, lines_of
from qc.scoring.reading import MAX_SECONDS, Unreadable

UNSTATED_MS = 5_000  # For an event with no duration; the next one cuts it short.


def cues_in(text: str, name: str) -> list[Cue]:
    try:
        track = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable(
            f"{name} is not json3: it nests too deeply, or a number is huge."
        ) from error
    if not (isinstance(track, dict) and isinstance(track.get("events"), list)):
        raise Unreadable(f'{name} is not json3: it has no list of "events".')
    cues = []
    for number, event in enumerate(track["events"], 1):
        try:
            if event.get("segs"):  # Other events only set up windows.
                cues.append(_cue(event))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise Unreadable(
                f'{name}, event {number}: it needs "tStartMs" and "segs" with "utf8" text, '
                "and its times must be milliseconds from 0."
            ) from error
    return cues


def _cue(event: dict[str, Any]) -> Cue:
    start = _ms(event["tStartMs"])
    fragments: list[tuple[float | None, str]] = []
    time = None
    for part in event["segs"]:
        if "tOffsetMs" in part:
            time = (start + _ms(part["tOffsetMs"])) / 1000
        if "\0" in part["utf8"]:
            raise ValueError
        fragments.append((time, part["utf8"].encode().decode()))  # No half of a surrogate pair.
    end = start + _ms(event.get("dDurationMs", UNSTATED_MS))
    return Cue(start / 1000, end / 1000, lines_of(fragments))


def _ms(value: Any) -> int:
    if isinstance(value, bool) or not 0 <= float(value) < MAX_SECONDS * 1000:
        raise ValueError
    return round(float(value))
