from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from collector.payouts import details, holds, payees, statements, work
from collector.recordings import credit
from collector.recordings.merges import merge
from tests.support.factories import make_campaign, make_staff, make_team, measured
from tests.support.pay import (
    confirmed,
    earnings,
    give_details,
    make_speaker,
    pay,
    set_rates,
    waits_for,
)

PAY = "/console/trial/pay/"
BANK = {"holder": "Sample holder", "number": "000123456789", "provider": "SAMP0000001"}


def test_from_giving_details_to_paid(campaign, console):
    speaker, phone = make_speaker(campaign, payable=False), Client()
    link = console.get(f"{PAY}waiting/missing/").context["rows"][0].link
    assert "IFSC has 11" in phone.post(f"{link}?method=bank", BANK | {"provider": "1"}).text
    refused = phone.post(f"{link}?method=bank", BANK | {"holder": "<b>Sample</b>"}).text
    assert "Leave out signs" in refused
    assert "<b>" not in refused
    page = phone.post(f"{link}?method=bank", BANK, follow=True).text
    assert "••••6789" in page
    assert "000123456789" not in page

    shown = {"digest": console.get(f"{PAY}next/").context["proposal"].digest}
    assert console.post(f"{PAY}next/", shown).url == f"{PAY}batches/1/"
    assert "Nothing was approved" in console.post(f"{PAY}next/", shown, follow=True).text
    file = console.post(f"{PAY}batches/1/download/")
    assert file["Content-Disposition"] == 'attachment; filename="trial-batch-1.xlsx"'
    unread = {"file": SimpleUploadedFile("result.csv", b"a,b")}
    assert "needs a header" in console.post(f"{PAY}batches/1/result/", unread, follow=True).text
    console.post(f"{PAY}batches/1/paid/")
    assert earnings(speaker).paid == 500


def test_allowing_settling_and_correcting(campaign, coordinator, console):
    short, speaker = make_speaker(campaign, 150), make_speaker(campaign)
    give_details(speaker, f"sample{short.pk}@bank")
    assert short.pseudonym in console.get(f"{PAY}waiting/shared/").text
    console.post(f"{PAY}waiting/shared/", {"speaker": speaker.uuid})
    payment = pay(campaign, coordinator).payments.get()
    console.post(f"{PAY}payments/{payment.pk}/", {"outcome": "failed", "correcting": ""})
    assert waits_for(speaker) == ["failed"]
    campaign.state = "closed"
    campaign.save()
    confirmed(console, f"{PAY}closing/", {"action": "short", "least_s": 0})
    assert earnings(short).owed == 250
    confirmed(console, f"{PAY}speakers/{short.pk}/", {"action": "settle", "amount": "99"})
    assert earnings(short).owed == 99


def test_a_link_stops_when_altered_revoked_or_old(campaign, console, monkeypatch):
    speaker, other = make_speaker(campaign), make_speaker(campaign)
    link, phone = payees.pay_path(speaker), Client()
    assert phone.get(link.replace(f"s{speaker.pk}.", f"s{other.pk}.")).status_code == 404
    console.post(f"{PAY}speakers/{speaker.pk}/", {"action": "revoke"})
    assert phone.get(link).status_code == 404
    assert phone.get(payees.pay_path(speaker)).status_code == 200
    monkeypatch.setattr(payees, "LINK_LIFETIME", timedelta(0))
    assert phone.get(payees.pay_path(speaker)).status_code == 404


def test_a_merged_speakers_link_does_not_reach_the_survivor(campaign, client):
    speaker, survivor = make_speaker(campaign), make_speaker(campaign)
    merge(speaker, survivor)
    link = payees.pay_path(speaker)
    assert client.get(link).status_code == 403
    assert client.post(f"{link}?method=bank", BANK).status_code == 403
    assert details.current(survivor).method == "upi"


def test_a_volunteers_page_has_names_and_fees_only(campaign, client):
    team = make_team(campaign)
    make_speaker(campaign, 420, team, name="Sample speaker 12")
    page = client.get(payees.pay_path(team)).text
    assert "Sample speaker 12" in page
    assert not any(private in page for private in ("@bank", "7:00", "/pay/s"))
    assert "520" not in strip_tags(page)  # Random tokens in the markup can hold any digits.


def test_the_page_is_translated(campaign, client):
    assert "कमाई" in client.get(f"{payees.pay_path(make_speaker(campaign))}?language=hi").text


