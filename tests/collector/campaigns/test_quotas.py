import io
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from collector.campaigns import coverage, languages, quotas
from collector.campaigns.question_settings import set_questions
from collector.campaigns.quota_settings import put_quota, quota_rows, read_quota_sheet, set_quotas
from collector.core.refusals import Refusal
from collector.privacy import withdrawal
from collector.recordings.merges import merge
from tests.support.districts import asked, join, make_field_campaign, profile
from tests.support.factories import App, make_staff, make_team, measured
from tests.support.signed_in import signed_in

STEP, PAGE = "/console/trial/settings/quotas/", "/console/trial/coverage/"
HEADER = "state,district,gender,age_band,language,speakers,hours\n"
YEAR = timezone.now().year


@pytest.fixture
def campaign(db):
    return make_field_campaign()


@pytest.fixture
def client(coordinator):
    return coordinator


def upload(client, lines):
    sheet = SimpleUploadedFile("q.csv", (HEADER + lines).encode())
    return client.post(STEP, {"action": "upload", "sheet": sheet}, follow=True)


def load(campaign, lines):
    set_quotas(campaign, None, read_quota_sheet(campaign, "q.csv", (HEADER + lines).encode()))


def test_only_someone_who_fits_all_of_a_full_cell_is_turned_away(campaign):
    load(campaign, "Bihar,Aurangabad,F,18 to 40,Hindi,1,")
    place, young = ("bihar", "aurangabad-bihar"), {"birth_year": YEAR - 25}
    others = [{"gender": "male"}, {"birth_year": YEAR - 50}, {"language": "bn"}]
    for _ in range(2):
        assert {join(*place, **young | other).status_code for other in others} == {201}
        assert join("maharashtra", "aurangabad-maharashtra", **young).status_code == 201
        last = join(*place, **young, headers={"Accept-Language": "hi"})
    assert (last.status_code, last.json()["code"], campaign.speakers.count()) == (403, "full", 9)
    assert "बिहार, औरंगाबाद, हिन्दी, महिला, उम्र 18\N{EN DASH}40" in last.json()["detail"]


@pytest.mark.parametrize(("month", "band"), [(6, "30+"), (7, "0-29")])
def test_a_person_counts_at_the_age_at_which_they_joined(campaign, month, band):
    speaker = App(campaign, **profile(birth_year=1990, birth_month=month)).speaker
    joined = datetime(2020, 6, 15, tzinfo=UTC)
    campaign.speakers.update(joined_at=joined, qualified_at=joined)
    load(campaign, ",,,0-29,,1,\n,,,30+,,1,")
    speaker.refresh_from_db()
    assert [cell.age_band for cell in quotas.full_cells(campaign, speaker)] == [band]


def test_an_answer_that_reads_as_a_number_is_counted(campaign):
    set_questions(campaign, None, [{"label": "Class", "choices": ["12", "true"]}])
    set_quotas(campaign, None, [{"class": it, "speakers": 1} for it in (12, "true")])
    joined = [join(answers={"class": it}).status_code for it in ("12", "true") * 2]
    assert joined == [201, 201, 403, 403]


def test_hours_count_what_is_recorded_and_what_is_expected(campaign):
    load(campaign, ",Patna,,,,,0.25")
    measured(App(campaign, **profile()).speaker, 480)
    measured(App(campaign, **profile()).speaker, 60)
    assert coverage.summary(campaign).hours_missing * 3600 == pytest.approx(900 - 480 - 300)
    assert [join().status_code for _ in range(2)] == [201, 403]
    long_ago = timezone.now() - timedelta(days=8)
    campaign.speakers.update(joined_at=long_ago, last_take_at=long_ago)
    assert coverage.summary(campaign).hours_missing * 3600 == pytest.approx(900 - 480 - 60)


def test_a_lowered_quota_costs_nobody_and_merges_and_withdrawals_free_places(campaign):
    first, twin, leaver = (App(campaign, **profile()) for _ in range(3))
    load(campaign, "Bihar,,,,,2,")
    assert leaver.offered()
    merge(twin.speaker, first.speaker)
    assert join().status_code == 403
    withdrawal.withdraw(leaver.speaker, campaign.speakers.all())
    assert [join().status_code for _ in range(2)] == [201, 403]


