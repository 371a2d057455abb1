"""What checks a take once it is stored: the broker, the workers, their jobs and their models."""

from collections.abc import Iterator

from django.conf import settings

from collector.celery import app
from collector.jobs.models import Job
from collector.jobs.presence import live_workers
from collector.operations.backlog import backlogs
from collector.operations.doctor.findings import Finding, fault, ok, warning
from qc.audio import silero
from qc.speech import meaning, transcription, voices
from qc.speech.listening import Plan
from qc.weights import models_dir, sha256_of

# How long a job may wait for a worker before it is worth a word.
PATIENCE_S = {"fast": 120, "slow": 3600, "deep": 24 * 3600}
FETCH = "Run `batao models fetch`, or copy the models to BATAO_MODELS_DIR."
SET_ASIDE_FIX = "Read the workers' log. The campaign's overview has the cause, and tries again."


def check_broker() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield ok("None is needed: `batao serve` runs its own workers.")
        return
    with app.connection_for_write(settings.REDIS_URL) as broker:
        broker.default_channel.client.ping()
    yield ok("Redis answers.")


def check_workers() -> Iterator[Finding]:
    live = live_workers()
    command = "batao worker" if settings.REDIS_URL else "batao serve"
    for lane in Job.LANES:
        if live[lane]:
            yield ok(f"{live[lane]} on the {lane} lane.")
        else:
            # Credit needs no deep checks, and a small server may go without them.
            level = warning if lane == "deep" else fault
            yield level(f"None on the {lane} lane.", f"Run `{command}` with {lane} in BATAO_LANES.")


def check_jobs() -> Iterator[Finding]:
    troubles = []
    for lane, backlog in backlogs().items():
        where = f"In the {lane} lane,"
        if backlog.failed:
            troubles.append(fault(f"{where} {backlog.failed} failed every try.", SET_ASIDE_FIX))
        if backlog.retrying:
            text = f"{where} {backlog.retrying} met an error and will run again."
            troubles.append(warning(text, "Read the workers' log."))
        if backlog.oldest_s > PATIENCE_S[lane]:
            text = f"{where} {backlog.due} wait, the oldest for {backlog.oldest_s / 60:.0f} min."
            level = fault if lane == "fast" else warning
            troubles.append(level(text, "Start more workers for that lane."))
    yield from troubles or [ok("None is stuck.")]


def check_models() -> Iterator[Finding]:
    """Only those of this machine's lanes. Nothing is downloaded."""
    if "fast" in settings.LANES:
        path = models_dir() / silero.MODEL.name
        if path.is_file() and sha256_of(path) == silero.MODEL.sha256:
            yield ok("The fast lane's is here.")
        else:
            yield fault(f"{path} is missing or damaged, and credit needs it.", FETCH)
    if "deep" in settings.LANES:
        plan = Plan(whisper_model=settings.WHISPER_MODEL, voice_model=settings.VOICE_MODEL)
        ready = {
            plan.whisper: transcription.is_ready(plan.whisper),
            plan.speaker_model: voices.is_ready(plan.speaker_model),
            "the sentence model": meaning.is_ready(),
        }
        if missing := [name for name, here in ready.items() if not here]:
            yield warning(f"The deep lane lacks {', '.join(missing)}.", FETCH)
        else:
            yield ok("The deep lane's are here.")
