import pytest
from django.core.files.base import ContentFile

from collector.core.storage import files
from collector.payouts import payees
from collector.payouts.models import Details
from tests.support.factories import run_jobs
from tests.support.pay import give_details, make_speaker, set_rates, waits_for

pytestmark = pytest.mark.usefixtures("coordinator")
HOME = "/console/trial/"


@pytest.mark.parametrize("left", [None, b"aud"], ids=["missing", "damaged"])
def test_a_lost_original_is_named_with_its_speaker(client, app, vad, left):
    take = app.send(b"audio")
    files.delete(take.original_name)
    if left:
        files.save(take.original_name, ContentFile(left))
    run_jobs()
    home = client.get(HOME).text
    for told in ("1 take is missing or damaged", take.release_id, str(app.speaker), "--files"):
        assert told in home
    for untold in ("safe", "stuck", "Nothing, right now"):
        assert untold not in home

    client.post(f"{HOME}speakers/{app.speaker.pk}/act", {"action": "erase", "take": take.pk})
    assert "Nothing, right now" in client.get(HOME).text


def test_a_name_from_before_the_check_is_pointed_out_and_holds_no_pay(client, campaign):
    set_rates(campaign)
    speaker = make_speaker(campaign)
    waiting = waits_for(speaker)
    Details.objects.update(holder="आशा देवी")
    assert waits_for(speaker) == waiting
    assert "A bank may refuse the name on 1 account." in client.get(HOME).text
    own_page = client.get(payees.pay_path(speaker)).text
    assert "The bank may refuse this name" in own_page
    assert 'name="holder"' in own_page

    give_details(speaker)
    assert "may refuse" not in client.get(HOME).text + client.get(payees.pay_path(speaker)).text
