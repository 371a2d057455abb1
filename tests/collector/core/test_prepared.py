from django.db.models import F

from collector.campaigns.models import Speaker
from collector.core.prepared import prepared, prepared_update
from tests.support.factories import App


def speakers(uuid, least):
    return Speaker.objects.filter(uuid=uuid, credited_ms__gte=least).select_related("campaign")


def test_each_call_uses_its_own_arguments_and_reads_afresh(campaign):
    App(campaign), App(campaign)
    first, second = Speaker.objects.order_by("pk")
    find = prepared(speakers)
    add = prepared_update(
        lambda pk, more: (Speaker.objects.filter(pk=pk), {"credited_ms": F("credited_ms") + more})
    )
    assert find(first.uuid, 1) == []
    assert [add(first.pk, 5), add(second.pk, 7), add(-1, 1)] == [1, 1, 0]
    for speaker, credited_ms in ((first, 5), (second, 7)):
        [found] = find(speaker.uuid, 1)
        assert (found, found.uuid, found.credited_ms) == (speaker, speaker.uuid, credited_ms)
        assert found.campaign.questions == campaign.questions
