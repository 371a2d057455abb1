"""Checks an installation from this machine and names each fix, as `batao doctor`."""

from collections.abc import Iterator

import click

from collector.cli.database import settings_mistakes, start_django
from collector.core.environment import without_secrets
from collector.operations.doctor.findings import Finding, fault, first_line

COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command("doctor")
def command() -> None:
    """Check the settings, database, broker, storage, workers and models."""
    faults = 0
    for topic, finding in _findings():
        faults += finding.level == "fault"
        level = click.style(f"{finding.level:<9}", COLOURS[finding.level])
        click.echo(f"{level}{topic:<12}{without_secrets(finding.text)}")
        if finding.fix:
            click.echo(f"{'':<21}Fix: {finding.fix}")
    click.echo(f"Faults: {faults}." if faults else "No faults.")
    raise SystemExit(1 if faults else 0)


def _findings() -> Iterator[tuple[str, Finding]]:
    """Return the mistakes in the settings or, if Django starts, what the examination finds."""
    wrong = settings_mistakes()
    if not wrong:
        try:
            start_django()
        except Exception as error:
            wrong.append(first_line(error))
    if wrong:
        fix = "Correct it (see docs/admin/settings.md), then run `batao doctor` again."
        return (("settings", fault(mistake, fix)) for mistake in wrong)
    from collector.operations.doctor.examination import examine

    return examine()
