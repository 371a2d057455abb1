import io

from django.core.management import call_command


def test_migrations_match_the_models(db):
    out = io.StringIO()
    call_command("makemigrations", "--dry-run", stdout=out)
    assert "No changes detected" in out.getvalue()
