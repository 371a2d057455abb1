import csv

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.signed_in import API, PEOPLE, invite

FORM = """\
Timestamp,Email Address,What is your full name?,Name of your college,\
Do you have an Android phone?,Your WhatsApp number (with country code),Which role would you like?
1/5/2026 9:00,one@example.org,Sample 1,North,Yes,+91 90000 00001,Volunteer
1/5/2026 9:01,two@example.org,Sample 2,North,Yes,09000000002,
1/5/2026 9:02,ONE@example.org,sample  1,North,Yes,9000000001,Volunteer
1/5/2026 9:03,three@example.org,Sample 3,North,No,9.19E+11,Volunteer
1/5/2026 9:04,four@example.org,,North,Yes,,Volunteer
1/5/2026 9:05,five@example.org,Sample 5,North,Yes,,Captain
1/5/2026 9:06,six@example.org,Sample 1,South,Yes,,Volunteer
1/5/2026 9:07,one@example.org,Sample 7,South,Yes,,Volunteer
"""


def upload(coordinator, text):
    form = {"sheet": SimpleUploadedFile("form.csv", text.encode()), "role": "reviewer"}
    return coordinator.post(f"{API}/invitations/sheet", form).json()


def test_good_rows_go_in_and_bad_ones_are_named_by_line(campaign, coordinator):
    outcome = upload(coordinator, FORM)
    assert list(campaign.invitations.order_by("pk").values_list("name", "kind", "phone")) == [
        ("Sample 1", "volunteer", "+91 90000 00001"),
        ("Sample 2", "reviewer", "09000000002"),
        ("Sample 1", "volunteer", ""),
    ]
    assert outcome["already_invited"] == 1
    assert [problem.split(". ")[0].rstrip(".") for problem in outcome["problems"]] == [
        "Line 5: “9.19E+11” is not a phone number",
        "Line 6: The name is missing",
        "Line 7: The role “Captain” is not volunteer, reviewer or coordinator",
        "Line 9: Sample 1 was invited with the same e-mail address",
    ]


def test_uploading_again_adds_nobody_not_even_the_revoked(campaign, coordinator):
    upload(coordinator, FORM)
    coordinator.delete(f"{API}/invitations/{campaign.invitations.first().pk}/link")
    sheet = SimpleUploadedFile("form.csv", FORM.encode())
    page = coordinator.post(PEOPLE, {"sheet": sheet, "default_role": "reviewer"})
    assert "0 invited, 4 invited before, 4 left out" in page.text
    assert campaign.invitations.count() == 3


def test_first_and_last_names_are_joined(campaign, coordinator):
    upload(coordinator, "First name;Last name\nSample;One\nSample;Two\n")
    assert {each.name for each in campaign.invitations.all()} == {"Sample One", "Sample Two"}


@pytest.mark.parametrize(
    ("text", "cause"), [("college name\nNorth\n", "header row"), ("name\n", "nothing below")]
)
def test_an_unusable_sheet_is_explained(coordinator, text, cause):
    assert cause in upload(coordinator, text)["detail"]


def test_the_links_reach_a_spreadsheet_as_text(coordinator):
    made = invite(coordinator, name="=1+1", phone="009000000001")
    text = coordinator.get(f"{PEOPLE}links.csv").content.decode("utf-8-sig")
    [row] = csv.DictReader(text.splitlines())
    assert (row["name"], row["phone"], row["link"]) == ('="=1+1"', '="009000000001"', made["link"])
    assert upload(coordinator, text)["already_invited"] == 1
