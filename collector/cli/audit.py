"""Reports where the stored files and the rows disagree, as `batao audit`."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

import click

from collector.cli.database import explain_errors, require_current_database
from collector.cli.terminal import echo

if TYPE_CHECKING:
    from collector.operations.audit import Audit, Fault

MOST_LISTED = 1000
ADVICE = {
    "missing": "`batao restore DIR --files` brings back missing files.",
    "changed": "`batao restore DIR --files` replaces changed files from a backup.",
    "unerased": "The bucket keeps old versions of a deleted file. --repair erases them, if the key "
    "may: `batao doctor` names what it lacks. An original may need --originals.",
    "orphaned": "No row owns an orphaned file. --repair removes those that Batao can make "
    "again. One under originals/ can be the only copy of a take that was made after a backup.",
}


@click.command("audit")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--quick", is_flag=True, help="Compare names and sizes, and read no file.")
@click.option("--repair", is_flag=True, help="Remove old orphans and rebuild working copies.")
@click.option("--originals", is_flag=True, help="Let --repair remove takes that have no row.")
@click.option("--many-orphans", is_flag=True, help="Let --repair remove unusually many.")
@click.option(
    "--grace",
    type=click.IntRange(0, 10**8),
    default=3600,
    show_default=True,
    help="Seconds for which a new file may lack its row.",
)
def command(
    as_json: bool, quick: bool, repair: bool, originals: bool, many_orphans: bool, grace: int
) -> None:
    """Find missing, changed, unerased and orphaned files. Exits 0 when there are none."""
    if repair and grace < 3600:
        raise click.UsageError("--repair needs a --grace of 3600 or more, to spare new uploads.")
    with explain_errors():
        require_current_database()
        from collector.operations.audit import KINDS, Audit

        audit = Audit(timedelta(seconds=grace), read_contents=not quick)
        found = audit.faults()
        counts: Counter[str] = Counter(dict.fromkeys(KINDS, 0))
        listed: list[dict[str, str | None]] = []
        done = _repair(audit, many_orphans, originals) if repair else zip(found, repeat(""))
        for fault, action in done:
            counts[fault.kind] += action != "removed"
            if not as_json:
                note = f" ({action})" if action else ""
                echo(f"{fault.kind:9}{fault.name}{note}")
            elif len(listed) < MOST_LISTED:
                listed.append({"kind": fault.kind, "name": fault.name, "repair": action or None})
        wrong_pay = _audit_staff_pay(repair)
    if audit.lacked:
        click.echo(f"Old versions were not looked for: the key lacks {audit.lacked}.", err=True)
    ok = not counts.total() and not wrong_pay
    if as_json:
        seen = {"checked": audit.checked, "recent": audit.recent, "drafts": audit.partial}
        seen["miscounted"] = wrong_pay
        click.echo(json.dumps({"ok": ok, **seen, **counts, "faults": listed}))
    else:
        _print_summary(audit, counts, advise=not repair)
    raise SystemExit(0 if ok else 1)


def _repair(audit: "Audit", many_orphans: bool, originals: bool) -> Iterator[tuple["Fault", str]]:
    """Repair each fault that can be repaired, and yield it with what was done."""
    from collector.operations.audit import orphan_limit, remove_unowned, repair_file
    from collector.operations.leftovers import Sweep

    Sweep().run()
    faults = audit.faults()
    for fault in faults:
        if fault.claim:
            yield fault, "queued for repair" if repair_file(fault) else ""
            continue
        # Files with no row come last, so this takes all that is left.
        first = [fault, *islice(faults, orphan_limit(audit.checked))]
        allowed = many_orphans or len(first) <= orphan_limit(audit.checked)
        if not allowed:
            click.echo(
                "So many orphans suggest the wrong database, so none is removed. "
                "Check DATABASE_URL, then add --many-orphans.",
                err=True,
            )
        for orphan in chain(first, faults):
            removed = allowed and remove_unowned(orphan, audit, originals)
            yield orphan, "removed" if removed else ""


def _audit_staff_pay(repair: bool) -> int:
    """Name the staff whose earnings are not the sum of their work, and count those left so."""
    from collector.campaigns.models import Campaign
    from collector.payouts.work import miscounted

    campaigns = Campaign.objects.filter(staff__isnull=False).distinct()
    wrong = [staff for it in campaigns for staff in miscounted(it, repair=repair)]
    remedy = "They are added up afresh." if repair else "--repair adds them up afresh."
    for staff in wrong:
        whose = f"The earnings of staff member {staff.pk} in {staff.campaign.slug}"
        click.echo(f"{whose} are not the sum of their work. {remedy}", err=True)
    return 0 if repair else len(wrong)


def _print_summary(audit: "Audit", counts: Counter[str], advise: bool) -> None:
    found = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    click.echo(f"Checked {audit.checked:,} files: {found or 'files and rows agree'}.")
    if audit.recent:
        click.echo(f"Too new to judge, with no row yet: {audit.recent:,}.")
    if audit.partial:
        click.echo(f"Half-written, and removed by a daily job if abandoned: {audit.partial:,}.")
    for kind in +counts if advise else ():
        click.echo(ADVICE[kind])
