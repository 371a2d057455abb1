"""Retrying phones send takes while each part of the production set-up fails in turn."""

import hashlib
import queue
import signal
import subprocess
import threading
import time
import uuid
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import redis
import requests

from tests.support.needs import ROOT
from tests.support.production import Production
from tests.support.server import BATAO, Phone, until

PHONES_AT_ONCE, TAKES_A_PHONE, PATIENCE_S = 6, 20, 300
# Rolled back with its transaction, so it counts commits, whatever the job table says.
COUNT_COMMITS = """
CREATE TABLE committed_checks (recording uuid);
CREATE FUNCTION count_check() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO committed_checks VALUES (NEW.uuid); RETURN NEW; END $$;
CREATE TRIGGER count_check AFTER UPDATE OF checked_at ON recordings_recording
    FOR EACH ROW EXECUTE FUNCTION count_check();
CREATE TABLE committed_deep_checks (recording bigint);
CREATE FUNCTION count_deep_check() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO committed_deep_checks VALUES (NEW.recording_id); RETURN NEW; END $$;
CREATE TRIGGER count_deep_check AFTER INSERT ON checks_estimate
    FOR EACH ROW EXECUTE FUNCTION count_deep_check();
"""


def faulty_production(folder, **environment):
    faulty = {"DJANGO_SETTINGS_MODULE": "tests.support.faulty_settings", "PYTHONPATH": str(ROOT)}
    faulty |= {"BATAO_LEASE_SECONDS": "3", "BATAO_LANES": "fast"}
    return Production(folder, **faulty | environment)


def kill_and_see_children_go(part):
    children = psutil.Process(part.process.pid).children(recursive=True)
    part.stop(signal.SIGKILL)
    until(lambda: not any(map(_lives, children)), "the children to die with their parent", 10)


def _lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


