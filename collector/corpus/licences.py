"""Tells when two names are one licence. Names are stored as they were typed, and compared here."""

import re
import unicodedata
from collections.abc import Iterable

from collector.campaigns.models import Campaign

# Applied in order, to a name whose words and numbers are parted by single spaces.
REWRITES = (
    (r"^(https? )?(www )?creativecommons org (licenses|publicdomain)\b", "cc"),
    (r"^(cc .*\d.*) (deed|legalcode)\b.*", r"\1"),
    (r"\b(the|(public )?licen[cs]e|version|v(?= \d)|international|universal|unported)\b", ""),
    (r"\bcreative commons\b", "cc"),
    (r"\battribution\b", "by"),
    (r"\bnon ?commercial\b", "nc"),
    (r"\bshare ?alike\b", "sa"),
    (r"\bno ?deriv(ative)?s\b", "nd"),
    (r"\bcc +(zero|0)( +1( 0)?)?\b", "cczero"),  # It has only one version.
    (r"(?<=\d)( 0)+\b(?! \d)", ""),  # 4.0 is 4.
    (r"(?<=\d) +(?=\d)", "."),
    (r" ", ""),
    (r"^(cc.+)\1$", r"\1"),  # A title, and then its short form.
)


def same(first: str, second: str) -> bool:
    """Return whether two names differ only in spelling. Versions and conditions count."""
    return _key(first) == _key(second)


def names(campaign: Campaign) -> list[str]:
    """Return one name for each of the campaign's licences.

    It is spelt as in the latest consent that names it, or else as for its first source.
    """
    consents = campaign.consent_versions.order_by("-version")
    sources = campaign.sources.order_by("pk")
    by_key: dict[str, str] = {}
    for name in dict.fromkeys(
        [
            *consents.values_list("release_licence", flat=True),
            *sources.values_list("licence", flat=True),
        ]
    ):
        by_key.setdefault(_key(name), name)
    return sorted(filter(None, by_key.values()))


def name_among(known: Iterable[str], spelling: str) -> str:
    """Return the known name of a licence, or the spelling itself if it has none."""
    return next((name for name in known if same(name, spelling)), spelling)


def _key(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    spaced = "".join(" " if unicodedata.category(c)[0] in "PZC" else c for c in folded)
    key = " ".join(re.findall(r"\d+|[^\d ]+", spaced))
    for pattern, replacement in REWRITES:
        key = re.sub(pattern, replacement, key)
    return key or folded
