"""Draws a table as SVG. Attributes alone style it, so the page and a saved file look the same."""

import math
import re
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.safestring import mark_safe
from django.utils.text import Truncator

from collector.statistics.tables import Table, format_cell

WIDTH, TOP = 560, 34
COLOURS = ("#0d6b62", "#d98a00")
INK, GRID = "#1c2322", "#dcd7cb"
LONGEST_LABEL = 36
NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def svg(table: Table) -> str:
    """Draw the table's chart. Return "" if it has none, or nothing to draw."""
    largest = max((row[column] or 0 for row in table.rows for column in table.plotted), default=0)
    if not largest:
        return ""
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", fill=INK)
    _add(root, "title", f"Chart: {table.title}")
    _add(root, "rect", width="100%", height="100%", fill="#fff")
    for place, (column, colour) in enumerate(zip(table.plotted, COLOURS, strict=False)):
        _add(root, "rect", x=8 + 170 * place, y=6, width=12, height=12, fill=colour)
        _add(root, "text", table.columns[column], x=26 + 170 * place, y=16)
    height = (_draw_bars if table.chart == "bars" else _draw_histogram)(root, table, largest)
    root.attrib |= {
        "viewBox": f"0 0 {WIDTH} {height}",
        "font-family": "system-ui, sans-serif",
        "font-size": "12",
    }
    return mark_safe(tostring(root, encoding="unicode"))  # ElementTree has escaped all text.


def _draw_bars(root: Element, table: Table, largest: float) -> int:
    """Draw a horizontal bar for each value, and return the chart's height."""
    labels = [Truncator(row[0]).chars(LONGEST_LABEL) for row in table.rows]
    left, y = 24 + 6.8 * max(map(len, labels)), TOP
    for label, row in zip(labels, table.rows, strict=True):
        values = [row[column] for column in table.plotted if row[column] is not None]
        _add(root, "text", label, x=left - 8, y=y + 4 + 8 * len(values), text_anchor="end")
        for value, colour in zip(values, COLOURS, strict=False):
            length = (WIDTH - left - 64) * value / largest
            _add(root, "rect", x=left, y=y, width=length, height=15, fill=colour)
            label = format_cell(round(value) if largest > 100 else round(value, 1))
            _add(root, "text", label, x=left + length + 5, y=y + 12)
            y += 16
        y += 10
    return y


def _draw_histogram(root: Element, table: Table, largest: float) -> int:
    """Draw a column for each range, and return the chart's height."""
    left, floor, step = 60, TOP + 200, _grid_step(largest)
    steps, slot = math.ceil(largest / step), (WIDTH - 68) / len(table.rows)
    for line in range(steps + 1):
        y = floor - 200 * line / steps
        _add(root, "line", x1=left, x2=WIDTH - 8, y1=y, y2=y, stroke=GRID)
        _add(root, "text", format_cell(line * step), x=left - 6, y=y + 4, text_anchor="end")
    width, crowded = (slot - 4) / len(table.plotted), len(table.rows) > 10
    for place, row in enumerate(table.rows):
        x = left + place * slot
        for series, column in enumerate(table.plotted):
            height = 200 * row[column] / (steps * step)
            corner = {"x": x + 2 + series * width, "y": floor - height}
            _add(root, "rect", "", width=width, height=height, fill=COLOURS[series], **corner)
        # Many ranges leave room only for their edges.
        label, middle = (row[0].partition("–")[0], x) if crowded else (row[0], x + slot / 2)
        _add(root, "text", label, x=middle, y=floor + 16, text_anchor="middle")
    _add(root, "text", table.columns[0], x=(left + WIDTH) / 2, y=floor + 36, text_anchor="middle")
    return floor + 44


def _grid_step(largest: float) -> int:
    """Return a round number that reaches the largest value in five steps or fewer."""
    power = 10 ** max(math.floor(math.log10(largest / 5)), 0)
    return next(power * each for each in (1, 2, 5, 10) if power * each * 5 >= largest)


def _add(root: Element, tag: str, text: str = "", **attributes: float | str) -> None:
    written = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    SubElement(root, tag, written).text = NOT_IN_XML.sub(" ", text)
