"""Makes campaigns, speakers and takes for tests that run in one process."""

import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.models import User
from collector.campaigns.configuration import create_campaign
from collector.campaigns.models import Speaker
from collector.campaigns.pool import add_pool
from collector.jobs import queue
from collector.jobs.runner import run_job
from collector.recordings import credit
from collector.recordings.models import Recording
from stimuli.models import Pool

PASSWORD = "a long enough password"
PROFILE = {
    "name": "Test Speaker",
    "birth_year": 2000,
    "birth_month": 5,
    "gender": "female",
    "answers": {"year_of_study": "first-year", "home_state": "goa", "native_language": "konkani"},
    "consent_version": 1,
}


def make_campaign(slug="trial", size=12, **fields):
    """Unlike a new campaign, it is open, and pays without hearing speakers."""
    usual = {"state": "open", "listen_percent": 0}
    campaign = create_campaign(slug, slug.title(), {"text": "I agree."}, **usual | fields)
    pool = Pool.objects.create(name=slug)
    for number in range(size):
        pool.stimuli.create(kind="question", name=f"q{number}", text=f"Question {number}?")
    add_pool(campaign, pool)
    return campaign


def set_language(campaign, code):
    """Gives a campaign of one language another, with all its speakers and recordings."""
    campaign.languages.update(code=code)
    campaign.speakers.update(language=code)
    campaign.recordings.update(language=code)


def make_staff(campaign, kind, email=None):
    user = User.objects.create_user(email or f"{uuid.uuid4().hex[:8]}@example.org", PASSWORD)
    campaign.roles.create(user=user, kind=kind)
    return user


def make_team(campaign, name="North", volunteer=None):
    return campaign.teams.create(name=name, volunteer=volunteer, terms=campaign.current_terms())


class App:
    """A native app with one speaker, as the API sees it."""

    def __init__(self, campaign, client=None, **profile):
        self.client = client or APIClient()
        joined = self.client.post(
            f"/api/v1/campaigns/{campaign.slug}/speakers", PROFILE | profile, format="json"
        )
        assert joined.status_code == 201, joined.json()
        self.id, self.token = joined.json()["id"], joined.json()["token"]
        self.client.credentials(HTTP_AUTHORIZATION=f"Bearer {self.token}")
        self.url = f"/api/v1/speakers/{self.id}"

    @property
    def speaker(self):
        return Speaker.objects.get(uuid=self.id)

    def get(self, path):
        response = self.client.get(f"{self.url}/{path}")
        assert response.status_code == 200, response.content
        return response.json()

    def post(self, path, **body):
        return self.client.post(f"{self.url}/{path}", body, format="json")

    def offered(self, query=""):
        return [stimulus["id"] for stimulus in self.get(f"stimuli{query}")]

    def put(self, audio, stimulus=None, take=None, **fields):
        form = {
            "audio": SimpleUploadedFile("take", audio),
            "stimulus": stimulus or self.offered()[0],
            **fields,
        }
        return self.client.put(f"{self.url}/recordings/{take or uuid.uuid4()}", form)

    def send(self, audio, stimulus=None, **fields):
        response = self.put(audio, stimulus, **fields)
        assert response.status_code == 201, response.content
        return Recording.objects.get(uuid=response.json()["id"])

    def take(self, recording):
        return self.get(f"recordings/{recording.uuid}")


def run_jobs(lanes=("fast", "slow")):
    for job in list(queue.due().filter(lane__in=lanes)):
        run_job(job.pk)


@transaction.atomic
def measured(speaker, voiced_s, stimulus=None, holds=None):
    """A recording as a check would leave it, with no audio behind it."""
    recording = Recording.objects.create(
        campaign=speaker.campaign,
        speaker=speaker,
        language=speaker.language,
        stimulus_id=stimulus,
        sha256=uuid.uuid4().hex * 2,
        size=1,
        checked_at=timezone.now(),
        duration_ms=round(voiced_s * 1250),
        voiced_ms=round(voiced_s * 1000),
    )
    if holds:
        recording.flags.create(name=holds, holds=True, evidence={"campaign": "paused"})
    credit.settle([recording])
    recording.refresh_from_db()
    return recording
