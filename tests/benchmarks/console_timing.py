"""Times requests through Django's whole stack, on the synthetic rows. Prints JSON."""

from collector.cli.database import start_django

start_django()

import json
import os
import statistics
import time

from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client

import collector.wsgi  # noqa: F401 - starts up as the server does
from accounts.models import User
from collector.campaigns.models import Campaign
from collector.core.storage import files
from collector.payouts.batches import next_batch
from tests.benchmarks.bench_service import p95, peak_mb
from tests.collector.access.rules import RULES
from tests.support.clips import wav
from tests.support.factories import PROFILE
from tests.support.releases import finished_archive, licensed, make_speaker, make_take
from tests.support.site_map import add_one_of_everything, address, parts_for
from tests.support.transcripts import assign

RUNS = 20
FILTERS = {
    "console/<slug>/speakers/": ["words=synthetic+99", "standing=qualified&page=20"],
    "console/<slug>/review/list/": ["status=accepted", "flag=mostly_silent", "language=bn"],
    "api/v1/speakers/<speaker_id>/stimuli": ["count=30"],
    "c/<slug>/": ["speak=bn"],
    "console/<slug>/pool/": ["words=कि&language=hi", "kind=question&view=most&page=20"],
    "console/<slug>/coverage/": ["show=missing&page=10"],
    "console/<slug>/log/": ["kind=decision&page=3"],
    "console/<slug>/transcripts/list/": ["state=verified&page=20", "batch=1"],
}


def timed(send):
    """Writes are rolled back, so that each run does the same work."""
    times, queries = [], []

    def count(execute, *arguments):
        queries.append(1)
        return execute(*arguments)

    for _ in range(RUNS + 1):
        queries.clear()
        with transaction.atomic(), connection.execute_wrapper(count):
            started = time.perf_counter()
            response = send()
            response.getvalue()
            times.append((time.perf_counter() - started) * 1000)
            transaction.set_rollback(True)
        if response.status_code == 405:
            return None
        assert response.status_code < 400, (response.status_code, response.wsgi_request.path)
    return {"median": statistics.median(times[1:]), "p95": p95(times[1:]), "queries": len(queries)}


def writes(campaign, held):
    api, console = "api/v1/campaigns/<slug>", "console/<slug>"
    joining = {"answers": held.speaker.answers, "language": "bn"}
    return {
        f"{api}/speakers": PROFILE
        | joining
        | {"consent_version": campaign.current_consent().version},
        f"{api}/speakers/<speaker_id>/withdrawal": {},
        f"{api}/review/claims": {},
        f"{api}/review/draws": {},
        f"{console}/review/listen/<draw_id>/decide": {"verdict": "pass"},
        f"{api}/review/decisions": {
            "verdict": "accept",
            "recordings": [{"id": str(held.uuid), "version": 0}],
        },
        f"{api}/pay/batches": {"digest": next_batch(campaign).digest},
        f"{api}/pay/batches/<number>/paid": {},
        f"{console}/pay/batches/<number>/download/": {"format": "xlsx"},
        f"{console}/transcripts/hand-out/": {
            "people": campaign.roles.filter(kind="reviewer")[0].user_id,
            "amount": 20,
            "unit": "recordings",
        },
        f"{console}/speakers/<speaker_id>/act": {"action": "reject", "reason": "unclear"},
    }


def small_release(campaign):
    """Of one take: the synthetic rows have no audio, and no consent that would let them in."""
    make_take(make_speaker(licensed(campaign)))
    return finished_archive(campaign)


def main():
    campaign, coordinator = (
        Campaign.objects.get(),
        User.objects.get(email="coordinator@example.org"),
    )
    held = campaign.recordings.filter(
        status="held", decisions=None, speaker__qualified_at__isnull=False
    )[0]
    speaker = held.speaker
    speaker.user = User.objects.create_guest()
    speaker.save()
    files.save(held.working_name, ContentFile(wav([0] * held.duration_ms * 16)))
    for take in speaker.recordings.all():
        files.save(take.original_name, ContentFile(os.urandom(take.size)))
    assign(held, coordinator)
    add_one_of_everything(campaign, coordinator, small_release(campaign))
    clients = {
        role: Client(HTTP_HOST="localhost") for role in ("coordinator", "reviewer", "speaker")
    }
    clients["coordinator"].force_login(coordinator)
    clients["reviewer"].force_login(campaign.staff.first().user)
    clients["speaker"].force_login(speaker.user)

    requests, bodies = {}, writes(campaign, held)
    for route, allowed in RULES.items():
        if not allowed:
            continue
        client = next(client for role, client in clients.items() if role in allowed)
        if route.endswith("/video"):
            continue  # No synthetic row has one, and it is served as audio is.
        if "/statistics" in route:
            continue  # bench_statistics times these, once there is a count to show.
        url = address(route, parts_for(campaign, speaker, held, route))
        if route.startswith("pay/"):  # Its cookie names a session that each run would roll back.
            requests[f"GET /{route}"] = timed(lambda u=url: Client(HTTP_HOST="localhost").get(u))
            continue
        for query in ["", *(f"?{each}" for each in FILTERS.get(route, []))]:
            requests[f"GET /{route}{query}"] = timed(lambda c=client, u=url + query: c.get(u))
        if route in bodies:
            kind = {"content_type": "application/json"} if route.startswith("api/") else {}
            with transaction.atomic():
                if route.endswith("/paid"):  # Only a batch that was sent can be paid.
                    client.post(url.replace("/paid", "/download"), {"format": "csv"}, **kind)
                requests[f"POST /{route}"] = timed(
                    lambda c=client, u=url, r=route, k=kind: c.post(u, bodies[r], **k)
                )
                transaction.set_rollback(True)
    answered = {name: figures for name, figures in requests.items() if figures}
    print(json.dumps({"requests": answered, "peak_mb": peak_mb(os.getpid())}))


main()