def test_what_is_shown_can_be_set_again_with_no_change(client, campaign):
    load(campaign, 'Bihar,Aurangabad,any,18-30,,"1,200",\n,,women,60+,bn,,"1,5"\n,,,,,9.0,')
    languages.change(campaign.languages.get(code="bn"), None, code="bn-IN")
    rows = [
        {"district": "aurangabad-bihar", "age_band": "18-30", "speakers": 1200},
        {"gender": "female", "age_band": "60+", "language": "bn-IN", "hours": 1.5},
        {"speakers": 9},
    ]
    assert quota_rows(campaign) == rows
    logged = campaign.audit.count()
    downloaded = read_quota_sheet(campaign, "c.csv", client.get(f"{PAGE}?format=csv").content)
    assert not set_quotas(campaign, None, rows)
    assert not set_quotas(campaign, None, downloaded)
    assert campaign.audit.count() == logged


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (HEADER + ",Aurangabad,,,,1,", "line 2: Several choices"),
        (HEADER + "Bihar,Pune,,,,1,", "line 2: “Pune” is a choice only under Maharashtra"),
        (HEADER + ",,,Oct-19,,1,", "not an age band"),
        (HEADER + ",,,,Tamil,1,", "not one of this campaign's languages"),
        (HEADER + ",,girl,,,1,", "not a gender"),
        (HEADER + ",,,,,1,2", "not both"),
        (HEADER + ",,,,,1.000,", "not a number of speakers"),
        (HEADER + ",,,,,,nan", "not a number of hours"),
        (
            HEADER + ",,F,,,1,\n,,female,,,2,",
            "line 3: This cell has another number in q.csv, line 2",
        ),
        ("distrct,speakers\nPatna,1", "column 1, “distrct”"),
        ("district\nPatna", "needs a column headed “speakers”"),
        ("a,b\n1,2", 'header row with "speakers" or "hours"'),
    ],
)
def test_a_bad_sheet_is_refused_with_the_cause(campaign, sheet, cause):
    with pytest.raises(Refusal, match=cause):
        read_quota_sheet(campaign, "q.csv", sheet.encode())


def test_a_sheet_replaces_only_what_was_shown(client, campaign):
    def confirm(page):
        sent = {name: page.context[name] for name in ("rows", "seen")}
        return client.post(STEP, sent | {"action": "replace"}, follow=True)

    assert "2 added" in upload(client, ",Patna,,,,5,\n,Pune,,,,5,").text
    assert "line 3: “Gaya”" in upload(client, ",Patna,,,,5,\n,Gaya,,,,5,").text
    preview = upload(client, ",Patna,,,,7,")
    assert "Changed 1 (Patna: 5 speakers → 7 speakers)" in preview.text
    assert "Removed 1 (Pune: 5 speakers)" in preview.text
    client.post(STEP, {"action": "put", "cell-gender": "male", "amount": "2", "unit": "hours"})
    again = confirm(preview)
    assert "Removed 2 (Pune: 5 speakers; Male: 2 hours)" in again.text
    assert campaign.quotas.count() == 3
    confirm(again)
    assert quota_rows(campaign) == [{"district": "patna", "speakers": 7}]
    client.post(STEP, {"remove": campaign.quotas.get().pk})
    assert quota_rows(campaign) == []


def test_coverage_lists_the_most_missing_first(client, campaign):
    def cells(query=""):
        rows = client.get(PAGE + query).context["rows"]
        return [(name, tally.missing, status) for name, tally, status in rows]

    assert "has no quotas" in client.get(PAGE).text
    load(campaign, "Bihar,,,,,1,\n,Patna,,,,3,\n,Pune,,,,5,\n,,,,bn,,1")
    join()
    assert cells() == [
        ("Bengali", 1, "open"),
        ("Maharashtra, Pune", 5, "open"),
        ("Bihar, Patna", 2, "blocked"),
        ("Bihar", 0, "full"),
    ]
    assert cells("?is-state=bihar&show=missing") == [("Bihar, Patna", 2, "blocked")]
    assert coverage.summary(campaign) == coverage.Summary(4, 1, 7, 1)


