from typing import Any

from django.db import migrations, models


def close_teams(apps: Any, schema_editor: Any) -> None:
    """Let volunteers who were removed earlier keep all that they have earned until now."""
    database = schema_editor.connection.alias
    roles = apps.get_model("campaigns", "Role").objects.filter(
        campaign=models.OuterRef("campaign"), user=models.OuterRef("volunteer"), kind="volunteer"
    )
    teams = apps.get_model("campaigns", "Team").objects.using(database)
    qualified = models.Q(qualified_at__isnull=False) | models.Q(kept_ms__gt=0)
    for team in teams.filter(~models.Exists(roles), volunteer__isnull=False):
        people = team.speakers.filter(qualified, merged_into=None).order_by("pk")
        team.volunteer_removed = True
        team.kept_recruits = list(people.values_list("pk", flat=True))
        team.save(update_fields=["volunteer_removed", "kept_recruits"])


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0006_right_pay")]

    operations = [
        migrations.AddField(
            "team", "volunteer_removed", models.BooleanField(default=False, db_default=False)
        ),
        migrations.AddField("team", "kept_recruits", models.JSONField(default=list)),
        migrations.RunPython(close_teams, migrations.RunPython.noop),
    ]
