"""Prints as JSON what an installation holds. The argument is what its filling script printed.

This runs on released code and on today's, so it uses only names that stay: the command, the
settings module, addresses and app labels.
"""

import hashlib
import io
import json
import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import django
from django.apps import apps
from django.core.management import call_command
from django.test import Client

from collector.cli.main import main

RENAMED = {"whisper_model": "recogniser"}  # Columns.
# These told a search for copies what had been indexed since it began.
DROPPED = {("storedfingerprint", "campaign_id"), ("storedfingerprint", "serial")}
# Django makes these again for each database.
UNREAD_APPS = ("auth", "contenttypes")
# Sentences may be reworded, and a pay link is new each time.
UNREAD_KEYS = ("advice", "guidelines", "label", "link", "message", "next_step", "note")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def fetch(client, url):
    response = client.get(url)
    assert response.status_code == 200, f"{url} answered {response.status_code}"
    return response.getvalue()


def fetch_json(client, url):
    def without_wording(fields):
        if "statement" in fields:
            fields["waiting"] = len(fields["waiting"])
        return {key: value for key, value in fields.items() if key not in UNREAD_KEYS}

    return json.loads(fetch(client, url), object_hook=without_wording)


def phone(holder):
    return Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {holder['token']}")


def rows():
    return {
        model._meta.label: [
            {
                RENAMED.get(column, column): value
                for column, value in row.items()
                if (model._meta.model_name, column) not in DROPPED
            }
            for row in model._base_manager.order_by("pk").values()
        ]
        for model in apps.get_models()
        if model._meta.app_label not in UNREAD_APPS
    }


def exported(slug):
    """The first release written again: its manifests' lines, and its audio's hashes."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        options = ["--release", "1", "--format", "nemo", "--out", folder]
        main(["export", slug, *options], standalone_mode=False)
        manifests, clips = Path(folder).glob("*_manifest.json"), Path(folder).rglob("*.wav")
        return {
            "manifests": {
                path.name: [json.loads(line) for line in path.read_bytes().splitlines()]
                for path in manifests
            },
            "audio": {str(path.relative_to(folder)): sha256(path.read_bytes()) for path in clips},
        }


def read(held):
    stored = rows()  # First, since a download and an export each add a row.
    # The upgrade itself queues these.
    upgrading = ("copy_search", "release_silent_takes")
    stored["jobs.Job"] = [job for job in stored["jobs.Job"] if job["kind"] not in upgrading]
    # Now rows for each speaker. test_data.py tries the codes and the tokens that they stood for.
    stored.pop("accounts.RecoveryCode", None)
    for speaker in stored["campaigns.Speaker"]:
        speaker.pop("joined_as_id", None)
    # Now a row for each language.
    for language in stored.get("campaigns.Language", []):
        (its,) = (it for it in stored["campaigns.Campaign"] if it["id"] == language["campaign_id"])
        its |= {"language": language["code"], "language_name": language["name"]}
    # Now a row for each quota.
    for its in stored["campaigns.Campaign"] if "campaigns.Quota" in stored else []:
        its["quotas"] = [
            {"key": key, "value": value, "speakers": quota["speakers"]}
            for quota in stored["campaigns.Quota"]
            if quota["campaign_id"] == its["id"]
            for key, value in (quota["answers"] or {"gender": quota["gender"]}).items()
        ]
    stranger, coordinator = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
    coordinator.cookies["sessionid"] = held["session"]
    campaign = f"/api/v1/campaigns/{held['slug']}"
    takes = {name: take for name, take in held["takes"].items() if name != "deleted"}
    pay = fetch_json(coordinator, f"{campaign}/pay")
    # The released version paid someone who had sent a copy.
    pay["waiting"] = [it for it in pay["waiting"] if it["reason"] != "copy"]
    return {
        "rows": stored,
        "takes": {name: fetch_json(phone(take), take["url"]) for name, take in takes.items()},
        "audio": {
            name: {
                "original": sha256(fetch(phone(take), f"{take['url']}/audio?original=true")),
                "working": sha256(fetch(phone(take), f"{take['url']}/audio")),
            }
            for name, take in takes.items()
        },
        "progress": {
            name: fetch_json(phone(speaker), f"/api/v1/speakers/{speaker['id']}/progress")
            for name, speaker in held["speakers"].items()
        },
        "statements": {
            name: fetch_json(coordinator, f"{campaign}/pay/speakers/{speaker['id']}")
            for name, speaker in held["speakers"].items()
        },
        "pay": pay,
        "ledger": fetch_json(coordinator, f"{campaign}/pay/ledger"),
        "transcript": fetch_json(coordinator, f"{campaign}/transcripts/{takes['verified']['id']}"),
        "links": {name: stranger.head(url).status_code for name, url in held["links"].items()},
        "archive": sha256(fetch(stranger, held["links"]["archive"])),
        "export": exported(held["slug"]),
    }


def plain(value):
    return sha256(value) if isinstance(value, bytes | memoryview) else str(value)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
    django.setup()
    # Not by `batao serve`, whose workers would start on the waiting jobs.
    call_command("migrate", verbosity=0)
    print(json.dumps(read(json.loads(sys.argv[1])), default=plain))
