"""kill -9 loses no acknowledged take, and counts none twice."""

import hashlib
import os
import random
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import requests

from qc.audio.analysis import analyse
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.needs import FIXTURES
from tests.support.server import Phone, Server, until


def send_until_acknowledged(phone, stimulus, audio):
    take = uuid.uuid4()

    def acknowledged():
        try:
            return phone.put(audio, stimulus, take).status_code in (200, 201)
        except requests.RequestException:
            return False

    until(acknowledged, "an acknowledgement", every_s=0.2)
    return take.hex, hashlib.sha256(audio).hexdigest()


@pytest.mark.long
def test_killing_the_server_during_uploads(tmp_path, vad, demo_folder):
    chance = random.Random(2)
    unstarted = Server(tmp_path, BATAO_LEASE_SECONDS="3", BATAO_LANES="fast")
    with unstarted.starting_from(demo_folder) as server, ThreadPoolExecutor(6) as pool:
        phones = [Phone(server) for _ in range(6)]

        def sitting(number):
            phone = phones[number]
            return [
                send_until_acknowledged(phone, s["id"], speech(number + 1)) for s in offers[number]
            ]

        offers = [phone.get("stimuli?count=10") for phone in phones]
        sittings = pool.map(sitting, range(6))
        for stored in (5, 22, 40):
            until(
                lambda n=stored: len(server.sql("SELECT 1 FROM recordings_recording")) >= n,
                "takes",
                every_s=0.01,
            )
            time.sleep(chance.uniform(0, 0.02))
            server.stop(signal.SIGKILL)
            until(lambda: not server.workers(), "the orphaned worker to leave")
            server.start()
        acknowledged = [take for takes in sittings for take in takes]
        totals = [phone.settled() for phone in phones]

        assert sorted(server.sql("SELECT uuid, sha256 FROM recordings_recording")) == sorted(
            acknowledged
        )
        for take, sha256 in acknowledged:
            original = server.data / "files/originals" / take[:2] / f"{uuid.UUID(take)}-{sha256}"
            assert hashlib.sha256(original.read_bytes()).hexdigest() == sha256
        # Each phone sent one clip ten times: its first copy earns, once.
        for number, progress in enumerate(totals, start=1):
            clip = next((FIXTURES / "speech").glob(f"take{number}.*"))
            assert progress["credited_s"] == analyse(clip, Rules()).measurements.voiced_s
            assert (progress["recordings"], progress["held"]) == (10, 9)


def test_killing_the_worker_during_a_check(server):
    samples = analyse(FIXTURES / "speech/take1.webm", Rules()).samples
    phone = Phone(server)
    worker = until(server.workers, "the worker")[0]
    take = phone.put(wav(np.tile(samples, 16000 * 590 // len(samples)))).json()["id"]
    until(
        lambda: server.sql("SELECT 1 FROM jobs_job WHERE state = 'running' AND lane = 'fast'"),
        "a check",
        every_s=0.002,
    )
    os.kill(worker, signal.SIGKILL)

    progress = phone.settled()
    assert server.sql("SELECT state, attempts FROM jobs_job WHERE lane = 'fast'") == [("done", 2)]
    assert progress["recordings"] == 1
    assert progress["credited_s"] == phone.get(f"recordings/{take}")["voiced_s"] > 300