def test_a_full_language_is_said_on_the_first_screen(client, campaign):
    def asked():
        pages = (client.get(f"/c/trial/?speak={code}").text for code in ("hi", "bn"))
        return ['id="eligible"' in page for page in pages]

    load(campaign, ",,,,hi,1,\n,,,,,,0.1\n,,female,,bn,0,")
    assert asked() == [True, True]
    join()
    assert asked() == [False, True]
    join(language="bn", gender="male")
    assert asked() == [False, False]
    assert not client.get("/api/v1/campaigns/trial").json()["has_room"]


def test_a_volunteer_reads_whom_their_team_needs_in_their_language(campaign):
    team = make_team(campaign, volunteer=make_staff(campaign, "volunteer"))
    volunteer, url = signed_in(team.volunteer), f"/console/trial/team/{team.pk}/"
    assert "still needed" not in volunteer.get(url).text
    load(campaign, ",Pune,,,,9,\n,Patna,male,,,,0.25\n,Patna,female,,,1,\n,Pune,male,,,0,")
    join(invite=team.code)
    page = volunteer.get(url, headers={"Accept-Language": "hi"})
    needs = page.context["needs"]
    assert (needs.wanted, needs.full) == ([("पटना, पुरुष", 3), ("पुणे", 9)], ["पटना, महिला"])
    assert "3 और" in page.text


def test_a_team_past_its_size_is_not_4_of_3(client, campaign):
    campaign.terms.update(team_size=1)
    team = make_team(campaign, volunteer=make_staff(campaign, "volunteer"))
    for _ in range(2):
        measured(App(campaign, **profile(invite=team.code)).speaker, 300)
    for path in (f"team/{team.pk}/", "people/"):
        assert "2 qualified: more than a full team" in client.get(f"/console/trial/{path}").text


def test_a_quota_on_a_removed_choice_is_said_to_lapse_and_turns_nobody_away(campaign):
    set_questions(campaign, None, [{"label": "Village", "choices": ["रामपुर", "सोनपुर"]}])
    set_quotas(campaign, None, [{"village": "रामपुर", "speakers": 0}])
    assert "no longer apply (1)" in set_questions(campaign, None, [{"label": "Village"}])[0]
    assert join(answers={"village": "रामपुर"}).status_code == 201


def test_a_quota_that_comes_back_hides_no_other_that_lapses(campaign):
    set_questions(campaign, None, [{"label": "Village", "choices": ["रामपुर", "Gaya"]}])
    set_quotas(campaign, None, [{"village": it, "speakers": 1} for it in ("रामपुर", "Gaya")])
    for only in ("रामपुर", "Gaya"):
        changes = set_questions(campaign, None, [{"label": "Village", "choices": [only]}])
        assert "no longer apply (1)" in changes[0]


def test_a_namesake_in_another_state_inherits_no_speakers(campaign):
    base = b"State,District\nBihar,Patna\nHimachal,Shimla\nChhattisgarh,Raipur\n"
    set_questions(campaign, None, asked(base + b"Himachal,Bilaspur\n"))
    assert join("himachal", "bilaspur").status_code == 201
    set_questions(campaign, None, asked(base))
    set_questions(campaign, None, asked(base + b"Chhattisgarh,Bilaspur\n"))
    set_quotas(campaign, None, [{"district": "Bilaspur", "speakers": 1}])
    assert coverage.summary(campaign).full == 0


def test_a_district_with_and_without_its_state_is_one_cell(campaign):
    other = {"state": "Maharashtra", "district": "Aurangabad", "speakers": 10}
    set_quotas(campaign, None, [{"district": "Patna", "speakers": 1}, other])
    put_quota(campaign, None, {"state": "Bihar", "district": "Patna", "speakers": 5})
    assert coverage.summary(campaign) == coverage.Summary(2, 0, 15, 0)


def test_a_merged_district_stands_for_each_of_its_rows_but_a_merged_number_does_not(campaign):
    def sheet(*merged):
        book, data = openpyxl.Workbook(), io.BytesIO()
        for row in ("district", "gender", "speakers"), ("Patna", "F", 20), (None, "M", 30):
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(data)
        return read_quota_sheet(campaign, "q.xlsx", data.getvalue())

    assert [row["district"] for row in sheet("A2:A3")] == ["patna", "patna"]
    with pytest.raises(Refusal, match="line 3: Give a number"):
        sheet("A2:A3", "C2:C3")
