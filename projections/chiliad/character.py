"""A person in Chiliad."""

from typing import Literal

from projections.chiliad.gear import ChiliadArmor, ChiliadWeapon
from projections.entity import Bounds, Combatant, Pool, Record

Level = Literal["unskilled", "S", "T", "M"]
Hand = Literal["main", "off", "both"]


class Abilities(Record, frozen=True):
    str: int
    sta: int
    agl: int
    dex: int
    pcn: int
    lck: int


class ChiliadCharacter(Combatant, frozen=True, kw_only=True, tag="chiliad"):
    abilities: Abilities
    stamina: Pool
    wound_boxes: Pool
    luck: Pool
    armor: ChiliadArmor | None
    weapons: tuple[ChiliadWeapon, ...]
    shots: int
    ambidextrous: bool
    mech_pilot: bool
    mech_operations: Level
    heavy_weapons: Level
    title: str | None
    # This round, in an encounter.
    shots_fired: int = 0
    hand_fired: Hand | None = None

    @property
    def vmed_is_needed(self) -> bool:
        knocked_out = not self.stamina.current and self.wound_boxes.current > 0
        fitted = self.armor is not None and self.armor.has_working("vmed")
        return knocked_out and fitted and self.condition != "dead"

    def bounds(self, field: str) -> Bounds:
        return (0, None) if field == "shots_fired" else (None, None)
