"""Today's code opens a released version's data folder, and restores its backup."""

import hashlib
import io
import json
import shutil
import tarfile
import uuid
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests

from tests.support.authenticator import code_for
from tests.support.needs import FIXTURES
from tests.support.programs import Postgres
from tests.support.server import until
from tests.upgrade.releases import RELEASES, Installation, differences


@pytest.fixture(scope="session")
def old(commit, released_tree, vad, tmp_path_factory):
    """What the released code left: a data folder, a backup, and its own reading of them."""
    folder = tmp_path_factory.mktemp("released")
    installation = Installation(folder, released_tree)
    held = installation.script(RELEASES[commit])
    held["phone"] = installation.script("format_1_phone.py")
    installation.batao("backup", folder / "backup")
    shutil.copytree(installation.data, folder / "unread")
    reading = installation.script("reading.py", json.dumps(held))
    assert_holds_everything(reading, held)
    return SimpleNamespace(
        data=folder / "unread", backup=folder / "backup", held=held, reading=reading
    )


def assert_holds_everything(reading, held):
    """Two empty readings would be equal too."""
    assert {name: take["status"] for name, take in reading["takes"].items()} == {
        **dict.fromkeys(["verified", "accepted", "merged", "unpaid"], "accepted"),
        **{"rejected": "rejected", "held": "held", "waiting": "pending"},
    }
    credit = {name: take["credited_s"] for name, take in reading["takes"].items()}
    one_person = [credit[name] for name in ("verified", "accepted", "merged")]
    assert min(one_person) > 5
    assert reading["progress"]["paid"]["credited_s"] == pytest.approx(sum(one_person))
    assert (reading["pay"]["paid"], reading["pay"]["owed"]) == ("520.00", "500.00")
    assert [it["state"] for it in reading["ledger"]["results"]] == ["paid"] * 2 + ["approved"] * 2
    assert reading["statements"]["paid"]["details"]["holder"] == held["account"]["holder"]
    assert held["account"]["number"] in [it["number"] for it in reading["rows"]["payouts.Details"]]
    assert reading["transcript"]["state"] == "verified"
    assert reading["transcript"]["document"]["segments"][0]["text"] == held["text"]
    spoken = hashlib.sha256((FIXTURES / "speech" / "take1.webm").read_bytes()).hexdigest()
    audio, export = reading["audio"]["verified"], reading["export"]
    assert audio["original"] == spoken != audio["working"]
    assert len(export["audio"]) == 4
    assert audio["working"] in export["audio"].values()
    assert held["text"] in [it["text"] for lines in export["manifests"].values() for it in lines]
    assert reading["links"] == {"pay": 200, "invitation": 200, "archive": 200}
    assert {"fast_check", "build_archive"} <= {*held["jobs"].values()}


@pytest.mark.parametrize("way", ["data folder", "backup", "backup into PostgreSQL"])
@pytest.mark.long
def test_an_upgrade_keeps_everything_and_the_work_goes_on(old, way, tmp_path):
    with ExitStack() as running:
        postgres = running.enter_context(Postgres(None, "fsync=off")) if "Post" in way else None
        today = Installation(tmp_path, **postgres.environment if postgres else {})
        if way == "data folder":
            shutil.copytree(old.data, today.data)
        else:
            today.batao("restore", old.backup)

        assert differences(old.reading, today.script("reading.py", json.dumps(old.held))) == []

        with today:
            assert_waiting_jobs_finish(today.url, old.held, (postgres or today).sql)
            assert_old_takes_are_known(today.url, old.held)
            assert_old_secrets_still_match(today.url, old.held)
            assert_a_shared_phone_goes_on(today.url, old.held["phone"])
        today.batao("audit")


def call(method, url, holder, **options):
    headers = {"Authorization": f"Bearer {holder['token']}"}
    return requests.request(method, url, headers=headers, timeout=30, **options)


