"""A real server with transcripts to work on, for the editor's tests and its benchmark."""

import io
import json

import numpy as np

from tests.browser.driver import expect
from tests.support.clips import speech, wav

PASSWORD = "an editor's long password"
MODULE = "(name) => import(new URL(name, document.querySelector('#editor-script').src))"


def hand_out(server, jobs):
    """Give each of {seconds, pieces, turns, click_s?} a batch, and return their ids.

    One may also have words, spans or a standard_text.
    """
    path = server.folder / "jobs.json"
    path.write_text(json.dumps(jobs))
    code = f"from tests.browser.editor_site import fill; fill({str(path)!r})"
    return server.python(code).split()


def fill(path):
    """Runs in the server's Django."""
    from pathlib import Path

    from django.core.files.base import ContentFile

    from accounts.models import User
    from collector.campaigns.models import Campaign
    from collector.checks.models import Draft
    from collector.core.storage import files
    from collector.transcripts import waveforms
    from collector.transcripts.parts import length_ms
    from tests.support.releases import licensed, make_speaker, make_take, wav_of

    campaign = licensed(Campaign.objects.get())
    writer = User.objects.create_user("writer@example.org", PASSWORD)
    for user in (writer, User.objects.create_user("checker@example.org", PASSWORD)):
        campaign.roles.create(user=user, kind="reviewer")
    picture = campaign.pool.filter(stimulus__kind="picture").first().stimulus
    for job in json.loads(Path(path).read_text()):
        spans = job.get("spans")
        take = make_take(
            make_speaker(campaign), job["seconds"], pieces=job["pieces"], stimulus=picture
        )
        Draft.objects.filter(pk=take.pk).update(
            words=job.get("words", []), standard_text=job.get("standard_text", "")
        )
        files.delete(take.working_name)
        files.save(take.working_name, ContentFile(wav_of(sound(job).tobytes())))
        turns = (
            take.turns.model(recording=take, model="a/voices", start_s=a, end_s=b, label=label)
            for a, b, label in job["turns"]
        )
        take.turns.bulk_create(turns)
        batch = campaign.transcript_batches.create(name=str(take.pk))
        campaign.transcripts.create(
            recording=take,
            batch=batch,
            transcriber=writer,
            spans=spans,
            spans_ms=spans and length_ms(spans),
        )
        if job["seconds"] > 600:  # As handing out does for long recordings.
            waveforms.peaks_of(take)
        print(take.uuid)


def sound(job):
    """Speech, over and over. A click stands alone in four seconds of silence."""
    from qc.audio.decode import decode
    from qc.rules import Rules

    voice = np.frombuffer(wav(decode(io.BytesIO(speech(1)), Rules()))[44:], "<i2")
    samples = np.resize(voice, job["seconds"] * 16_000)
    if "click_s" in job:
        at = round(job["click_s"] * 16_000)
        samples[at - 32_000 : at + 32_000] = 0
        samples[at : at + 640] = 25_000 * np.sin(np.arange(640) * np.pi / 8)
    return samples


def talk(*texts, each_s=2):
    """Two speakers take turns."""
    spans = [[n * each_s, (n + 1) * each_s] for n in range(len(texts))]
    return {
        "seconds": round(each_s * len(texts)),
        "pieces": [[*span, text] for span, text in zip(spans, texts, strict=True)],
        "turns": [[*span, str(n % 2)] for n, span in enumerate(spans)],
    }


def doubting(job, *doubtful):
    """Time the job's words evenly, and give these ones a low confidence."""
    words = []
    for start, end, text in job["pieces"]:
        each_s = (end - start) / len(text.split())
        for n, word in enumerate(text.split()):
            at = start + n * each_s
            words.append([at, at + each_s, word, 0.3 if word in doubtful else 0.9])
    return job | {"words": words}


def signed_in(browser, server, name):
    context = browser.new_context(viewport={"width": 1280, "height": 760}, base_url=server.url)
    page = context.new_page()
    page.goto("/console/")
    page.locator("[name=login]").fill(f"{name}@example.org")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "login" not in url)
    page.close()
    return context


def open_editor(page, job):
    page.goto(f"/console/demo/transcripts/{job}/")
    expect(page.locator("#waveform canvas").first).to_be_attached()
    return page