class FaultRun:
    """`takes` are paths. They are let go in even shares, so that every fault meets some."""

    def __init__(self, stack, worker, takes, rounds):
        self.stack, self.worker, self.sql = stack, worker, stack.postgres.sql
        self.takes, self.acknowledged, self.answers = takes, {}, []
        self.faults = rounds * [
            self.kill_a_worker_process,
            self.flush_redis,
            self.kill_the_web_server,
            self.restart_redis,
            self.stop_s3,
            self.kill_the_workers,
            self.fill_the_disk,
            self.crash_postgres,
        ]
        self._outbox, self._let_go, self._over = queue.Queue(), 0, threading.Event()

    def run(self):
        self.sql(COUNT_COMMITS)
        self._plan = []
        while len(self._plan) < len(self.takes):
            phone = Phone(self.stack.server)
            self._plan += [(phone, s["id"]) for s in phone.get(f"stimuli?count={TAKES_A_PHONE}")]
        for _ in range(PHONES_AT_ONCE):
            threading.Thread(target=self._send, daemon=True).start()
        try:
            for number, fault in enumerate(self.faults):
                self._let_takes_go(number + 0.5)
                with fault():
                    self._let_takes_go(number + 1)
                until(lambda: len(self.acknowledged) == self._let_go, "uploads", PATIENCE_S)
            with suppress(AssertionError):  # `findings` names what is left.
                until(lambda: not self._unchecked(), "the checks", PATIENCE_S, every_s=0.2)
        finally:
            self._over.set()

    def _let_takes_go(self, shares):
        while self._let_go < round(len(self.takes) * shares / len(self.faults)):
            self._outbox.put(self._let_go)
            self._let_go += 1

    def _send(self):
        while not self._over.is_set():
            with suppress(queue.Empty):
                self._send_until_acknowledged(self._outbox.get(timeout=0.1))

    def _send_until_acknowledged(self, number):
        (phone, stimulus), audio = self._plan[number], self.takes[number].read_bytes()
        take = uuid.uuid4()
        while not self._over.is_set():
            try:
                answer = phone.put(audio, stimulus, take)
            except requests.RequestException:
                self.answers.append("no answer")
            else:
                self.answers.append(_described(answer))
                if answer.ok:
                    self.acknowledged[take] = hashlib.sha256(audio).hexdigest()
                    return
            time.sleep(0.2)

    def _unchecked(self):
        return self.sql("SELECT 1 FROM jobs_job WHERE lane = 'fast' AND state <> 'done' LIMIT 1")

    def _await_work(self):
        """More checks than the two workers could have had in hand."""
        count = "SELECT count(*) FROM committed_checks"
        enough = self.sql(count)[0][0] + 3
        until(lambda: self.sql(count)[0][0] >= enough or not self._unchecked(), "work", PATIENCE_S)

    def _await_a_check(self):
        running = "SELECT 1 FROM jobs_job WHERE state = 'running'"
        until(lambda: self.sql(running) or not self._unchecked(), "a check", PATIENCE_S, 0.01)

    def _await_an_upload(self):
        known = len(self.acknowledged)
        until(
            lambda: len(self.acknowledged) > known or known == self._let_go, "an upload", 60, 0.002
        )

    @contextmanager
    def _lasting_until_felt(self):
        known = len(self.answers)
        yield
        until(lambda: "503" in self.answers[known:], "a 503 with Retry-After")

    @contextmanager
    def kill_a_worker_process(self):
        yield
        self._await_an_upload()
        self._await_a_check()
        psutil.Process(self.worker.process.pid).children()[0].kill()

    @contextmanager
    def kill_the_workers(self):
        yield
        self._await_an_upload()
        self._await_a_check()
        kill_and_see_children_go(self.worker)
        self.worker.start()
        self._await_work()

    @contextmanager
    def kill_the_web_server(self):
        yield
        self._await_an_upload()
        kill_and_see_children_go(self.stack.server)
        self.stack.server.start()

    @contextmanager
    def flush_redis(self):
        yield
        until(lambda: len(self.acknowledged) == self._let_go, "uploads", PATIENCE_S, 0.002)
        with redis.Redis.from_url(self.stack.redis.url) as broker:
            broker.flushall()

    @contextmanager
    def restart_redis(self):
        self._await_an_upload()
        self._await_a_check()
        self.stack.redis.stop(signal.SIGKILL)
        yield
        self._await_an_upload()
        self.stack.redis.start()
        self._await_work()

    @contextmanager
    def stop_s3(self):
        self._await_an_upload()
        self.stack.s3.stop(signal.SIGKILL)
        with self._lasting_until_felt():
            yield
        self.stack.s3.start()

    @contextmanager
    def fill_the_disk(self):
        (marker := self.stack.server.folder / "disk-is-full").touch()
        with self._lasting_until_felt():
            yield
        marker.unlink()

    @contextmanager
    def crash_postgres(self):
        self._await_an_upload()
        self._await_a_check()
        self.stack.postgres.stop(signal.SIGQUIT)  # No checkpoint: it must recover from its log.
        with self._lasting_until_felt():
            yield
        page = requests.get(f"{self.stack.server.url}/c/demo/", timeout=30)
        self.answers.append(_described(page))
        self.stack.postgres.start()
        self._await_work()

    def deep_findings(self):
        """As `findings`, for the slow and deep lanes, once they have finished."""
        kinds = "'copy_search', 'deep_check', 'match_voices'"
        left = f"SELECT kind, error FROM jobs_job WHERE state <> 'done' AND kind IN ({kinds})"
        with suppress(AssertionError):
            until(lambda: not self.sql(left), "the deep checks", 3 * PATIENCE_S, 1)
        commits = Counter(pk for (pk,) in self.sql("SELECT recording FROM committed_deep_checks"))
        takes = self.sql("SELECT id FROM recordings_recording")
        waiting = "SELECT count(*) FROM checks_speakerchecks WHERE stage <> 'done'"
        return {
            "slow and deep jobs left": self.sql(left)[:5],
            "not deep-checked exactly once": sum(commits[pk] != 1 for (pk,) in takes),
            "speakers whose pay still waits for checks": self.sql(waiting)[0][0],
            "workers that deadlocked": self.worker.log_path.read_text().count("deadlock detected"),
        }

    def findings(self):
        """Each is a count or a list of broken promises, and so should be empty."""
        rows = self.sql("SELECT uuid, sha256, status FROM recordings_recording")
        commits = Counter(take for (take,) in self.sql("SELECT recording FROM committed_checks"))
        audit = subprocess.run(
            [BATAO, "audit", "--grace", "0"],
            env=self.stack.server.environment,
            capture_output=True,
            text=True,
        )
        expected = {"200", "201", "503", "no answer"}
        return {
            "never acknowledged": len(self.takes) - len(self.acknowledged),
            "lost, changed or stray": len({row[:2] for row in rows} ^ self.acknowledged.items()),
            "not checked exactly once": sum(commits[take] != 1 for take in self.acknowledged),
            "rejected or pending": sum(row[2] not in ("accepted", "held") for row in rows),
            "wrong answers": sorted(set(self.answers) - expected),
            "audit faults": audit.returncode and (audit.stdout + audit.stderr)[-1000:],
        }


def _described(answer):
    bare = answer.status_code == 503 and "Retry-After" not in answer.headers
    return f"{answer.status_code}{' with no Retry-After' * bare}"
