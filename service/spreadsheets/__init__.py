"""Tables of cells: typed rows from whatever people save, and CSV that is safe to open."""

from service.spreadsheets.columns import Column, Kind, Row, Value
from service.spreadsheets.grid import MOST_BYTES, MOST_ROWS
from service.spreadsheets.reading import read_table
from service.spreadsheets.writing import write_csv

__all__ = ["MOST_BYTES", "MOST_ROWS", "Column", "Kind", "Row", "Value", "read_table", "write_csv"]
