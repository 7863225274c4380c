"""Tells a cell of several lines from rows that two stray quotation marks have run together.

Both are well formed, so the test is whether the cell's lines, unquoted, are rows of this table.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from service.spreadsheets.columns import Column, Kind
from service.spreadsheets.grid import MOST_CELL_CHARACTERS, Line, is_blank, quoted

_MOST_LINES_TRIED = 50
_NUMBER = re.compile(r"\s*+[+\-−–]?\d[\d.,]*+\s*")
_TAB_AFTER_TEXT = re.compile(r"\S *+\t")
_BULLET = re.compile(r"^ *+(?:[•·▪◦*\-–]|\w\w?[.)])\t", re.MULTILINE)


class _Piece(NamedTuple):
    """One line of a cell, as the row that it would be."""

    width: int
    cells: Mapping[int, str]


class StrayQuotes:
    def __init__(self, separator: str, header: Line, places: Mapping[int, Column]) -> None:
        self._separator = separator
        self._width = header.width
        self._numeric = {
            at for at, column in places.items() if column.kind in (Kind.INTEGER, Kind.DECIMAL)
        }
        # Prose has a space after its commas, and a table seldom does, unless its headers do too.
        spaced = any(str(cell).startswith(" ") for at, cell in header.cells.items() if at)
        mark = re.escape(separator)
        self._between_cells = re.compile(mark if spaced else rf"{mark}(?! |(?<=\d,)\d{{3}}\b)")

    def find(self, line: Line) -> tuple[int, str] | None:
        """The place of a cell that has swallowed rows, and the cause."""
        for place, cell in line.cells.items():
            if isinstance(cell, str) and "\n" in cell and self._holds_rows(cell, place, line):
                last = line.number + cell.count("\n")
                return place, (
                    f'a stray quotation mark (") opens this cell, and the next, in row {last}, '
                    f"closes it, so the rows run together as {quoted(cell)}; "
                    "remove the marks, or upload the table as .xlsx"
                )
        return None

    def _holds_rows(self, cell: str, place: int, line: Line) -> bool:
        separator, text = self._separator, cell[:MOST_CELL_CHARACTERS]
        if "\n" not in text or (separator not in text and line.width <= self._width):
            return False
        first, *middle, last = text.split("\n")
        pieces = [
            self._piece(first, before=place),
            *(self._piece(each) for each in middle[:_MOST_LINES_TRIED] if not is_blank(each)),
            self._piece(last, after=line.width - place - 1),
        ]
        # A spreadsheet takes the tab key for itself, so few cells hold one but pasted lists.
        if separator == "\t" and _TAB_AFTER_TEXT.search(_BULLET.sub("", text)):
            fitting = [piece for piece in pieces if max(piece.cells, default=0) < self._width]
            return 2 * len(fitting) > len(pieces)
        # In the last column any first line ends a whole row, so a later one must be whole too.
        if separator not in first and all(piece.width != self._width for piece in pieces[1:]):
            return False
        prose = separator in text and not self._between_cells.search(text)
        if prose and not self._has_number(pieces[0]):
            return False
        return 2 * sum(map(self._is_row, pieces)) > len(pieces)

    def _piece(self, text: str, *, before: int = 0, after: int = 0) -> _Piece:
        cells = text.split(self._separator)
        filled = {at: cell for at, cell in enumerate(cells, before) if not is_blank(cell)}
        return _Piece(before + len(cells) + after, filled)

    def _is_row(self, piece: _Piece) -> bool:
        numbers = (cell for at, cell in piece.cells.items() if at in self._numeric)
        if not all(map(_NUMBER.fullmatch, numbers)):
            return False
        # People who type a table leave off a row's last empty cells.
        return piece.width == self._width or (piece.width < self._width and self._has_number(piece))

    def _has_number(self, piece: _Piece) -> bool:
        return any(
            at in self._numeric and _NUMBER.fullmatch(cell) for at, cell in piece.cells.items()
        )
