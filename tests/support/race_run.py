"""Uploads and checks race copies, merges, batches, freezes and withdrawals, on PostgreSQL.

It runs in a server's Django. Every statement is delayed a little, so that transactions overlap.
"""

import io
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from threading import Event

import numpy as np
from django.conf import settings
from django.db import OperationalError, connection, transaction

from collector.campaigns.models import Speaker
from collector.checks import scheduling, working_copies
from collector.checks.jobs import REMAKE_WORKING_COPY
from collector.checks.models import FingerprintKey, RhythmKey
from collector.core import sql
from collector.core.refusals import Refusal
from collector.corpus.selection import Choice
from collector.jobs import queue
from collector.jobs.models import Job
from collector.jobs.runner import run_job
from collector.privacy.withdrawal import withdraw
from collector.recordings import credit, merges, speaker_flags
from collector.recordings.models import Recording
from collector.releases import building
from collector.releases.models import Item
from qc.audio.decode import decode
from qc.flags import DEEP_CHECKS
from qc.rules import Rules
from tests.collector.payouts.invariants import Erasures, entitlement, given
from tests.support import pay
from tests.support.clips import speech, spliced, wav
from tests.support.factories import App, make_campaign, make_staff, measured
from tests.support.releases import licensed
from tests.support.server import until

PEOPLE, TAKES_EACH, WORKERS, LEAVING = 9, 4, 5, 2
WAITING = "SELECT 1 FROM pg_locks WHERE NOT granted"


@cache
def _speech():
    return np.concatenate([decode(io.BytesIO(speech(n)), Rules()) for n in range(1, 7)])


def _with_delays(work, *arguments):
    def delayed(execute, *statement):
        time.sleep(random.uniform(0, 0.004))
        return execute(*statement)

    try:
        with connection.execute_wrapper(delayed):
            return work(*arguments)
    finally:
        connection.close()


class Race:
    """People come in pairs, and both of a pair send the same speech as their first take.

    The last has finished before the others begin and is never merged, so somebody can be paid.
    """

    def __init__(self, seed):
        self.seed, self.chance = seed, random.Random(seed)
        self.campaign = licensed(make_campaign(f"race-{seed}", checks_off=list(DEEP_CHECKS)))
        pay.set_rates(self.campaign, required_s=1)
        self.coordinator = make_staff(self.campaign, "coordinator")
        self.apps = [App(self.campaign) for _ in range(PEOPLE)]
        self.speakers = [app.speaker.pk for app in self.apps]
        for app in self.apps:
            pay.give_details(app.speaker)
        self.stimuli = list(self.campaign.pool.values_list("stimulus", flat=True))
        self.firsts, self.done, self.broken, self.over = {}, Counter(), [], Event()
        self.sent_some = [Event() for _ in range(PEOPLE)]

    def run(self):
        self.speak(PEOPLE - 1)
        while self._unchecked():
            run_job(queue.first_due("fast") or queue.first_due("slow"))
        repeated = [self.merge, self.approve, self.freeze, self.compare_credit]
        with ThreadPoolExecutor(PEOPLE + LEAVING + WORKERS + len(repeated)) as pool:
            people = [pool.submit(_with_delays, self.speak, n) for n in range(PEOPLE - 1)]
            people += [pool.submit(_with_delays, self.leave, n) for n in range(LEAVING)]
            others = [pool.submit(_with_delays, self.work) for _ in range(WORKERS)]
            others += [pool.submit(_with_delays, self.repeat, action) for action in repeated]
            wait(people)
            while self._unchecked() and not any(each.done() for each in others):
                time.sleep(0.1)
            self.over.set()
            for each in people + others:
                each.result()
        self.compare_credit()
        self.judge()

    def speak(self, number):
        for turn in range(TAKES_EACH):
            who = number if turn else number // 2
            samples = spliced(_speech(), [self.seed, who, turn], 8)
            audio = wav(samples[321:] * 0.6 if number % 2 else samples)
            answer = self.apps[number].put(audio, self.stimuli[turn])
            self.done[f"uploads answered {answer.status_code}"] += 1
            may_have_left = number < LEAVING and answer.status_code in (401, 404, 410, 503)
            self.expect(answer.status_code == 201 or may_have_left, f"{answer.content}")
            if turn == 1:
                self.sent_some[number].set()
            if answer.status_code == 201 and not turn:
                self.firsts[number] = answer.json()["id"]

    def leave(self, number):
        self.sent_some[number].wait(120)
        time.sleep(self.chance.uniform(0, 1))
        speaker = Speaker.objects.get(pk=self.speakers[number])
        withdraw(speaker, Speaker.objects.filter(pk=speaker.pk))
        self.done["withdrawals"] += 1

    def work(self):
        while not self.over.is_set():
            if job := queue.first_due("fast") or queue.first_due("slow"):
                run_job(job)
            else:
                time.sleep(0.02)

    def repeat(self, action):
        while True:
            with suppress(Refusal):
                action()
            if self.over.wait(random.uniform(0.2, 1)):
                return

    def merge(self):
        one, other = (
            Speaker.objects.get(pk=pk) for pk in self.chance.sample(self.speakers[:-1], 2)
        )
        merges.unmerge(one) if one.merged_into_id else merges.merge(one, other)
        self.done["merges and their undoing"] += 1

    @transaction.atomic
    def approve(self):
        self.campaign.lock()
        for payment in pay.approve(self.campaign, self.coordinator).payments.all():
            person = payment.speaker
            is_earned = given(speaker__in=person.same_person()) == entitlement(person, Erasures())
            self.expect(is_earned or person.kept_ms, "a payment was not what had been earned")
        self.done["batches"] += 1

    def freeze(self):
        if not self.campaign.releases.filter(archives__state__in=building.UNDER_WAY).exists():
            building.start(self.campaign, None, Choice(with_unfinished=True), "nemo")
            self.done["freezes"] += 1

    @transaction.atomic
    def compare_credit(self):
        """Whoever has the lock alone must find every person's credit as it should be."""
        self.campaign.lock()
        rows = (self.campaign.speakers, self.campaign.recordings)
        before = [set(each.values_list("pk", "credited_ms")) for each in rows]
        credit.settle(self.campaign.recordings.all())
        after = [set(each.values_list("pk", "credited_ms")) for each in rows]
        self.expect(before == after, "stored credit was wrong")

    def judge(self):
        takes = self.campaign.recordings
        for number in range(LEAVING, PEOPLE - 1, 2):
            pair = takes.filter(uuid__in=[self.firsts[number], self.firsts[number + 1]])
            first, later = pair.order_by("pk")
            self.expect(later.status == "held" and not later.credited_ms, "a copy earned")
            blamed = first.flags.filter(name="duplicate", evidence__of=str(later.uuid))
            self.expect(not blamed.exists(), "the first of two copies was flagged")
            self.done["pairs of copies"] += 1
        gone, kept = self.speakers[:LEAVING], Recording.objects.values("pk")
        self.expect(not takes.filter(speaker__in=gone).exists(), "a take outlived a withdrawal")
        expected = (PEOPLE - LEAVING) * TAKES_EACH
        self.expect(takes.exclude(status="pending").count() == expected, "a take was lost")
        for table in (FingerprintKey, RhythmKey, Item):
            strays = table.objects.exclude(recording_id__in=kept)
            self.expect(not strays.exists(), f"an erased take is still in {table.__name__}")
        counted = sum(self.campaign.pool.values_list("recorded", flat=True))
        self.expect(counted == expected, "the pool miscounts its takes")
        for kind, error in Job.objects.exclude(error="").values_list("kind", "error"):
            self.expect(False, f"{kind}: {error}")

    def expect(self, holds, otherwise):
        if not holds:
            self.broken.append(f"seed {self.seed}: {otherwise}")

    def _unchecked(self):
        jobs = Job.objects.filter(kind__in=["fast_check", "copy_search"], error="")
        return jobs.exclude(state="done").exists()


