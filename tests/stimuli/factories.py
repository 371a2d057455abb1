"""Small inputs for the importer."""

import io
import zipfile
import zlib

import openpyxl
from PIL import Image


def encoded(picture, kind="JPEG", **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def jpeg(seed):
    """A picture that differs for each seed."""
    colour = tuple(zlib.crc32(str(seed).encode()).to_bytes(4, "big")[:3])
    return encoded(Image.new("RGB", (48, 32), colour), comment=str(seed))


def folder_of(root, files):
    """`files` maps a path to its text or bytes, or to None for a picture of its own."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = jpeg(name) if content is None else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def zip_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, jpeg(name) if content is None else content)
    return path


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
