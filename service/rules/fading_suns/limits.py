"""Bounds on input. They keep the worst attack far below the dice that one action may roll."""

from typing import Annotated

from msgspec import Meta

Score = Annotated[int, Meta(ge=0, le=100)]
Goal = Annotated[int, Meta(ge=-100, le=200)]
GoalModifier = Annotated[int, Meta(ge=-100, le=100)]
# Room for a table's score and a material's, added together.
Total = Annotated[int, Meta(ge=0, le=200)]
DefenceText = Annotated[str, Meta(min_length=1, max_length=20)]
