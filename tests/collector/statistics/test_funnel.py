import uuid

from collector.recordings.decisions import decide
from collector.recordings.models import Tombstone
from collector.releases.models import Voice
from collector.statistics import funnel
from tests.collector.statistics.corpora import speaker, take
from tests.support.factories import make_staff


def test_every_upload_is_lost_once_or_released(campaign):
    who, reviewer = speaker(campaign), make_staff(campaign, "reviewer")
    consent = campaign.consent_versions.create(version=2, release_licence="CC BY 4.0")
    Tombstone.objects.create(campaign=campaign, uuid=uuid.uuid4())
    take(who, status="pending", checked_at=None)
    take(who, status="held").flags.create(name="duplicate", holds=True)
    take(who, status="rejected", voiced_ms=None)
    rejected = take(who)
    for reason in "unclear", "off_topic":
        decide(campaign, [rejected], reviewer, "reject", reason)
    take(who)
    flagged, frozen, released = (take(who, consent=consent) for _ in range(3))
    flagged.flags.create(name="second_voice", holds=False)
    voice = Voice.objects.create(campaign=campaign, speaker=who)
    for number, (state, held) in enumerate([("final", released)] * 2 + [("frozen", frozen)]):
        release = campaign.releases.create(number=number, state=state)
        release.items.create(recording=held, voice=voice, duration_ms=1, content={})

    assert [row[:3] for row in funnel.table(campaign).rows] == [
        ["Uploaded", None, 9],
        ["Deleted or withdrawn", 1, 8],
        ["Not checked yet", 1, 7],
        ["Held for review", 1, 6],
        ["Unreadable", 1, 5],
        ["Rejected: off topic", 1, 4],
        ["Under a consent that names no release licence", 1, 3],
        ["Flagged second_voice and not reviewed", 1, 2],
        ["Not yet in a release", 1, 1],
        ["Released", None, 1],
    ]
