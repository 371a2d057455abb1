"""Transcripts at each stage of the work."""

import uuid

from rest_framework.test import APIClient

from collector.privacy.personal_spans import change_transcript
from collector.review.reviewer import Reviewer
from collector.transcripts import editing
from collector.transcripts.models import Transcript


def assign(recording, user):
    campaign = recording.campaign
    batch, _ = campaign.transcript_batches.get_or_create(name="First")
    transcript = campaign.transcripts.create(recording=recording, batch=batch, transcriber=user)
    editing.begin(transcript)
    return transcript


def segment(number, start, end, text, speaker=0, **fields):
    flags = {"reviewed": True, "personal": False} | fields
    return {"id": number, "start": start, "end": end, "speaker": speaker, "text": text} | flags


def document(*segments):
    return {"speakers": ["One", "Two"], "segments": list(segments)}


GOOD = document(segment(0, 0, 1500, "a dog um runs"), segment(1, 1500, 3000, "call me", 1))


class Tab:
    def __init__(self, user, take):
        self.client = APIClient()
        self.client.force_login(user)
        self.url = f"/api/v1/campaigns/trial/transcripts/{take.uuid}"
        self.opened = self.client.get(self.url).json()
        self.version = self.opened.get("version")

    def send(self, new=GOOD, action="edit", **fields):
        change = {"id": uuid.uuid4(), "version": self.version, "document": new, "action": action}
        answer = self.client.put(self.url, change | fields, format="json")
        self.version = answer.json().get("version", self.version)
        return answer.json().get("code") or answer.json()["state"]


def change(transcript, user, action, new=None, **fields):
    latest = Transcript.objects.get(pk=transcript.pk)
    made = editing.Change(uuid.uuid4(), latest.version, new or latest.document, action, **fields)
    return change_transcript(transcript.pk, Reviewer(latest.campaign, user), made)


def verify(recording, transcriber, checker, *segments):
    transcript = assign(recording, transcriber)
    change(transcript, transcriber, "submit", document(*segments))
    return change(transcript, checker, "approve")
