import uuid

from django.test import Client

from accounts.models import User

PEOPLE = "/console/trial/people/"
API = "/api/v1/campaigns/trial"


def signed_in(user=None):
    client = Client()
    client.user = user or User.objects.create_user(f"{uuid.uuid4().hex[:8]}@example.org")
    client.force_login(client.user)
    return client


def invite(coordinator, role="volunteer", name="Sample person", **contact):
    body = {"name": name, "role": role, **contact}
    return coordinator.post(f"{API}/invitations", body, "application/json").json()
