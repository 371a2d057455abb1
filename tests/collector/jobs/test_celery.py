"""The production path: PostgreSQL behind PgBouncer, Redis over TLS, and two Celery processes."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from qc.audio.analysis import analyse
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.hosted import PgBouncer, TlsRedis, make_certificates
from tests.support.needs import FIXTURES
from tests.support.page_forms import press_at_once
from tests.support.programs import Postgres, running
from tests.support.server import BATAO, Phone, Server

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    """Not started: each test does that."""
    return TlsRedis(make_certificates(tmp_path_factory.mktemp("certificates")))


@pytest.fixture(scope="module")
def server(tmp_path_factory, vad, redis, migrated_dump):
    folder = tmp_path_factory.mktemp("production")
    with (
        Postgres() as database,
        PgBouncer(database.load(migrated_dump), pool_size=4) as pooler,
        Server(
            folder, DATABASE_URL=pooler.url, REDIS_URL=redis.url, BATAO_LEASE_SECONDS="4"
        ) as server,
    ):
        yield server


def worker(server):
    return running([BATAO, "worker", "--jobs", "2"], env=server.environment)


def test_takes_sent_while_redis_is_down_are_checked_later(server, redis):
    phone = Phone(server)
    assert phone.put(speech(1)).status_code == 201
    assert server.workers() == []
    assert "Jobs cannot be sent to Redis" in server.log
    with redis, worker(server):
        assert phone.settled()["credited_s"] > 5


def test_of_copies_checked_at_once_only_the_first_received_earns(server, redis):
    with redis:
        pairs = []
        for number in (2, 3, 4, 5):
            samples = analyse(FIXTURES / f"speech/take{number}.webm", Rules()).samples
            first, second = Phone(server), Phone(server)
            first.put(speech(number))
            second.put(wav(samples[12345:] * 0.6))
            pairs.append((first, second))
        with worker(server):
            for first, second in pairs:
                assert first.settled()["credited_s"] > 5
                assert (second.settled()["held"], second.settled()["credited_s"]) == (1, 0)


def test_one_take_sent_many_times_at_once_is_stored_once(server):
    phone, take = Phone(server), uuid.uuid4()
    stimulus = phone.get("stimuli")[0]["id"]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: phone.put(speech(6), stimulus, take).status_code, range(8))
    assert sorted(answers) == [200] * 7 + [201]
    assert phone.get("progress")["recordings"] == 1


def test_one_form_sent_many_times_at_once_acts_once(server):
    account = {"name": "Lead", "email": "lead@example.org", "password": "a long enough password"}
    answers = press_at_once(server.setup_link, {}, **account)
    assert [answer.status_code for answer in answers] == [302] * 3
    assert len({answer.cookies["sessionid"] for answer in answers}) == 1
