"""What must hold of a snapshot before any archive of it is final."""

from collections.abc import Iterable

from collector.corpus.content import Content
from collector.corpus.models import Member
from collector.refusals import Refusal

# Models round their times, so a span may end this much after the last sample.
ROUNDING_S = 0.05


class Unfit(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__("unfit", f"The release was stopped: {cause}")


def check_splits(members: Iterable[Member]) -> None:
    first_of: dict[int, Member] = {}
    for member in members:
        first = first_of.setdefault(member.person, member)
        if first.split != member.split:
            raise Unfit(
                f"{first.voice.pseudonym} in {first.split} and {member.voice.pseudonym} "
                f"in {member.split} are one person."
            )


def check_spans(name: str, content: Content, duration_s: float) -> None:
    kinds = {"segment": content["segments"], "piece": content["pieces"], "turn": content["turns"]}
    for kind, spans in kinds.items():
        seen = set()
        for start, end, *rest in spans:
            # Two people can speak over the very same span.
            key = (start, end, *(rest[1:] if kind == "piece" else rest))
            if not 0 <= start < end:
                fault = "is inverted"
            elif end > duration_s + ROUNDING_S:
                fault = f"is past the end, {duration_s:g} s"
            elif key in seen:
                fault = "is repeated"
            else:
                seen.add(key)
                continue
            raise Unfit(f"the {kind} from {start:g} to {end:g} s of {name} {fault}.")
