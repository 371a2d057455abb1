import uuid

from rest_framework.test import APIRequestFactory, force_authenticate

from accounts.models import User
from collector.privacy.deletion import delete_take
from collector.recordings import decisions
from collector.transcripts.local_copies import MOST_IDS, RecallsView
from tests.support.transcripts import change, document, segment


def ask(user, *ids):
    request = APIRequestFactory().get("/", {"id": ids})
    force_authenticate(request, user)
    return RecallsView.as_view()(request)


def test_it_names_marks_objections_and_erasures_and_no_text(take, transcript, writer, checker):
    def recalls():
        return ask(checker, take.uuid, uuid.uuid4()).data

    assert recalls() == {"gone": [], "marked": []}
    marked = document(segment(0, 0, 1500, "a dog"), segment(1, 1500, 3000, "five", personal=True))
    saved, named = change(transcript, writer, "edit", marked), str(take.uuid)
    mark = {"id": named, "version": saved.version, "last_change": str(saved.last_change)}
    assert recalls() == {"gone": [], "marked": [mark | {"personal": [[1.5, 3.0]]}]}
    for reason, gone in (("reading", []), ("personal", [named])):
        decisions.decide(take.campaign, [take], checker, "reject", reason)
        assert recalls()["gone"] == gone
    delete_take(take)
    assert recalls() == {"gone": [named], "marked": []}


def test_guests_and_bad_ids_are_refused(app, writer):
    assert ask(User.objects.get(is_guest=True)).status_code == 403
    assert ask(writer, "not an id").status_code == 400
    assert ask(writer, *(uuid.uuid4() for _ in range(MOST_IDS + 1))).status_code == 400
