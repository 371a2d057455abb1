"""Matches the lines of a system's file to recordings, by the ids that releases give them."""

import re
from collections import defaultdict
from collections.abc import Container

from collector.refusals import Refusal
from qc.scoring import reading

# r000000012, or a clip of it: s1f2e3d4c5b6a-r000000012-0003. A folder and an extension may stay.
_ID = re.compile(r"(?:.*[-/\\])?r([0-9]{9,18})(?:-([0-9]{4,9}))?(?:\.\w+)?")


def by_recording(name: str, text: str, wanted: Container[int]) -> tuple[dict[int, str], list[str]]:
    """Each wanted recording's text, with its clips joined in order; and the other ids."""
    if reading.is_rttm(name, text):
        raise Refusal("invalid", f'{name} is RTTM. A campaign scores lines of "id text".')
    clips: dict[int, dict[int, str]] = defaultdict(dict)
    others = []
    for key, words in reading.texts_in(name, text).items():
        if not (found := _ID.fullmatch(key)) or int(found[1]) not in wanted:
            others.append(key)
            continue
        parts, number = clips[int(found[1])], int(found[2] or -1)
        if parts and (number in parts or -1 in (number, *parts)):
            raise Refusal("invalid", f"{name}: {key[:80]} repeats audio that another line covers.")
        parts[number] = words
    if not clips:
        raise Refusal(
            "no_match",
            f"No id in {name} is a transcribed recording here. Its first is {others[0][:80]}; "
            "a release's ids look like r000000012 or s1f2e3d4c5b6a-r000000012-0000.",
        )
    return {pk: " ".join(parts[n] for n in sorted(parts)) for pk, parts in clips.items()}, others
