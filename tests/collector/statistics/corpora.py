"""Rows for the statistics to count, and ways to read the tables back."""

from collector.checks.models import Draft
from collector.recordings.models import Recording
from collector.statistics import counts, report, takes


def speaker(campaign, gender="female", age=20, native="hindi", **fields):
    made = campaign.speakers.create(
        terms=campaign.current_terms(),
        gender=gender,
        answers={"native_language": native},
        **{"language": campaign.first_language.code} | fields,
    )
    made.birth_year, made.birth_month = made.joined_at.year - age, 1
    made.save()
    return made


def take(who, seconds=60, text=None, status="accepted", draft=None, **fields):
    measured = {"duration_ms": round(seconds * 1000), "voiced_ms": round(seconds * 800)}
    made = Recording.objects.create(
        campaign=who.campaign,
        speaker=who,
        size=1,
        status=status,
        **{"checked_at": who.joined_at, "language": who.language} | measured | fields,
    )
    if text is not None:
        Draft.objects.create(recording=made, text=text, **{"pieces": []} | (draft or {}))
    return made


def by_label(tables):
    """{table's key: {row's label: its one figure, or the list of several}}"""
    return {
        table.key: {label: rest if rest[1:] else rest[0] for label, *rest in table.rows}
        for table in tables
    }


def counted(campaign):
    return by_label(report.tables(counts.count(campaign, takes.read(campaign.recordings.all()))))
