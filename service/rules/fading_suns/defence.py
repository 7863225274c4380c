"""Defences as the game writes them: `2`, `3d` or `2+2d`."""

import re
from typing import NamedTuple

from service.errors import Invalid

_DEFENCE = re.compile(r"([0-9]{1,2})|(?:([0-9]{1,2}) *\+ *)?([0-9]{1,2}) *d", re.IGNORECASE)


class Defence(NamedTuple):
    points: int
    dice: int


def read_defence(text: str, field: str | None = None) -> Defence:
    if not (found := _DEFENCE.fullmatch(text.strip())):
        raise Invalid(
            f"“{text}” is not a defence: write points, effect dice or both, up to 99 of each, "
            "as in 2, 3d or 2+2d.",
            field=field,
        )
    return Defence(int(found[1] or found[2] or 0), int(found[3] or 0))
