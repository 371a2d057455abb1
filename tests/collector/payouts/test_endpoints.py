from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from collector.payouts import details
from collector.recordings.merges import merge
from tests.support.factories import App, make_staff, make_team, measured
from tests.support.pay import earnings, give_details, make_speaker, set_rates

PAY = "/api/v1/campaigns/trial/pay"
UPI = {"method": "upi", "holder": "Sample holder", "number": "sample.one@bank"}


def signed_in(user):
    client = APIClient()
    client.force_login(user)
    return client


def test_from_giving_details_to_paid(app, coordinator):
    measured(app.speaker, 360)
    staff = signed_in(coordinator)
    assert staff.get(PAY).json()["waiting"][0]["reason"] == "missing"
    as_number = app.client.put(f"{app.url}/pay/details", UPI | {"number": 123}, format="json")
    assert "leading zeros" in as_number.json()["detail"]
    given = app.client.put(f"{app.url}/pay/details", UPI, format="json")
    assert given.json()["masked"] == "••••.one@bank"

    shown = staff.get(f"{PAY}/next").json()
    assert shown["total"] == "510.10"
    approvals = [staff.post(f"{PAY}/batches", shown, format="json") for _ in range(2)]
    assert [answer.status_code for answer in approvals] == [201, 409]
    file = staff.post(f"{PAY}/batches/1/download", {"format": "csv"}, format="json").content
    header, line = file.splitlines()
    result = SimpleUploadedFile("result.csv", header + b",status\n" + line + b",paid")
    assert staff.post(f"{PAY}/batches/1/result", {"file": result}).json()["paid"] == 1
    assert staff.post(f"{PAY}/batches/1/paid").json()["paid"] == "510.10"

    pay = app.get("pay")
    assert (pay["paid"], pay["owed"], pay["has_details"]) == ("510.10", "0.00", True)
    assert [line["amount"] for line in pay["statement"]] == ["510.10"]
    assert "sample.one" not in str(pay)
    assert APIClient().get(pay["link"]).status_code == 200
    staff.post(f"{PAY}/revocations", {"speaker": app.id}, format="json")
    assert APIClient().get(pay["link"]).status_code == 404


def test_failing_allowing_and_settling(campaign, coordinator):
    set_rates(campaign, waits_for_team=True)
    speaker, short = make_speaker(campaign, team=make_team(campaign)), make_speaker(campaign, 30)
    campaign.state = "closed"
    campaign.save()
    staff = signed_in(coordinator)
    assert staff.post(f"{PAY}/closing/teams").json()["settled"] == 1
    assert staff.post(f"{PAY}/closing", {"each": "75"}, format="json").json()["settled"] == 1
    staff.put(f"{PAY}/speakers/{short.uuid}/settlement", {"amount": "70"}, format="json")
    staff.put(f"{PAY}/speakers/{short.uuid}/details", UPI, format="json")
    staff.post(f"{PAY}/batches", staff.get(f"{PAY}/next").json(), format="json")
    staff.post(f"{PAY}/batches/1/download")
    first, second = staff.get(f"{PAY}/batches/1/payments").json()["results"]
    assert (second["amount"], second["details"]["masked"]) == ("70.00", "••••.one@bank")
    staff.put(f"{PAY}/payments/{first['id']}", {"outcome": "failed"}, format="json")
    assert not earnings(speaker).has_details
    staff.post(f"{PAY}/allowances", {"speaker": speaker.uuid, "reason": "failed"}, format="json")
    assert staff.get(f"{PAY}/next").json()["total"] == "500.00"


def test_being_merged_into_someone_gives_no_say_over_their_money(campaign, app):
    survivor = App(campaign).speaker
    given = give_details(survivor)
    merge(app.speaker, survivor)
    assert app.client.get(f"{app.url}/pay").status_code == 403
    assert app.client.put(f"{app.url}/pay/details", UPI, format="json").status_code == 403
    assert details.current(survivor) == given
    campaign.speakers.filter(pk=survivor.pk).update(user=app.speaker.user)
    assert app.get("pay")["has_details"]


def test_a_volunteer_reaches_only_their_own_teams_pay(campaign):
    volunteer = make_staff(campaign, "volunteer")
    own, other = make_team(campaign, volunteer=volunteer), make_team(campaign, "South")
    make_speaker(campaign, team=own)
    client, path = signed_in(volunteer), "/api/v1/campaigns/trial/teams/{0.pk}/pay"
    assert client.get(path.format(own)).json()["earned"] == "20.00"
    assert client.get(path.format(other)).status_code == 404
    puts = [client.put(f"{path.format(team)}/details", UPI, format="json") for team in (own, other)]
    assert [answer.status_code for answer in puts] == [200, 404]
