"""Every route of the site, and a way to fill in its parts."""

import io
import re

from django.core.files.base import ContentFile
from django.db.models import F
from django.urls import URLResolver, get_resolver

from accounts.first_coordinator import setup_key
from collector.campaigns import invitations
from collector.campaigns.invitations import key_of
from collector.checks.rule_changes import propose
from collector.core.storage import files
from collector.listening.draws import draw_for
from collector.payouts.holds import waive_deep_checks
from collector.payouts.payees import pay_path
from collector.recorder.spoken_texts import store_spoken
from collector.releases import access
from collector.releases.models import Archive
from tests.support.clips import speech
from tests.support.pay import approve

PART = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + PART.sub(r"<\1>", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, route)
        else:
            yield route


def address(route, parts):
    """A part is looked up by "the word before it/its name" first, since `pk` means many things."""

    def value(match):
        before = route[: match.start()].rstrip("/").rpartition("/")[2]
        before = "drafts" if "releases/drafts/" in route[: match.start()] else before
        return str(parts.get(f"{before}/{match[1]}") or parts[match[1]])

    return "/" + PART.sub(value, route)


def parts_for(campaign, speaker, recording, route):
    """Real ids for every part of a route, from a campaign that has one of everything."""

    invitation, batch = campaign.invitations.first(), campaign.batches.first()
    payment = batch.payments.first()
    archive = Archive.objects.filter(release__campaign=campaign).first()
    draft = Archive.objects.get(release__campaign=campaign, release__is_draft=True)
    return {
        "slug": campaign.slug,
        "speaker_id": speaker.uuid if route.startswith("api/") else speaker.pk,
        "speakers/pk": speaker.pk,
        "uuid": recording.uuid,
        "team_id": speaker.team_id,
        "teams/pk": speaker.team_id,
        "staff_id": campaign.staff.first().pk,
        "payment_id": payment.pk,
        "payments/pk": payment.pk,
        "number": batch.number,
        "reason": "missing",
        "draw_id": campaign.draws.first().pk,
        "role_id": campaign.roles.filter(kind="reviewer").first().pk,
        "invitation_id": invitation.pk,
        "language_id": campaign.first_language.pk,
        "entry_id": campaign.pool.first().pk,
        "import_id": campaign.imports.first().pk,
        "system_id": campaign.systems.exclude(kind="draft").first().pk,
        "change_id": campaign.rule_changes.first().pk,
        "digest": campaign.spoken.removeprefix("spoken/").removesuffix(".mp3"),
        "token": pay_path(speaker).split("/")[2],
        "gold_id": campaign.gold_sets.first().pk,
        "batch_id": campaign.transcript_batches.first().pk,
        "archive_id": archive.pk,
        "drafts/archive_id": draft.pk,
        "download/key": access.link_key(archive.release.requests.first()),
        "setup/key": setup_key(),
        "key": key_of(invitation),
    }


def add_one_of_everything(campaign, coordinator, archive):

    invitations.invite(campaign, coordinator, invitations.validate_invitee("Invited", "volunteer"))
    propose(campaign, {"min_snr_db": 5}, coordinator)
    waive_deep_checks(campaign, coordinator)
    draw_for(campaign.speakers.filter(credited_ms__gt=F("heard_ms")).first()).save()
    approve(campaign, coordinator)
    campaign.staff.get_or_create(user=campaign.roles.filter(kind="reviewer").first().user)
    campaign.spoken = store_spoken(io.BytesIO(speech(1)))
    campaign.save()
    if not campaign.gold_sets.exists():
        campaign.gold_sets.create(name="gold", seed=1, size=1, by=[], minimum=0, per_speaker=1)
    if not campaign.transcript_batches.exists():
        campaign.transcript_batches.create(name="Batch 1")
    campaign.imports.get_or_create(name="questions.txt", outcome="3 added.")
    campaign.systems.get_or_create(name="Another system", kind="file")
    model, _ = campaign.trained_models.get_or_create(number=1, state="ready", language="en")
    files.save(model.stored_name, ContentFile(b"a model"))
    draft = campaign.releases.create(number=1, is_draft=True, state="final")
    tar = draft.archives.create(revision=0, layout="wav", form="whole", state="ready", size=5)
    files.save(tar.stored_name, ContentFile(b"a tar"))
    release = archive.release
    access.set_public(release, coordinator, True)
    access.decide_request(
        access.request_access(release, "x", "Asker", "asker@example.org", "Study"),
        coordinator,
        True,
    )