def assert_waiting_jobs_finish(site, held, sql):
    def jobs():
        return sql(f"SELECT state, error FROM jobs_job WHERE id IN ({', '.join(held['jobs'])})")

    until(lambda: all(state == "done" or error for state, error in jobs()), "the waiting jobs")
    assert jobs() == [("done", "")] * len(held["jobs"])

    unindexed = "SELECT 1 FROM recordings_measurement WHERE recording_id NOT IN ({})".format(
        "SELECT recording_id FROM checks_storedrhythm UNION "
        "SELECT id FROM recordings_recording WHERE source_id IS NOT NULL"
    )
    until(lambda: not sql(unindexed), "the rhythms of the stored takes")

    take = held["takes"]["waiting"]
    checked = call("GET", site + take["url"], take).json()
    assert checked["status"] == "accepted"
    assert checked["credited_s"] > 5
    archive = requests.get(site + held["unbuilt_archive"], timeout=30)
    assert archive.status_code == 200
    with tarfile.open(fileobj=io.BytesIO(archive.content)) as tar:
        texts = [tar.extractfile(it).read().decode() for it in tar if it.name.endswith("/text")]
    assert held["text"] in "".join(texts)


def assert_old_takes_are_known(site, held):
    def send(url, take, audio):
        return call("PUT", url, take, data={"stimulus": take["stimulus"]}, files={"audio": audio})

    take, deleted = held["takes"]["accepted"], held["takes"]["deleted"]
    url = site + take["url"]
    original = call("GET", f"{url}/audio?original=true", take).content
    assert send(url, take, original).status_code == 200
    assert send(site + deleted["url"], deleted, original).status_code == 410

    # The working copy has other bytes, so only the stored fingerprint can find it.
    again = url.replace(take["id"], str(uuid.uuid4()))
    assert send(again, take, call("GET", f"{url}/audio", take).content).status_code == 201
    until(lambda: call("GET", again, take).json()["status"] != "pending", "the copy's check")
    copy = call("GET", again, take).json()
    assert (copy["status"], copy["flags"]) == ("held", ["duplicate"])


def assert_old_secrets_still_match(site, held):
    """What was hashed or encrypted with the secret key: a join, a bank account, a second factor."""
    campaign = f"{site}/api/v1/campaigns/{held['slug']}"
    paid, owed = held["speakers"]["paid"], held["speakers"]["owed"]
    joined = call("POST", f"{campaign}/speakers", paid, json=held["application"])
    assert joined.json()["id"] == paid["id"]

    account = held["account"] | {"holder": "Asha Devi"}  # The stored name is no longer taken.
    call("PUT", f"{site}/api/v1/speakers/{owed['id']}/pay/details", owed, json=account)
    cookies = {"sessionid": held["session"]}
    sharing = requests.get(f"{campaign}/pay/waiting/shared", cookies=cookies, timeout=30).json()
    assert [it["payee"]["speaker"] for it in sharing["results"]] == [owed["id"]]

    auth, user = f"{site}/api/auth/app/v1/auth", held["two_factor"]
    password = {"email": user["login"], "password": user["password"]}
    halfway = requests.post(f"{auth}/login", json=password, timeout=30)
    assert halfway.status_code == 401
    headers = {"X-Session-Token": halfway.json()["meta"]["session_token"]}
    code = {"code": code_for(user["key"])}
    signed_in = requests.post(f"{auth}/2fa/authenticate", json=code, headers=headers, timeout=30)
    assert signed_in.status_code == 200, signed_in.text


def assert_a_shared_phone_goes_on(site, phone):
    """Its token and its code reach all whom they reached, until one of them takes a new code."""
    api = f"{site}/api/v1"

    def names(holder):
        return [it["name"] for it in call("GET", f"{api}/campaigns/family/speakers", holder).json()]

    def opened(code):
        return names(requests.post(f"{api}/recover", json={"code": code}, timeout=30).json())

    assert names(phone) == opened(phone["code"]) == ["A", "B", "C"]
    own = call("POST", f"{api}/speakers/{phone['second']}/recovery-code", phone).json()["code"]
    assert (opened(own), opened(phone["code"])) == (["B"], ["A", "C"])
