"""The numbers of Cyno's Role-Play that a campaign can replace."""

from typing import Annotated

from msgspec import Meta

from service.rules.command import Modifier
from service.rules.house_rule import Rule

MISS_AT = Rule[int]("miss_at", Modifier, 4, "default", "A strike of this or less misses.")
PENETRATES_OVER = Rule[int](
    "penetrates_over",
    Modifier,
    10,
    "published",
    "Strike + penetration - TP (or VP) must be over this to get through.",
)
DEAD_AT = Rule[int](
    "dead_at",
    Annotated[int, Meta(ge=-1_000, le=0)],
    -5,
    "base",
    "A character with this many damage points or fewer is dead.",
)
INITIATIVE_DIE = Rule[int](
    "initiative_die",
    Annotated[int, Meta(ge=2, le=1_000)],
    20,
    "default",
    "The sides of the initiative die.",
)
