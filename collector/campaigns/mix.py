"""Sets the shares of pictures, questions and sentences, and says whose turn each offer is."""

from collections.abc import Mapping
from functools import lru_cache

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from stimuli.models import Stimulus

Kind = Stimulus.Kind
Kinds = tuple[str, ...]  # Those that have one share between them.
NAMES = {"pictures": Kind.PICTURE, "questions": Kind.QUESTION, "sentences": Kind.SENTENCE}
USUAL: dict[Kinds, float] = {(Kind.PICTURE, Kind.QUESTION): 4, (Kind.SENTENCE,): 1}
LARGEST_SHARE = 1000
ROUND = 600  # Offers, after which the turns repeat.


def name_of(key: str) -> str:
    if (name := f"{key.strip().lower().removesuffix('s')}s") not in NAMES:
        message = f"A mix has pictures, questions and sentences, and no “{key[:40]}”."
        raise Refusal("invalid", message)
    return name


def checked(shares: Mapping[str, object]) -> dict[str, float]:
    """Return a mix as it is stored: every kind's share, or nothing for the usual mix."""
    mix: dict[str, float] = {}
    for key, share in shares.items():
        if (name := name_of(key)) in mix:
            raise Refusal("invalid", f"The mix gives the share of {name} twice.")
        is_number = isinstance(share, int | float) and not isinstance(share, bool)
        if not is_number or not 0 <= share <= LARGEST_SHARE:  # type: ignore[operator]
            message = f"The share of {name} must be a number from 0 to {LARGEST_SHARE}."
            raise Refusal("invalid", message)
        mix[name] = share  # type: ignore[assignment]
    if mix and not any(mix.values()):
        raise Refusal("invalid", "At least one share of the mix must be above 0.")
    return {name: mix.get(name, 0) for name in NAMES} if mix else {}


def in_words(mix: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {mix[name]:g}" for name in NAMES) if mix else "the usual"


def shares(campaign: Campaign) -> dict[Kinds, float]:
    """Return the shares of the kinds that a campaign offers."""
    own: dict[Kinds, float] = {
        (kind,): campaign.mix[name] for name, kind in NAMES.items() if campaign.mix.get(name)
    }
    return own or dict(USUAL)


def offered_kinds(campaign: Campaign) -> list[str]:
    return [kind for kinds in shares(campaign) for kind in kinds]


def turn(among: Mapping[Kinds, float], earlier_offers: int) -> Kinds:
    """Return the kinds that a speaker's next offer is taken from.

    It does not depend on what they had before, so a kind that comes late has nothing to catch up.
    """
    return _turns(tuple(among.items()))[earlier_offers % ROUND]


@lru_cache(maxsize=64)
def _turns(among: tuple[tuple[Kinds, float], ...]) -> list[Kinds]:
    """Spread the turns evenly, by the Sainte-Laguë method."""
    due = [((n + 0.5) / share, kinds) for kinds, share in among for n in range(ROUND)]
    return [kinds for _, kinds in sorted(due)[:ROUND]]
