"""Writes CSV that a spreadsheet program opens as it is, and in which nothing runs."""

import codecs
import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from service.spreadsheets.formulas import guard

_CHUNK_CHARACTERS = 64 * 1024


def write_csv(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """The byte-order mark, without which Excel misreads UTF-8, is the first chunk by itself."""
    yield codecs.BOM_UTF8
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        cells = [written(value) for value in row]
        if len(cells) > 1 and cells[0].startswith("-"):
            # Split at semicolons, the line is one cell, and a leading minus would make it a
            # formula. After a space it is text there, and still a number when split at commas.
            cells[0] = f" {cells[0]}"
        writer.writerow(cells)
        if buffer.tell() >= _CHUNK_CHARACTERS:
            yield _drained(buffer)
    if buffer.tell():
        yield _drained(buffer)


def written(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value)
        case float() | Decimal() if math.isfinite(value):
            return str(value)
        case list() | tuple():
            text = "; ".join(map(str, value))
            # With no semicolon in it, a list is read as split at its commas.
            return guard(f"{text};" if "," in text and ";" not in text else text)
        case _:
            return guard(str(value))


def _drained(buffer: io.StringIO) -> bytes:
    text = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return text.encode(errors="replace")