def grow(campaign, coordinator):
    team = make_team(campaign)
    give_details(team)
    speaker = make_speaker(campaign, team=team)
    campaign.decision_pay = 2
    campaign.save()
    work.note_hearing(
        campaign, user := make_staff(campaign, "reviewer"), speaker.recordings.get().pk
    )
    give_details(user.staff_in.get(), f"staff{user.pk}@bank")
    pay(campaign, coordinator)
    for voiced_s, payable in ((300, True), (300, False), (100, True)):
        make_speaker(campaign, voiced_s, team, payable)
    give_details(make_speaker(campaign), "shared@bank")
    return speaker


def paths(speaker):
    both = ["", "next/", "volunteers/", "ledger/", "closing/", "overpaid/", "staff/"]
    both += [f"staff/{speaker.campaign.staff.first().pk}/"]
    both += [f"waiting/{reason}/" for reason in holds.REASONS]
    pages = [*both, "batches/1/", f"speakers/{speaker.pk}/", f"teams/{speaker.team_id}/"]
    endpoints = [*both, "batches", "batches/1/payments", f"speakers/{speaker.uuid}"]
    api = [f"/api/v1/campaigns/trial/pay/{path}".rstrip("/") for path in endpoints]
    return [PAY + path for path in pages] + api


def test_no_page_asks_more_of_the_database_as_a_campaign_grows(campaign, coordinator, console):
    def count(path):
        with CaptureQueriesContext(connection) as queries:
            assert console.get(path).status_code == 200
        return len(queries)

    speaker = grow(campaign, coordinator)
    grow(campaign, coordinator)
    before = {path: count(path) for path in paths(speaker)}
    grow(campaign, coordinator)
    assert {path: count(path) for path in before} == before


@pytest.mark.parametrize("role", ["reviewer", "volunteer", "another campaign's coordinator"])
def test_only_this_campaigns_coordinators_see_pay(campaign, coordinator, client, role):
    speaker, elsewhere = grow(campaign, coordinator), make_campaign("other", 0)
    own = role in ("reviewer", "volunteer")
    client.force_login(make_staff(campaign, role) if own else make_staff(elsewhere, "coordinator"))
    assert {client.get(path).status_code for path in paths(speaker)} == {404}
    assert client.get(f"/console/other/pay/speakers/{speaker.pk}/").status_code == 404


def test_a_link_does_not_pass_to_whoever_gets_its_id_after_a_restore(campaign):
    speaker = make_speaker(campaign)
    link = payees.pay_path(speaker)
    campaign.speakers.update(joined_at=timezone.now())
    assert payees.payee_for_token(link.split("/")[2]) is None
    assert payees.payee_for_token(payees.pay_path(speaker).split("/")[2]) == speaker


def test_closing_closes_and_shows_the_total_before_settling(campaign, console):
    short = [make_speaker(campaign, voiced_s) for voiced_s in (150, 60)]
    assert "Close the campaign" in console.get(f"{PAY}closing/").text
    page = console.post(f"{PAY}closing/", {"action": "close"}, follow=True)
    assert (page.context["is_closed"], "Close the campaign" in page.text) == (True, False)
    shown = console.post(f"{PAY}closing/", {"action": "short", "least_s": 0})
    assert "₹350 more to pay in all" in strip_tags(shown.text)
    assert [earnings(speaker).owed for speaker in short] == [0, 0]


@pytest.mark.parametrize(
    ("reading_s", "promise", "notes"),
    [
        (0, "Only speech in your own words counts", ["it does not count"] * 3),
        (30, "count for up to 30 seconds", ["", "only a part counts", "it does not count"]),
    ],
)
def test_a_speaker_is_told_what_reading_earns(campaign, client, reading_s, promise, notes):
    set_rates(campaign, reading_s=reading_s)
    assert "read aloud" not in client.get("/api/v1/campaigns/trial").json()["pay"]
    campaign.pool.update(kind="sentence", language="en")
    assert promise in client.get("/api/v1/campaigns/trial").json()["pay"]
    speaker = make_speaker(campaign, 0)
    takes = [measured(speaker, 20, entry.stimulus_id) for entry in campaign.pool.all()]
    speaker.recordings.update(is_read=True)
    credit.settle(takes)
    statement = statements.statement_of(speaker)
    assert [line.note.removeprefix("Read aloud, so ") for line in statement.lines] == notes
    assert promise in statement.rates
