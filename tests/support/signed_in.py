import uuid

from django.test import Client
from rest_framework.test import APIClient

from accounts import tokens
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


class Script:
    """A coordinator's script, which has only a token."""

    def __init__(self, user, root=API):
        self.user, self.root, self.client = user, root, APIClient()
        secret = tokens.issue_for_script(user, uuid.uuid4().hex)
        self.client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")

    def send(self, method, path, body=None, status=200, format="json", **headers):
        url = f"{self.root}/{path}".rstrip("/")
        response = getattr(self.client, method)(url, body, format=format, headers=headers)
        assert response.status_code == status, response.content
        return getattr(response, "data", None) and response.json()

    def get(self, path, status=200):
        return self.send("get", path, status=status)

    def post(self, path, status=201, key=None, **body):
        return self.send("post", path, body, status, **{"Idempotency-Key": key} if key else {})
