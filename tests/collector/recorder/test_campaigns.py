import io

from django.core.management import call_command


def test_anyone_can_read_the_questions_and_the_consent(client, campaign):
    described = client.get("/api/v1/campaigns/trial").json()
    assert (described["consent"]["version"], described["consent"]["text"]) == (1, "I agree.")
    languages = described["questions"][-1]
    assert (languages["key"], languages["required"]) == ("native_language", True)
    assert len(languages["choices"]) == 22 + 1
    assert {"value": "odia", "label": "Odia"} in languages["choices"]


def test_an_unknown_campaign_is_a_json_error(client, db):
    assert client.get("/api/v1/campaigns/none").json()["code"] == "not_found"


def test_the_schema_is_valid_openapi_and_public(client, db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    paths = client.get("/api/v1/schema").json()["paths"]
    assert {"get", "put"} <= paths["/api/v1/speakers/{speaker_id}/recordings/{uuid}"].keys()
