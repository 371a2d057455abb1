"""Says what a change of settings means for the people who have joined, as the console does."""

from dataclasses import asdict, dataclass
from typing import Any

from collector.campaign_files.keys import naming
from collector.campaigns import quotas, rate_settings, rule_table
from collector.campaigns.models import Campaign
from collector.checks import rule_changes
from collector.console.rates import ONCE_OPEN as KEEP_THEIR_RATES

State = Campaign.State


@dataclass(frozen=True)
class Promises:
    """What a campaign tells those who take part."""

    state: str
    consent_version: int
    rates: dict[str, Any]
    lapsed_quotas: set[int]

    @classmethod
    def of(cls, campaign: Campaign) -> "Promises":
        rates = rate_settings.current_rates(campaign)
        del rates["budget"]
        version = campaign.current_consent().version
        return cls(campaign.state, version, rates, quotas.lapsed(campaign))


def warnings(campaign: Campaign, before: Promises, state: str) -> list[str]:
    """Return a sentence for each changed promise, unless nobody has joined yet."""
    speakers = campaign.speakers.filter(imported_as=None, withdrawn_at=None)
    if not (speakers.exists() or campaign.teams.exists()):
        return []
    now, found = Promises.of(campaign), []
    if now.rates != before.rates:
        found.append(KEEP_THEIR_RATES)
    if now.consent_version != before.consent_version:
        asked = speakers.exclude(language__in=campaign.current_consent().unchanged_in).count()
        news = f"This makes version {now.consent_version} of the consent."
        found.append(f"{news} Speakers who are asked to agree again: {asked:,}.")
    if lapsed := now.lapsed_quotas - before.lapsed_quotas:
        found.append(f"Quotas that name what was removed no longer apply: {len(lapsed):,}.")
    # A file that still says "open" must not undo a pause that was made in the console.
    if state == State.OPEN and before.state in (State.PAUSED, State.CLOSED):
        found.append(f"The campaign is {before.state}, and this opens it again.")
    if state == State.CLOSED != before.state:
        found.append("Closing stops all recording, and forgets the hashes of erased takes.")
    return found


def of_rules(campaign: Campaign, wanted: dict[str, Any]) -> list[str]:
    """Return what new rules would do to the recordings. It reads them all, so hold no lock."""
    with naming("rules"):
        changes = rule_table.changes(campaign, wanted)
    if not (changes and campaign.recordings.exists()):
        return []
    figures = rule_changes.counts(asdict(rule_changes.preview(campaign, changes)))
    return [f"{label}: {count:,}." for label, count in figures.items()]
