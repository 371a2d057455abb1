from rest_framework.test import APIClient

from tests.support.factories import make_staff


class Desk:
    """One member of staff at the review endpoints."""

    def __init__(self, campaign, kind="reviewer"):
        self.user, self.client = make_staff(campaign, kind), APIClient()
        self.client.force_login(self.user)
        self.url = f"/api/v1/campaigns/{campaign.slug}/review"

    def get(self, path):
        return self.client.get(f"{self.url}/{path}")

    def post(self, path, **body):
        return self.client.post(f"{self.url}/{path}", body, format="json")

    def claim(self, query=""):
        response = self.post(f"claims{query}")
        assert response.status_code == 200, response.content
        return response.json()["recordings"]

    def claimed(self, query=""):
        return [case["id"] for case in self.claim(query)]

    def listed(self, query=""):
        return [row["id"] for row in self.get(f"recordings{query}").json()["results"]]

    def case(self, recording):
        return self.get(f"recordings/{recording.uuid}").json()

    def decide(self, recording, verdict="accept", version=None, **more):
        version = self.case(recording)["version"] if version is None else version
        seen = [{"id": recording.uuid, "version": version}]
        return self.post("decisions", recordings=seen, verdict=verdict, **more)

    def opine(self, recording, verdict="accept", **more):
        more["version"] = self.case(recording)["version"]
        return self.post(f"recordings/{recording.uuid}/second-opinion", verdict=verdict, **more)

    def undo(self, recording):
        version = self.case(recording)["version"]
        return self.post(f"recordings/{recording.uuid}/undo", version=version)


def ids(*recordings):
    return [str(recording.uuid) for recording in recordings]


def status(recording):
    recording.refresh_from_db()
    return recording.status
