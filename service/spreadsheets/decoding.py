"""Turns the bytes of a saved table into text, or says what the file is instead."""

import codecs
import re

from service.errors import Invalid

SAVE_AS = "Save the table as .xlsx or CSV, or copy its cells and paste them."

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file (.xls), or a workbook locked with a password",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich text document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
}
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table|meta)\b", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_LINE_BREAK = re.compile(r"\r\r\n|\r\n?")
_END_OF_FILE_MARK = "\x1a"


def text_of(data: bytes | str) -> str:
    """Every line break comes out as a line feed."""
    text = data if isinstance(data, str) else _decoded(data)
    text = text.lstrip("\ufeff").rstrip(_END_OF_FILE_MARK)
    if _MARKUP.match(text):
        raise Invalid(f"This is a web page or an XML file. {SAVE_AS}")
    if len(_CONTROL.findall(text, 0, 1024)) > 8:
        raise Invalid(f"This file is neither text nor an .xlsx workbook. {SAVE_AS}")
    return _LINE_BREAK.sub("\n", text)


def _decoded(data: bytes) -> str:
    for signature, what in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Invalid(f"This is {what}. {SAVE_AS}")
    marked = (encoding for mark, encoding in _MARKS.items() if data.startswith(mark))
    encoding = next(marked, None) or _unmarked_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "Windows-1252":
            raise Invalid(
                f"This file is not text in UTF-8, UTF-16 or Windows-1252. {SAVE_AS}"
            ) from error
        before = data[: error.start].decode(encoding, errors="replace")
        row = _LINE_BREAK.sub("\n", before).count("\n") + 1
        raise Invalid(
            f"Row {row}: the file is {encoding}, but a character here is damaged or cut off. "
            "Retype it and save the file again.",
            row=row,
        ) from error


def _unmarked_encoding(data: bytes) -> str:
    # In UTF-16 every digit and separator has a zero byte, always on the same side.
    sample = data[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if abs(even - odd) > len(sample) / 16:
        return "UTF-16LE" if odd > even else "UTF-16BE"
    # Windows-1252 accepts nearly any bytes, and would garble a UTF-8 file with one bad byte.
    sound = data.decode(errors="ignore")
    bad_bytes = len(data) - len(sound.encode())
    accented = len(sound) - len(sound.encode("ascii", errors="ignore"))
    return "UTF-8" if accented >= bad_bytes else "Windows-1252"
