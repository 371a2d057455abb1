import pytest

from collector.campaigns import configuration
from collector.core.refusals import Refusal
from tests.support.signed_in import invite, signed_in


@pytest.fixture
def draft(campaign):
    campaign.state = "draft"
    campaign.save()
    return campaign


def accept(coordinator, name):
    volunteer = signed_in()
    volunteer.post(invite(coordinator, name=name)["link"])
    return volunteer.user.teams


def test_a_fee_and_currency_accepted_in_a_draft_are_kept(draft, coordinator):
    user = coordinator.user
    configuration.change_terms(draft, user, volunteer_fee=40)
    early = accept(coordinator, "Early")
    for fee in (7, 5):
        configuration.change_terms(draft, user, volunteer_fee=fee)
    with pytest.raises(Refusal, match="currency cannot change"):
        configuration.change(draft, user, currency="BDT")
    late = accept(coordinator, "Late")
    configuration.set_state(draft, user, "open")
    assert [teams.get().terms.volunteer_fee for teams in (early, late)] == [40, 5]


def test_who_accepted_before_there_were_fees_gets_those_of_the_opening(draft, coordinator):
    user, teams = coordinator.user, accept(coordinator, "Early")
    configuration.change(draft, user, currency="BDT", budget=99)
    configuration.change_terms(draft, user, volunteer_fee=400, team_bonus=100)
    with pytest.raises(Refusal, match="budget of BDT 100"):
        configuration.set_state(draft, user, "open")
    configuration.change_terms(draft, user, volunteer_fee=40, team_bonus=0)
    configuration.set_state(draft, user, "open")
    assert teams.get().terms.volunteer_fee == 40


def test_nobody_accepts_a_fee_that_they_were_not_shown(draft, coordinator):
    configuration.change_terms(draft, coordinator.user, volunteer_fee=40)
    link, volunteer = invite(coordinator)["link"], signed_in()
    shown = volunteer.get(link).context["offer"]
    configuration.change_terms(draft, coordinator.user, volunteer_fee=5)
    again = volunteer.post(link, {"offer": shown}, follow=True)
    assert "The fees changed" in again.text
    assert not draft.teams.exists()
    volunteer.post(link, {"offer": again.context["offer"]})
    assert draft.teams.get().terms.volunteer_fee == 5


@pytest.mark.parametrize(("state", "allowed"), [("draft", [True]), ("open", [False, True])])
def test_each_consent_that_is_written_allows_erased_hashes(campaign, coordinator, state, allowed):
    configuration.change(campaign, coordinator.user, state=state)
    campaign.consent_versions.update(allows_erased_hashes=False)
    configuration.change_consent(campaign, coordinator.user, text="I still agree.")
    versions = campaign.consent_versions.order_by("version")
    assert [version.allows_erased_hashes for version in versions] == allowed
