"""Lists the rules that a coordinator may change, with their words, units and limits.

`qc.rules.Rules` stores shares, bytes and levels. People read percentages, MB and decibels.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal


@dataclass(frozen=True)
class Rule:
    """A threshold. Its limits are stored values, and `worth` is what one `unit` is stored as."""

    label: str
    unit: str
    least: float
    most: float
    hint: str = ""
    worth: str = "1"
    is_whole: bool = False

    def shown(self, stored: float) -> float:
        """Return a stored value in this rule's unit."""
        return _plain(Decimal(str(stored)) / Decimal(self.worth))

    def stored(self, shown: float) -> float:
        value = Decimal(str(shown)) * Decimal(self.worth)
        return round(value) if self.is_whole else float(_plain(value))

    def in_words(self, stored: float | None) -> str:
        if stored is None:
            return "no limit"
        number = self.shown(stored)
        unit = "second" if number == 1 and self.unit == "seconds" else self.unit
        return f"{number:,}{'' if unit == '%' else ' '}{unit}"


RULES = {
    "min_voiced_s": Rule(
        "Hold a take with less speech than",
        "seconds",
        0,
        120,
        "A held take earns nothing until a reviewer accepts it.",
    ),
    "max_silence_ratio": Rule(
        "Call a take mostly silent when its silence reaches", "%", 0.1, 1, worth="0.01"
    ),
    "min_voiced_if_silent_s": Rule(
        "Hold a mostly silent take with less speech than",
        "seconds",
        0,
        1800,
        "With more, it is credited at once and listed for review.",
    ),
    "max_clipped_ratio": Rule(
        "Note a take as distorted when it is too loud for more than",
        "%",
        0,
        1,
        "Of its length, as when someone shouts into the phone. A noted take is still credited.",
        worth="0.01",
    ),
    "min_speech_db": Rule(
        "Note a take as too quiet when its speech is below full volume by more than",
        "decibels",
        -90,
        0,
        "Full volume is the loudest that a phone can record. A larger number notes fewer takes.",
        worth="-1",
    ),
    "min_snr_db": Rule(
        "Note a take as noisy when its speech is above the noise by less than",
        "decibels",
        -20,
        60,
        "At 0, the noise is as loud as the speech. A larger number notes more takes.",
    ),
    "max_duration_s": Rule("Longest take", "seconds", 30, 1800, "For new takes."),
    "max_bytes": Rule(
        "Largest take", "MB", 10**7, 5 * 10**8, "For new takes.", worth="1000000", is_whole=True
    ),
    "max_segment_s": Rule(
        "Cut a recording into segments when it is longer than",
        "seconds",
        15,
        1800,
        "The cuts fall in pauses. For new takes.",
    ),
}


def current(campaign: Campaign) -> dict[str, Any]:
    """Return the stored value of each rule that can be changed."""
    return {name: getattr(campaign.rules, name) for name in RULES}


def changes(campaign: Campaign, wanted: dict[str, Any]) -> dict[str, Any]:
    """Return the wanted stored values that differ from the campaign's. Refuse any out of range."""
    now, differing = current(campaign), {}
    for name, value in wanted.items():
        if name not in RULES:
            raise Refusal("invalid", f"There is no rule “{name}”. There are {', '.join(RULES)}.")
        rule, is_number = RULES[name], type(value) in (int, float)
        if is_number and value == now[name]:
            continue
        if not (is_number and rule.least <= value <= rule.most) or (rule.is_whole and value % 1):
            kind = "a whole number" if rule.is_whole else "a number"
            raise Refusal("invalid", f"{name} must be {kind} from {rule.least} to {rule.most}.")
        differing[name] = int(value) if rule.is_whole else float(value)
    return differing


def describe(name: str, before: float | None, after: float | None) -> tuple[str, str, str]:
    """Return a rule's label, and two of its values in words."""
    rule = RULES.get(name) or Rule(name.replace("_", " "), "", 0, 0)
    return rule.label, rule.in_words(before).strip(), rule.in_words(after).strip()


def _plain(number: Decimal) -> float:
    return float(number) if number % 1 else int(number)
