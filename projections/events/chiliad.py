"""Events of Chiliad."""

from typing import ClassVar, Self

from msgspec.structs import replace

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.gear import Result
from projections.chiliad.machines import AreaName, AreaStatus
from projections.entity import Entity
from projections.events.base import Change, Event, Listing, Names, Shift
from projections.events.common import Hit, Miss, count, spoken


def _part(change: Change, names: Names) -> str:
    steps, name = change.field.split("."), names[change.subject]
    return f"{name}'s {spoken(steps[1])}" if steps[0] == "areas" else name


class ChiliadHit(Hit, frozen=True, kw_only=True, tag="chiliad.hit"):
    roll: int
    target_number: int
    result: Result
    sr: int
    pr: int


class ChiliadMiss(Miss, frozen=True, kw_only=True, tag="chiliad.miss"):
    roll: int
    target_number: int


class ChiliadChecked(Event, frozen=True, kw_only=True, tag="chiliad.checked"):
    combatant: str
    purpose: str
    roll: int
    target_number: int
    result: Result | None

    def phrase(self, names: Names) -> str:
        what = {
            "ammo_luck": "the check to keep the ammo from exploding",
            "save_part": "the check to save the part",
            "eject": "the check to eject",
            "jump": "the check to jump clear",
        }.get(self.purpose, "a check")
        outcome = f"rolls {self.result} on" if self.result else "fails"
        return f"{names[self.combatant]} {outcome} {what}"


class BurstRound(Event, frozen=True, kw_only=True, tag="chiliad.burst_round"):
    roll: int
    hit: bool


class HitLocated(Event, frozen=True, kw_only=True, tag="chiliad.location"):
    target: str
    area: AreaName

    def phrase(self, names: Names) -> str:
        return f"it lands on {names[self.target]}'s {spoken(self.area)}"


class ChiliadPenetration(Event, frozen=True, kw_only=True, tag="chiliad.penetration"):
    target: str
    ar: int
    sr: int
    pr: int
    pierced: bool

    def phrase(self, names: Names) -> str:
        return "the armor is pierced" if self.pierced else "the armor stops it"


class GasMet(Event, frozen=True, kw_only=True, tag="chiliad.chemical"):
    target: str
    sealed_out: bool

    def phrase(self, names: Names) -> str:
        return "the seals keep it out" if self.sealed_out else "it gets past the armor"


class ArReduced(Shift, frozen=True, kw_only=True, tag="chiliad.ar_reduced"):
    def phrase(self, names: Names) -> str:
        return f"AR falls from {self.before} to {self.after}"


class Malfunctioned(Listing, frozen=True, kw_only=True, tag="chiliad.malfunction"):
    system: str

    def phrase(self, names: Names) -> str:
        return f"the {self.system} system malfunctions"


class StaminaLost(Shift, frozen=True, kw_only=True, tag="chiliad.stamina_lost"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} loses {-self.change} stamina"


class Wounded(Shift, frozen=True, kw_only=True, tag="chiliad.wounded"):
    def phrase(self, names: Names) -> str:
        return f"{_part(self, names)} takes {count(-self.change, 'wound')}"


class VmedRestored(Shift, frozen=True, kw_only=True, tag="chiliad.vmed"):
    def phrase(self, names: Names) -> str:
        return f"the Vmed restores {names[self.subject]}'s stamina"

    def onto(self, entity: Entity | None) -> Self | None:
        if not isinstance(entity, ChiliadCharacter) or not entity.vmed_is_needed:
            return None
        return replace(self, before=0, after=entity.stamina.max, change=entity.stamina.max)


class PilotKilled(Shift, frozen=True, kw_only=True, tag="chiliad.pilot_killed"):
    """Takes every wound box, so that the death follows from the numbers."""


class ChiliadRestored(Shift, frozen=True, kw_only=True, tag="chiliad.restored"):
    what: str

    def phrase(self, names: Names) -> str:
        return f"{_part(self, names)} regains {self.after - self.before} {self.what}"


class LuckSpent(Shift, frozen=True, kw_only=True, tag="chiliad.luck_spent"):
    def phrase(self, names: Names) -> str:
        return f"{names[self.subject]} spends {-self.change} Luck"


class SystemsRepaired(Listing, frozen=True, kw_only=True, tag="chiliad.systems_repaired"):
    def phrase(self, names: Names) -> str:
        mended = count(len(self.before) - len(self.after), "system")
        return f"{_part(self, names)} has {mended} repaired"


class AreaChanged(Change, frozen=True, kw_only=True):
    before: AreaStatus
    after: AreaStatus

    def phrase(self, names: Names) -> str:
        return f"{_part(self, names)} is {spoken(self.after)}"


class AreaSettled(AreaChanged, frozen=True, kw_only=True, tag="chiliad.area_status"):
    settled: ClassVar[bool] = True


class BlownOff(AreaChanged, frozen=True, kw_only=True, tag="chiliad.blown_off"):
    pass


class AmmoExploded(Change, frozen=True, kw_only=True, tag="chiliad.ammo_exploded"):
    before: bool
    after: bool

    def phrase(self, names: Names) -> str:
        return f"the ammo in {_part(self, names)} explodes"


class AmmoLoaded(Change, frozen=True, kw_only=True, tag="chiliad.ammo_loaded"):
    before: bool
    after: bool

    def phrase(self, names: Names) -> str:
        return f"{_part(self, names)} is reloaded"


class PilotChanged(Change, frozen=True, kw_only=True, tag="chiliad.pilot_changed"):
    before: str | None
    after: str | None

    def phrase(self, names: Names) -> str:
        if self.after:
            return f"{names[self.after]} boards {names[self.subject]}"
        return f"{names[self.subject]} is left without a pilot"


class MechMoved(Event, frozen=True, kw_only=True, tag="chiliad.moved"):
    combatant: str
    move: str

    def phrase(self, names: Names) -> str:
        return self.glimpse(names)

    def glimpse(self, names: Names) -> str:
        return f"{names[self.combatant]} {self.move}s"


class ActionsSpent(Shift, frozen=True, kw_only=True, tag="chiliad.actions_spent"):
    pass


class RoundNoted(Change, frozen=True, kw_only=True, tag="chiliad.round_noted"):
    """Sets or clears something that lasts a round: having moved, say."""

    before: bool | int | str | None
    after: bool | int | str | None
