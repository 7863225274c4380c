"""Chiliad: armor piercing and MechTitans."""

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.machines import Mech, Vehicle
from projections.events import chiliad as events
from projections.vocabulary import events_in
from service.rules.chiliad import (
    attack,
    catalogue,
    checks,
    damage,
    enlist,
    house_rules,
    pilots,
    sheets,
    upkeep,
)
from service.rules.ruleset import Ruleset

RULESET = Ruleset(
    name="chiliad",
    title="Chiliad",
    version=1,
    events=events_in(events),
    combatants=(ChiliadCharacter, Vehicle, Mech),
    sheets=(sheets.ChiliadSheet, sheets.VehicleSheet, sheets.MechSheet),
    commands={
        attack.ChiliadAttack: attack.attack,
        attack.MechStomp: attack.stomp,
        checks.ChiliadCheck: checks.check,
        pilots.MechMove: pilots.move,
        pilots.MechBoard: pilots.board,
        pilots.MechEject: pilots.eject,
        upkeep.ChiliadDamage: upkeep.damage,
        upkeep.ChiliadHeal: upkeep.heal,
        upkeep.ChiliadRepair: upkeep.repair,
        upkeep.ChiliadSpendLuck: upkeep.spend_luck,
        upkeep.ChiliadRestoreLuck: upkeep.restore_luck,
    },
    house_rules=house_rules.ALL,
    shelves=(catalogue.WEAPONS, catalogue.ARMOR, catalogue.CHASSIS),
    enlist=enlist.enlist,
    sheet_of=enlist.sheet_of,
    gear_fields=("armor", "weapons"),
    settle=damage.settle,
    initiative=pilots.initiative,
    initiative_each_round=True,
    begin_round=pilots.begin_round,
    begin_turn=pilots.begin_turn,
    leave_encounter=pilots.leave_encounter,
)
