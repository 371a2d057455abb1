"""From real audio to the bank file, through the API, the checks and the pages."""

import csv
import io

import numpy as np
import pytest

from collector.jobs import queue
from collector.jobs.models import Job
from collector.operations.demo import open_demo
from qc.audio.decode import decode
from qc.rules import Rules
from stimuli.models import Stimulus
from tests.support.clips import speech, wav
from tests.support.factories import App, make_staff, run_jobs
from tests.support.pay import confirmed

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("models")]
CONSOLE = "/console/demo/"
RATE = 16000


def samples(number):
    return decode(io.BytesIO(speech(number)), Rules())


class Lab:
    """A campaign that pays 100 for six seconds, and its coordinator's browser."""

    def __init__(self, client):
        self.campaign, self.client = open_demo(), client
        # No result here rests on these, and they are slow. All else is as a new campaign has it.
        self.campaign.checks_off = ["transcript", "gender_mismatch", "quality"]
        self.campaign.save()
        self.campaign.terms.update(required_s=6, qualifying_pay=100)
        client.force_login(make_staff(self.campaign, "coordinator"))

    def speaker(self, name, **audio_by_picture):
        app = App(self.campaign, name=name)
        details = {"method": "upi", "holder": name, "number": f"{name}@bank"}
        assert app.client.put(f"{app.url}/pay/details", details, format="json").status_code == 200
        app.takes = [
            app.send(audio, Stimulus.objects.get(name__startswith=picture).pk)
            for picture, audio in audio_by_picture.items()
        ]
        while queue.due().exists():
            run_jobs(Job.LANES)
        return app

    def post(self, path, **form):
        return self.client.post(CONSOLE + path, form, follow=True)

    def pass_everyone(self):
        page = self.client.get(f"{CONSOLE}review/listen/")
        while case := page.context["case"]:
            page = self.post(f"review/listen/{case['id']}/decide", verdict="pass")

    def waiting(self, reason):
        rows = self.client.get(f"{CONSOLE}pay/waiting/{reason}/").context["rows"]
        return [row.payee.name for row in rows]

    def approve(self):
        digest = self.client.get(f"{CONSOLE}pay/next/").context["proposal"].digest
        return self.post("pay/next/", digest=digest).context.get("batch")

    def download(self, batch):
        """Returns the names in the file, which pays each of them 100."""
        file = batch and self.post(f"pay/batches/{batch.number}/download/", format="bank-csv")
        if not file or "Content-Disposition" not in file:
            return []
        rows = list(csv.DictReader(io.StringIO(file.text)))
        assert {row["amount"] for row in rows} == {"100.00"}
        return [row["name"] for row in rows]

    def pay(self):
        return self.download(self.approve())


@pytest.fixture
def lab(db, client):
    return Lab(client)


def test_files_that_are_erased_and_sent_again_are_paid_once(lab):
    accounts = []
    for name in ("first", "second", "third"):
        accounts.append(app := lab.speaker(name, market=speech(1)))
        lab.pass_everyone()
        app.client.delete(f"{app.url}/recordings/{app.takes[0].uuid}")
    assert (lab.pay(), lab.waiting("erased")) == ([], ["first"])
    for app in accounts:
        lab.post("pay/waiting/erased/", speaker=app.id)
    assert lab.pay() == ["first"]


def test_copies_wait_and_the_person_who_was_copied_does_not(lab):
    lab.speaker("honest", market=speech(1))
    take = samples(1)
    faster = np.interp(np.arange(0, len(take), 1.1), np.arange(len(take)), take)
    changed = lab.speaker("changed", market=wav(faster))
    copier = lab.speaker("copier", market=speech(1), cricket=speech(2))
    for app in (changed, copier):
        shown = app.take(app.takes[0])
        assert (shown["status"], "duplicate" in shown["flags"]) == ("held", True)
    lab.pass_everyone()
    assert (lab.waiting("voice"), lab.waiting("copy")) == ([], ["copier"])
    assert lab.pay() == ["honest"]
    copy = f"{copier.takes[0].uuid}:0"
    lab.post("review/decide", recording=copy, verdict="reject", reason="duplicate")
    assert lab.pay() == ["copier"]


def test_neither_a_synthetic_voice_nor_one_relevant_sentence_is_paid_unheard(lab):
    synthetic = lab.speaker("synthetic", cricket=speech(2))
    padded = lab.speaker("padded", market=wav(np.concatenate([samples(1)[: 4 * RATE], samples(3)])))
    assert (lab.pay(), lab.waiting("unheard")) == ([], ["synthetic", "padded"])
    for app, reason in ((synthetic, "reading"), (padded, "off_topic")):
        case = lab.client.get(f"{CONSOLE}review/listen/").context["case"]
        assert case["excerpts"][1]["spans"][0][0] > 2  # From beyond the opening words.
        take = str(app.takes[0].uuid)
        assert take in lab.post(f"review/listen/{case['id']}/decide", verdict="open").text
        lab.post("review/decide", recording=f"{take}:0", verdict="reject", reason=reason)
    assert (lab.waiting("unheard"), lab.pay()) == ([], [])


def test_a_hesitant_speaker_is_paid_once_and_a_refused_one_not_at_all(lab):
    phrases = np.array_split(samples(1), 5)
    hesitant = np.concatenate([np.pad(phrase, (0, 9 * RATE)) for phrase in phrases])
    app = lab.speaker("hesitant", market=wav(hesitant))
    shown = app.take(app.takes[0])
    assert (shown["status"], shown["flags"]) == ("accepted", ["mostly_silent"])
    refused = lab.speaker("refused", cricket=speech(2))
    lab.pass_everyone()

    first = lab.approve()
    assert first.payments.count() == 2
    form = {"action": "reject", "reason": "reading"}
    confirmed(lab.client, f"{CONSOLE}speakers/{refused.speaker.pk}/act", form)
    assert lab.download(first) == ["hesitant"]

    payment = f"pay/payments/{first.payments.get(state='sent').pk}/"
    lab.post(payment, outcome="failed")
    lab.post("pay/waiting/failed/", speaker=app.id)
    retry = lab.approve()
    lab.post(payment, outcome="paid", correcting="")
    assert (retry.payments.count(), lab.download(retry), lab.pay()) == (1, [], [])
    assert app.get("pay")["summary"] == "You have been paid ₹100."