def who_waits():
    """Returns whether each of several locks waits, while a take of a merged speaker has its own."""
    campaign = make_campaign("waiting")
    survivor, merged, other = (App(campaign).speaker for _ in range(3))
    merges.merge(Speaker.objects.get(pk=merged.pk), survivor)  # `merged` does not know of it.
    wanted = {"survivor": survivor, "someone else": other, "campaign": campaign}

    def waits(subject):
        try:
            with transaction.atomic():
                sql.change("SET LOCAL lock_timeout = 50")
                subject.lock()
        except OperationalError:
            return True
        return False

    with transaction.atomic(), ThreadPoolExecutor(1) as pool:
        merged.lock()
        return {name: pool.submit(_with_delays, waits, it).result() for name, it in wanted.items()}


def rows_of_two_writers():
    """Returns the rows left by two who write the same one at once, and hold no person's lock."""
    campaign = make_campaign("twice")
    take = measured(App(campaign).speaker, 5)
    scheduling.request_deep_checks([take])
    take.flags.create(name="misread", holds=False)
    imported = Recording.objects.filter(pk=measured(App(campaign).speaker, 5).pk)
    imported.update(speaker=None)

    def overlap(write, *arguments):
        with ThreadPoolExecutor(1) as pool:
            with transaction.atomic():
                write(*arguments)
                other = pool.submit(_with_delays, transaction.atomic(write), *arguments)
                until(lambda: other.done() or sql.rows(WAITING), "the other writer")
            other.result()

    overlap(speaker_flags.update_flags, [take.speaker_id])  # As another's sentence can call for.
    overlap(working_copies.request_remake, imported.get().pk)
    return [take.speaker.flags.count(), Job.objects.filter(kind=REMAKE_WORKING_COPY).count()]


def main(races):
    settings.ALLOWED_HOSTS = ["testserver"]
    done, broken = Counter(), []
    for seed in range(races):
        race = Race(seed)
        race.run()
        done, broken = done + race.done, broken + race.broken
    found = {"done": done, "broken": broken, "waits": who_waits(), "rows": rows_of_two_writers()}
    [(deadlocks,)] = sql.rows("SELECT sum(deadlocks)::int FROM pg_stat_database")
    print(json.dumps(found | {"deadlocks": deadlocks}))
