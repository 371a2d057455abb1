"""The results of `batao check`, for a person to read."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from collector.cli.check_reports import Checked, Report


def print_table(checked: list[Checked]) -> None:
    reports = [each.report for each in checked]
    figures = (Column(title, justify="right") for title in ("Length", "Voiced", "Silence"))
    columns = Column("File", overflow="fold"), *figures, Column("Flags", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    if checked[0].listened:
        table.add_column("Voice")
        table.add_column("Transcript", overflow="fold")
    for each, report in zip(checked, reports, strict=True):
        remarks = _plain(_remarks(report), "yellow")
        table.add_row(_plain(report.file), *_figures(report), remarks, *_heard(each))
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


def _heard(checked: Checked) -> list[Text]:
    if checked.listened is None:
        return []
    deep = checked.listened.deep
    voice = (deep.voice, deep.gender, deep.language)
    return [_plain(" ".join(str(it) for it in voice if it is not None)), _plain(deep.transcript)]


def _remarks(report: Report) -> str:
    duplicate = f"duplicate of {report.duplicate_of}"
    flags = ", ".join(duplicate if flag == "duplicate" else flag for flag in report.flags)
    return ": ".join(filter(None, [flags, report.error]))


def _plain(words: str, style: str = "") -> Text:
    """File names may hold markup, terminal escapes or bytes that are not text."""
    return Text("".join(each if each.isprintable() else ascii(each)[1:-1] for each in words), style)
