"""The fight in progress: who is in it, and whose turn it is."""

from projections.entity import Entity, Record

ENCOUNTER = "game:encounter"


class Fighter(Record, frozen=True):
    id: str
    side: str
    initiative: int = 0
    tiebreak: int = 0


class Encounter(Entity, frozen=True, tag="encounter"):
    """Between fights, `id` is None. During one it is the number of the action that began it."""

    id: int | None = None
    name: str = ""
    round: int = 0
    turn: str | None = None
    fighters: dict[str, Fighter] = {}

    @property
    def order(self) -> list[Fighter]:
        return sorted(self.fighters.values(), key=lambda f: (-f.initiative, -f.tiebreak, f.id))
