"""A table to fill in or edit, as a file that `read_table` reads back."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from service.spreadsheets.columns import Column, Kind
from service.spreadsheets.formulas import guard
from service.spreadsheets.grid import MOST_ROWS, column_letter
from service.spreadsheets.writing import write_csv, written

Format = Literal["csv", "xlsx"]
Rows = Sequence[Mapping[str, object]]

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_NUMBERS = (Kind.INTEGER, Kind.DECIMAL)
_AS_TEXT = "@"


@dataclass(frozen=True, slots=True)
class Download:
    filename: str
    media_type: str
    content: bytes


def download(name: str, columns: Sequence[Column], rows: Rows, form: Format) -> Download:
    cells = [[row.get(column.name) for column in columns] for row in rows]
    if form == "xlsx":
        return Download(f"{name}.xlsx", _XLSX, _workbook(columns, cells))
    content = b"".join(write_csv([[column.name for column in columns], *cells]))
    return Download(f"{name}.csv", "text/csv", content)


def _workbook(columns: Sequence[Column], rows: Sequence[Sequence[object]]) -> bytes:
    # openpyxl is slow to import, and most runs of the program never need it.
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook()
    sheet: Any = book.active
    sheet.freeze_panes = "A2"
    for place, column in enumerate(columns):
        letter = column_letter(place)
        values = [guard(column.name), *(_cell(row[place], column) for row in rows)]
        # In a text column, a spreadsheet does not turn `2-4` into a date.
        style = "General" if column.kind in _NUMBERS else _AS_TEXT
        for number, value in enumerate(values, 1):
            sheet.cell(number, place + 1, value).number_format = style
        sheet.cell(1, place + 1).font = Font(bold=True)
        sheet.column_dimensions[letter].number_format = style
        sheet.column_dimensions[letter].width = min(40, max(len(str(v or "")) for v in values) + 3)
        if choices := ("yes", "no") if column.kind is Kind.YES_NO else column.choices:
            menu = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
            menu.add(f"{letter}2:{letter}{MOST_ROWS}")
            sheet.add_data_validation(menu)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _cell(value: object, column: Column) -> object:
    if value is None or column.kind in _NUMBERS:
        return value
    # Dice notation may hold white space that a workbook cannot.
    return " ".join(written(value).split())
