"""Runs in a server's Django: gives its campaign one of everything, and prints the ids as JSON."""

import json

from django.conf import settings
from django.core.files.base import ContentFile

from accounts import tokens
from collector.campaigns.models import Campaign
from collector.core.storage import files
from collector.jobs.models import Job
from tests.support.clips import speech, wav
from tests.support.factories import PROFILE, App, make_staff, make_team, measured
from tests.support.pay import give_details, set_rates
from tests.support.releases import finished_archive, licensed
from tests.support.server import until
from tests.support.site_map import add_one_of_everything, parts_for


def with_audio(recording):
    for name in (recording.original_name, recording.working_name):
        files.save(name, ContentFile(wav(range(16_000))))
    return recording


def main():
    settings.ALLOWED_HOSTS.append("testserver")
    Campaign.objects.update(listen_percent=0)
    campaign = Campaign.objects.get()
    set_rates(campaign)
    coordinator, _ = make_staff(campaign, "coordinator"), make_staff(campaign, "reviewer")
    team = make_team(campaign, "North", make_staff(campaign, "volunteer"))
    app, spare, leaving = (App(campaign, invite=team.code) for _ in range(3))
    take, spare_take = app.send(speech(1)), spare.send(speech(3))
    until(lambda: not Job.objects.exclude(lane="deep").exclude(state="done").exists(), "the checks")
    archive = finished_archive(licensed(campaign))
    with_audio(measured(app.speaker, 300))
    give_details(app.speaker)
    add_one_of_everything(campaign, coordinator, archive)
    held = with_audio(measured(spare.speaker, 10, holds="late"))
    path = parts_for(campaign, app.speaker, take, "api/")
    shared = {
        "spare": {"speaker_id": spare.id, "uuid": spare_take.uuid},
        "session_token": leaving.token,
        "body": PROFILE
        | {
            "stimulus": app.offered()[0],
            "invite": team.code,
            "guest_token": spare.token,
            "recordings": [{"id": held.uuid, "version": 0}],
            "speaker": app.id,
            "team": team.pk,
            "method": "upi",
            "holder": "Sample holder",
            "number": "another@bank",
        },
    }
    del shared["body"]["name"]
    staff = tokens.issue(coordinator, "account")
    roles = {
        "speaker": {"path": path, "token": app.token, "spare_token": spare.token},
        "coordinator": {"path": path, "token": staff, "spare_token": staff},
    }
    print(json.dumps({role: shared | own for role, own in roles.items()}, default=str))
