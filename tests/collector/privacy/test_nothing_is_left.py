"""After a withdrawal from a real server, its folder is searched byte by byte."""

import re
import uuid
import zipfile

from tests.support.clips import speech
from tests.support.server import Phone, until

WORDS = ["Zebunnisa", "zebu.77@okbank", "Holderson", "quokka", "Handset-9Z", "rare-dialect"]
PRINT, EMBEDDING = b"PRNT" * 48, b"EMBD" * 48
# The deep lane's results are given, not heard.
FINDINGS_PAY_AND_RELEASE = f"""
from collector.campaigns.models import Speaker
from collector.checks import models as deep
from collector.corpus import selection
from collector.releases import building
from collector.payouts.holds import allow
from collector.recordings import decisions
from tests.support.factories import make_staff
from tests.support.pay import hear_everyone, pay

speaker, other = Speaker.objects.order_by("pk")
campaign = speaker.campaign
coordinator = make_staff(campaign, "coordinator")
speaker.name, speaker.birth_year = "Zebunnisa", 1987
speaker.answers["native_language"] = "rare-dialect"
speaker.save()
speaker.recordings.update(device={{"label": "Handset-9Z"}})
for take in speaker.recordings.all():
    deep.Draft.objects.create(recording=take, model="given", text="a quokka", pieces=[])
    deep.Embedding.objects.create(recording=take, model="given", vector={EMBEDDING})
    deep.Estimate.objects.create(recording=take, gender="female")
    take.turns.create(model="given", start_s=0, end_s=1, label="A")
    take.flags.create(name="repetitive", holds=False, evidence={{"phrase": "quokka"}})
decisions.decide(campaign, list(speaker.recordings.all()), coordinator, "accept", "")
deep.VoicePrint.objects.create(speaker=speaker, model="given", vector={PRINT}, seconds=9)
campaign.voice_matches.create(first=speaker, second=other, score=1, state="dismissed")
campaign.speaker_checks.update(stage="done")
allow(speaker, "speech", coordinator)
hear_everyone(campaign, coordinator)
pay(campaign, coordinator)
building.start(campaign, coordinator, selection.Choice(with_unfinished=True), "wav")
"""
# Each of these holds ids, sums, keyed hashes or a pseudonym, and nothing else of the speaker.
MAY_NAME_THE_STUB = {
    "campaigns_auditentry",
    "corpus_voice",
    "payouts_details",
    "payouts_payment",
    "recordings_erasedtake",
    "recordings_keptcredit",
}


def stored_bytes(folder):
    for path in folder.rglob("*"):
        if path.is_file():
            yield path.name.encode() + path.read_bytes()
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    yield from map(archive.read, archive.namelist())


def found(server, traces):
    stored = list(stored_bytes(server.data))
    return {trace for trace in traces if any(trace in content for content in stored)}


def tables_that_name(server, table, ids):
    links = server.sql(
        "SELECT t.name, k.[from] FROM sqlite_master t, pragma_foreign_key_list(t.name) k "
        "WHERE t.type = 'table' AND k.[table] = ?",
        table,
    )
    among = ",".join(map(str, ids))
    return {it for it, key in links if server.sql(f"SELECT 1 FROM {it} WHERE {key} IN ({among})")}


def wait_for_jobs(server):
    undone = "SELECT 1 FROM jobs_job WHERE lane != 'deep' AND state != 'done'"
    until(lambda: not server.sql(undone), "the jobs")


def test_nothing_is_left_but_the_ledgers_stub(server, pytestconfig):
    server.environment["PYTHONPATH"] = str(pytestconfig.rootpath)
    server.sql("UPDATE campaigns_terms SET required_s = 1, qualifying_pay = 500")
    phone, other = Phone(server), Phone(server)
    for sender, number in ((phone, 1), (phone, 2), (other, 3)):
        sender.put(speech(number)).raise_for_status()
    phone.settled(), other.settled()
    details = {"method": "upi", "holder": "Holderson", "number": "zebu.77@okbank"}
    phone.http.put(f"{phone.url}/pay/details", json=details).raise_for_status()
    for path in ("recovery-code", "session"):
        phone.http.post(f"{server.url}/api/v1/{path}").raise_for_status()
    wait_for_jobs(server)
    server.python(FINDINGS_PAY_AND_RELEASE)
    wait_for_jobs(server)
    assert server.sql("SELECT state FROM corpus_archive") == [("ready",)]

    [(user,)] = server.sql("SELECT user_id FROM campaigns_speaker WHERE id = 1")
    takes = server.sql("SELECT id, uuid, sha256 FROM recordings_recording WHERE speaker_id = 1")
    secrets = server.sql(
        "SELECT digest FROM accounts_token WHERE user_id = ?1 UNION "
        "SELECT digest FROM campaigns_recoverycode UNION SELECT session_key FROM django_session",
        user,
    )
    traces = {text.encode() for text in [*WORDS, *(it for (it,) in secrets)]} | {PRINT, EMBEDDING}
    traces |= {speech(1)[9000:9064], speech(2)[9000:9064]}
    for pk, take, sha256 in takes:
        working = phone.http.get(f"{phone.url}/recordings/{uuid.UUID(take)}/audio").content
        sound = re.search(rb"[^\0\xff]{64}", working[44:]).group()
        [(marks,)] = server.sql(
            "SELECT data FROM checks_storedfingerprint WHERE recording_id = ?", pk
        )
        traces |= {sha256.encode(), sound, marks[40:72]}
    assert found(server, traces) == traces

    assert phone.http.post(f"{phone.url}/withdrawal").json() == {"pay_link": None}
    wait_for_jobs(server)
    server.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert found(server, traces) == set()
    assert tables_that_name(server, "campaigns_speaker", [1]) == MAY_NAME_THE_STUB
    assert not tables_that_name(server, "accounts_user", [user])
    assert server.sql("SELECT DISTINCT recording_id FROM checks_fingerprintkey") == [(3,)]
    assert server.sql(
        "SELECT name, birth_year, birth_month, gender, answers, user_id, join_key "
        "FROM campaigns_speaker WHERE withdrawn_at NOT NULL"
    ) == [("", None, None, "undisclosed", "{}", None, None)]
    assert server.sql("SELECT hundredths, state FROM payouts_payment") == [(50000, "paid")]
    assert server.sql("SELECT revision FROM corpus_archive WHERE state = 'ready'") == [(1,)]
    assert len(other.get("recordings")) == 1
