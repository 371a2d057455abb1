"""Small pictures, zips and workbooks that would fill the memory if they were believed."""

import io
import struct
import zipfile
import zlib
from itertools import chain, repeat

from PIL import Image

from tests.stimuli.factories import encoded, workbook

MB = 10**6
SHEET, STYLES = "xl/worksheets/sheet2.xml", "xl/styles.xml"
MAIN = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def zipped(members):
    """`members` maps a name to pieces, so that nothing large is ever held."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w") as member:
                member.writelines(pieces)
    return file.getvalue()


def many(piece, megabytes):
    return repeat(piece * (MB // len(piece)), megabytes)


def understated(archive):
    """The directory claims that the last member is small."""
    at = archive.rindex(b"PK\1\2") + 24
    return archive[:at] + struct.pack("<I", 1000) + archive[at + 4 :]


def crowded(count):
    """A zip whose directory names one member over and over."""
    one = zipped({"a.jpg": [b""]})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * count
    tail = struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(directory), start, 0)
    return one[:start] + directory + tail


def workbook_with(part, *pieces):
    with zipfile.ZipFile(io.BytesIO(workbook([["question"], ["Why?"]]))) as sound:
        members = {name: [sound.read(name)] for name in sound.namelist() if name != part}
    return zipped(members | {part: chain(*pieces)})


def sheet_of(rows, before=b""):
    head = before + b"<worksheet " + MAIN + b"><sheetData><row>"
    return workbook_with(SHEET, [head], rows, [b"</row></sheetData></worksheet>"])


def laughs():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doctype = f'<!DOCTYPE worksheet [<!ENTITY e0 "ha">{levels}]>'.encode()
    return sheet_of([b'<c t="str"><v>&e10;</v></c>'], doctype)


def png(side, *chunks):
    header = (b"IHDR", struct.pack(">2I5B", side, side, 8, 6, 0, 0, 0))
    every = [header, *chunks, (b"IDAT", zlib.compress(bytes(1000))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in every
    )


def claiming(kind, marker, offset, size, **options):
    """A small picture whose header is overwritten with a huge size."""
    data = encoded(Image.new("RGB", (16, 16)), kind, **options)
    at = data.index(marker) + offset
    return data[:at] + size + data[at + len(size) :]


PICTURES = {
    "wide.png": lambda: png(60_000),
    "under-pillows-limit.png": lambda: png(13_000),
    "text.png": lambda: png(8, (b"zTXt", b"k\0\0" + zlib.compress(bytes(20 * MB)))),
    "wide.jpg": lambda: claiming("JPEG", b"\xff\xc0", 5, b"\xff\x00" * 2),
    "progressive.jpg": lambda: claiming("JPEG", b"\xff\xc2", 5, b"\x23\x28" * 2, progressive=True),
    "wide.gif": lambda: claiming("GIF", b"GIF", 6, b"\xff" * 4),
    "wide.bmp": lambda: claiming("BMP", b"BM", 18, struct.pack("<2I", 50_000, 50_000)),
    "wide.webp": lambda: claiming("WEBP", b"VP8L", 9, b"\xff\xff\xff\x0f", lossless=True),
    "wide.tif": lambda: claiming("TIFF", b"\0\1\4\0", 8, struct.pack("<I", 2**30)),
}
# Each with the cause that its refusal names.
FILES = {
    "zeros.zip": (lambda: zipped({"a.jpg": many(b"\0", 70)}), "over 100 times its size"),
    "lying.zip": (lambda: understated(zipped({"a.jpg": many(b"\0", 70)})), "zip is damaged"),
    "crowded.zip": (lambda: crowded(1_500_000), "more than 200,000 files"),
    "cells.xlsx": (lambda: sheet_of(many(b"<c/>", 70)), "too large"),
    "styles.xlsx": (
        lambda: workbook_with(
            STYLES,
            [b"<styleSheet " + MAIN + b"><cellXfs>"],
            many(b"<xf/>", 20),
            [b"</cellXfs></styleSheet>"],
        ),
        "too large",
    ),
    "entities.xlsx": (laughs, "too large"),
    "lines.zip": (
        lambda: zipped({"a.png": [png(8)], "captions.csv": many(b"a,\n", 60)}),
        "more than 2,000,000 lines",
    ),
    "values.zip": (
        lambda: zipped({"a.png": [png(8)], "captions.json": chain([b"["], many(b"[],", 60))}),
        "more than 6,000,000 values",
    ),
    "rows.xlsx": (lambda: sheet_of(many(b"<c/></row><row>", 70)), "too large"),
    "text.xlsx": (lambda: sheet_of(chain([b'<c t="str"><v>'], many(b"a", 70))), "too large"),
}
