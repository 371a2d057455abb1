"""The results of `batao check`, for a person to read."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from collector.cli.check_reports import Report


def print_table(reports: list[Report]) -> None:
    figures = (Column(title, justify="right") for title in ("Length", "Voiced", "Silence"))
    columns = Column("File", overflow="fold"), *figures, Column("Flags", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for report in reports:
        table.add_row(_plain(report.file), *_figures(report), _plain(_remarks(report), "yellow"))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 1_000  # one line a file, for grep
    console.print(table)
    console.print(
        f"\n{len(reports)} checked, {sum(bool(report.flags) for report in reports)} flagged. "
        f"{sum(report.voiced_s for report in reports):,.1f} s voiced "
        f"of {sum(report.duration_s for report in reports):,.1f} s."
    )


def _figures(report: Report) -> tuple[str, str, str]:
    if not report.segments:
        return "", "", ""
    return f"{report.duration_s:.1f} s", f"{report.voiced_s:.1f} s", f"{report.silence_ratio:.0%}"


def _remarks(report: Report) -> str:
    duplicate = f"duplicate of {report.duplicate_of}"
    flags = ", ".join(duplicate if flag == "duplicate" else flag for flag in report.flags)
    return ": ".join(filter(None, [flags, report.error]))


def _plain(words: str, style: str = "") -> Text:
    """File names may hold markup, terminal escapes or bytes that are not text."""
    return Text("".join(each if each.isprintable() else ascii(each)[1:-1] for each in words), style)
