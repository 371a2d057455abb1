"""Gives the few figures that the database adds up at once, to show until a full count ends."""

from collections import Counter
from operator import itemgetter

from django.db.models import BigIntegerField, Count, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording
from collector.statistics import report
from collector.statistics.tables import Table, percent


def tables(campaign: Campaign, language: str = "") -> list[Table]:
    """Return the totals of accepted recordings, and those by language and by gender."""
    spoken = Q(language=language) if language else Q()
    # Naming both kinds of speech lets the index answer.
    accepted = campaign.recordings.filter(
        spoken, status=Recording.Status.ACCEPTED, is_read__in=[False, True]
    )
    styles = accepted.values_list("is_read", "language")
    amounts = styles.annotate(
        recordings=Count("*"), ms=Sum("duration_ms", default=0), voiced=Sum("voiced_ms", default=0)
    )
    names, sums, rows = dict(campaign.languages.values_list("code", "name")), Counter[str](), []
    for is_read, code, recordings, ms, voiced_ms in amounts.order_by("is_read", "language"):
        sums.update(recordings=recordings, ms=ms, voiced_ms=voiced_ms, read_ms=ms * is_read)
        minutes = round(ms / 60_000, 3)
        rows.append([names.get(code, code), report.STYLES[is_read], recordings, minutes])
    rows.sort(key=itemgetter(0))
    genders = _speakers_by_gender(campaign, accepted)
    sums["speakers"] = genders.total()
    shares = [
        [gender.capitalize(), speakers, percent(speakers, genders.total(), 3)]
        for gender, speakers in genders.most_common()
    ]
    columns = ["Language", "Speech", "Recordings", "Minutes"]
    return [
        Table("totals", "Totals", ["Figure", "Value"], report.amounts(sums)),
        Table("languages", "Languages and kinds of speech", columns, rows),
        Table("gender", "Gender", ["Gender", "Speakers", "% of speakers"], shares),
    ]


def _speakers_by_gender(campaign: Campaign, recordings: QuerySet[Recording]) -> Counter[str]:
    """Count the people who made the recordings. Merged speakers have the survivor's gender."""
    spoke = campaign.speakers.filter(pk__in=recordings.values("speaker"))
    genders = spoke.values_list(Coalesce("merged_into__gender", "gender"))
    people = Count(Coalesce("merged_into", "pk", output_field=BigIntegerField()), distinct=True)
    return Counter(dict(genders.annotate(people=people).order_by()))
