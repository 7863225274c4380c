"""Keeps text from running as a formula, with an apostrophe that reading takes off again.

Where Excel's separator is the semicolon it ignores the quotes of a comma-separated file, so a
new cell can begin after any semicolon, tab or line break in the text. Each such place is guarded.
"""

import re

from service.spreadsheets.grid import INVISIBLE

_CELL_START = r"(?<![^;\t\r\n])"
# Apostrophes count as padding, so that text which begins with its own gets one more and keeps it.
_PADDING = rf"""(?:[^\S\t\r\n]|["'\x00-\x08\x0e-\x1b{INVISIBLE}])*+"""
_FORMULA = rf"(?={_PADDING}[-=+@＝＋－＠﹦﹢﹣﹫−])"
_CONTROL = r"(?='*+[\t\r\n])"

_UNGUARDED = re.compile(rf"{_CELL_START}{_FORMULA}|^{_CONTROL}")
_GUARDED = re.compile(rf"{_CELL_START}'{_FORMULA}|^'{_CONTROL}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    return _GUARDED.sub("", text) if "'" in text else text
