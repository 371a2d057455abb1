"""A script reads scores and statistics, by language too."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.factories import make_campaign, make_staff, measured, run_jobs
from tests.support.signed_in import Script
from tests.support.transcripts import segment, verify


def test_a_file_is_scored_in_each_language_and_removed(db):
    campaign = make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"})
    script, writer = Script(make_staff(campaign, "coordinator")), make_staff(campaign, "reviewer")
    lines = ["unknown-id some words"]
    for code, guess in [("hi", "one two"), ("bn", "one three")]:
        take = measured(campaign.speakers.create(terms=campaign.current_terms(), language=code), 4)
        verify(take, writer, script.user, segment(0, 0, 1500, "one two"))
        lines.append(f"{take.release_id} {guess}")
    body = {"file": SimpleUploadedFile("rival.txt", "\n".join(lines).encode())}
    added = script.send("post", "scores/systems", body, 201, "multipart")
    run_jobs()
    figures = script.get("scores")["figures"]
    by_language = {it["name"]: it["scores"][-1]["wer"] for it in figures["by"]["spoken-language"]}
    assert (by_language, added["not_kept"]) == ({"Bengali": 0.5, "Hindi": 0}, ["unknown-id"])

    [system] = script.get("scores/systems")["results"]
    script.send("delete", f"scores/systems/{system['id']}", status=204)
    assert script.get("scores/systems")["results"] == []
    assert script.post("scores/systems", 400)["code"] == "invalid"


def test_statistics_are_the_pages_tables(db):
    campaign = make_campaign(size=1, languages={"hi": "Hindi", "bn": "Bengali"})
    script = Script(make_staff(campaign, "coordinator"))
    for code in ("hi", "hi", "bn"):
        measured(campaign.speakers.create(terms=campaign.current_terms(), language=code), 4)

    def uploaded(query):
        tables = {table["key"]: table for table in script.get(f"statistics{query}")["tables"]}
        return tables["funnel"]["rows"][0][2]

    assert (uploaded(""), uploaded("?language=Bengali")) == (3, 1)
    assert script.get("statistics?language=ta", 400)["code"] == "unknown_language"
