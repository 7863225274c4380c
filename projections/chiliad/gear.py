"""Weapons, systems and personal armor."""

from typing import Literal

from projections.entity import Pool, Record

Result = Literal["L", "M", "H", "C"]
SuitArea = Literal["head", "torso", "limbs"]
SystemKind = Literal["other", "vmed", "thrust_engines", "power_supply"]
Category = Literal["other", "handgun", "rifle", "melee", "mounted", "special"]


class ChiliadWeapon(Record, frozen=True, kw_only=True):
    id: str
    name: str
    sr: int
    pr: int = 0
    skill: int = 50
    category: Category = "other"
    blunt: bool = False
    area_effect: bool = False
    chemical: bool = False


class System(Record, frozen=True, kw_only=True):
    id: str
    name: str
    kind: SystemKind


class SuitSystem(System, frozen=True, kw_only=True):
    area: SuitArea


class ChiliadArmor(Record, frozen=True, kw_only=True):
    name: str
    ar: Pool
    smart_suit: bool
    sealed: bool
    systems: tuple[SuitSystem, ...]
    malfunctions: tuple[str, ...] = ()

    @property
    def working(self) -> list[SuitSystem]:
        return [system for system in self.systems if system.id not in self.malfunctions]

    def has_working(self, kind: SystemKind) -> bool:
        return any(system.kind == kind for system in self.working)
