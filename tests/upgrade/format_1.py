"""Fills an empty installation, and prints as JSON the ids, tokens and links that people hold.

This runs only on released code. Its imports, those from `tests` too, name that code's modules,
so they must not follow a module that moves today.
"""

import json
import os
import uuid

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
django.setup()

# ruff: disable[E402, I001]
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.core.management import call_command
from django.urls import reverse
from rest_framework.test import APIClient

from collector.campaigns import invitations, invitees
from collector.corpus import choosing, releasing, sharing
from collector.jobs.models import Job
from collector.payouts import allowing, details, links
from collector.recordings import decisions
from collector.workflows.merge import merge
from tests.making import PASSWORD, PROFILE, App, make_campaign, make_staff, make_team, run_jobs
from tests.needs import FIXTURES
from tests.payouts.paying import pay, set_rates
from tests.transcripts.making import segment, verify

# ruff: enable[E402, I001]

TEXT = "बाज़ार में a woman is weighing tomatoes"
ACCOUNT = {
    "method": "bank",
    "holder": "आशा देवी",
    "number": "00123456789",
    "provider": "SBIN0001234",
}


def client():
    return APIClient(SERVER_NAME="localhost")


def send(app, name):
    recording = app.send((FIXTURES / "speech" / name).read_bytes())
    recording.refresh_from_db()
    return recording


def fill():
    campaign = make_campaign()
    campaign.consent_versions.update(release_licence="CC-BY-4.0")
    set_rates(campaign, required_s=5)
    coordinator = make_staff(campaign, "coordinator", "coordinator@example.org")
    writer = make_staff(campaign, "reviewer", "writer@example.org")
    team = make_team(campaign, volunteer=make_staff(campaign, "volunteer"))

    application = {"name": "Asha", "invite": team.code, "key": str(uuid.uuid4())}
    apps = {
        "paid": App(campaign, client(), **application),
        "merged": App(campaign, client(), name="Asha again"),
        "owed": App(campaign, client(), name="Bela"),
    }
    paid, merged, owed = apps.values()
    takes = {
        "verified": (paid, send(paid, "take1.webm")),
        "accepted": (paid, send(paid, "take2.webm")),
        "merged": (merged, send(merged, "take3.webm")),
        "rejected": (owed, send(owed, "take4.webm")),
        "unpaid": (owed, send(owed, "take5.webm")),
        "held": (owed, send(owed, "take1.webm")),
        "deleted": (owed, owed.send(b"A take that its speaker deletes.")),
    }
    owed.client.delete(f"{owed.url}/recordings/{takes['deleted'][1].uuid}")
    run_jobs()
    decisions.decide(campaign, [takes["rejected"][1]], writer, "reject", "off_topic")
    merge(merged.speaker, paid.speaker)

    details.set_details(paid.speaker, **ACCOUNT)
    details.set_details(team, "upi", "A volunteer", "volunteer@bank")
    allowing.stop_waiting_for_deep_checks(campaign, coordinator)
    pay(campaign, coordinator)

    verified = takes["verified"][1]
    verified.refresh_from_db()
    verify(verified, writer, coordinator, segment(1, 0, 4000, TEXT))
    archive = releasing.start(campaign, coordinator, choosing.Choice(), "huggingface")
    run_jobs()
    release = campaign.releases.get()
    sharing.set_public(release, coordinator, True)
    request = sharing.ask(release, "127.0.0.1", "Asker", "asker@example.org", "Study")
    sharing.answer(request, coordinator, True)

    browser = client()
    browser.post("/accounts/login/", {"login": coordinator.email, "password": PASSWORD})
    two_factor_key = generate_totp_secret()
    TOTP.activate(writer, two_factor_key)
    invitation, _ = invitations.invite(
        campaign, coordinator, invitees.checked("Invited", "volunteer")
    )

    # Nothing runs the jobs of these two.
    takes["waiting"] = (owed, send(owed, "take6.m4a"))
    unbuilt = releasing.add_archive(release, "kaldi", "whole")
    waiting = Job.objects.filter(state="waiting", lane__in=["fast", "slow"])

    return {
        "slug": campaign.slug,
        "session": browser.cookies["sessionid"].value,
        "two_factor": {"login": writer.email, "password": PASSWORD, "key": two_factor_key},
        "application": PROFILE | application,
        "account": ACCOUNT,
        "text": TEXT,
        "speakers": {name: {"id": app.id, "token": app.token} for name, app in apps.items()},
        "takes": {
            name: {
                "id": str(take.uuid),
                "url": f"{app.url}/recordings/{take.uuid}",
                "token": app.token,
                "stimulus": take.stimulus_id,
            }
            for name, (app, take) in takes.items()
        },
        "jobs": dict(waiting.values_list("pk", "kind")),
        "links": {
            "pay": links.pay_path(paid.speaker),
            "invitation": reverse("invitation", args=[invitations.key_of(invitation)]),
            "archive": f"/download/{sharing.key_of(request)}/{archive.pk}",
        },
        "unbuilt_archive": f"/download/{sharing.key_of(request)}/{unbuilt.pk}",
    }


call_command("migrate", verbosity=0)
print(json.dumps(fill()))
