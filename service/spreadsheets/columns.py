"""What a caller expects of a table, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

Value = str | int | float | bool | tuple[str, ...]


class Kind(StrEnum):
    TEXT = "text"
    DICE = "dice"
    """Text that may be a bare number, which a spreadsheet then saves as `2.0`."""
    INTEGER = "integer"
    DECIMAL = "decimal"
    """Read as a float."""
    YES_NO = "yes/no"
    CHOICE = "choice"
    """Read as the one of `Column.choices` that the cell spells, in any case or spacing."""
    LIST = "list"
    """Read as a tuple of text."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    kind: Kind = Kind.TEXT
    required: bool = False
    """The header must be there, and every row must fill it."""
    aliases: Sequence[str] = ()
    choices: Sequence[str] = ()
    least: float | None = None
    most: float | None = None
    common: bool = True
    """Worth listing for someone whose header is not known."""


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet program numbers it."""
    values: Mapping[str, Value]
    """By column name. Empty cells are absent."""
