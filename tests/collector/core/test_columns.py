from decimal import Decimal

from django.forms.models import model_to_dict

from collector.campaigns.models import Campaign, Speaker
from collector.core import sql
from collector.core.columns import Columns, add_unless_there
from collector.recordings.models import Recording


def test_a_row_gives_what_the_orm_would(app, campaign):
    Campaign.objects.update(budget=Decimal("12.10"), invite_only=True)
    for model in (Campaign, Speaker):
        columns, expected = Columns(model, "it"), model.objects.get()
        [row] = sql.rows(f"SELECT 1, {columns} FROM {model._meta.db_table} it")
        for name in columns.attributes:
            found, wanted = getattr(columns.last(row), name), getattr(expected, name)
            assert (found, type(found)) == (wanted, type(wanted)), name


def test_fields_that_were_left_out_are_fetched_and_never_overwritten(app):
    columns = Columns(Speaker, "it", "language")
    speaker = columns.first(sql.rows(f"SELECT {columns} FROM campaigns_speaker it")[0])
    Speaker.objects.update(name="Renamed")
    speaker.language = "bn"
    speaker.save()
    assert (speaker.name, app.speaker.language) == ("Renamed", "bn")


def test_an_instance_is_added_once_with_all_its_values(campaign):
    values = {"campaign": campaign, "size": 2**40, "device": {"name": "फ़ोन 100%s"}}
    first = Recording(**values)
    assert add_unless_there(first)
    assert not add_unless_there(Recording(uuid=first.uuid, **values))
    assert model_to_dict(Recording.objects.get(uuid=first.uuid)) == model_to_dict(first)
