"""The attack roll, with the optional rules that bear on it."""

from fractions import Fraction
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from projections.chiliad.character import ChiliadCharacter
from projections.chiliad.gear import ChiliadWeapon, Result
from projections.chiliad.machines import AREAS, AreaName, Mech, Vehicle
from projections.events.chiliad import ActionsSpent, BurstRound, ChiliadHit, ChiliadMiss
from projections.events.common import spoken
from service.errors import Forbidden, Invalid
from service.rules.chiliad import house_rules as rules
from service.rules.chiliad.armor import strike_machine, strike_person
from service.rules.chiliad.checks import grade, mech_operations
from service.rules.chiliad.damage import Blow, most_dice, settle
from service.rules.chiliad.mechs import roll_location, strike_mech
from service.rules.chiliad.pilots import driver, fighting, note, spend
from service.rules.command import AttackCommand, Modifier, Name
from service.rules.table import Table
from service.rules.weapons import choose_weapon
from service.rules.working import added

Aim = tuple[ChiliadWeapon, int, str, list[tuple[int, str]]]


class ChiliadAttack(AttackCommand, frozen=True, kw_only=True, tag="chiliad.attack"):
    """A person, a vehicle or a mech attacks. `k` is the GM's word that the hit is a K."""

    weapon: Name | None = None
    modifier: Modifier = 0
    range: rules.Range = "point_blank"
    called_shot: AreaName | None = None
    moving: bool = False
    from_behind: bool = False
    k: bool = False
    diving_blow: bool = False
    hand: Literal["main", "off"] | None = None
    both_weapons: bool = False
    burst: Annotated[int, Meta(ge=1, le=30)] = 1

    own_dice: ClassVar[tuple[str, ...]] = ("attack", "location", "stamina", "wounds", "burst")


class MechStomp(AttackCommand, frozen=True, kw_only=True, tag="chiliad.stomp"):
    """A mech jumps on its target (3 actions), and may hurt one of its own legs."""

    modifier: Modifier = 0
    leg: Literal["left_leg", "right_leg"] = "right_leg"

    own_dice: ClassVar[tuple[str, ...]] = ("attack", "location", "stamina", "wounds")


def attack(table: Table, command: ChiliadAttack) -> None:
    key = command.attacker
    table.require_active(key, "attacker")
    attacker = table.open(key)
    _check_options(table, command)
    if isinstance(attacker, Mech):
        weapon, skill, label, modifiers = _aim_mech(table, command, attacker)
    elif isinstance(attacker, ChiliadCharacter):
        weapon, skill, label, modifiers = _aim_person(table, command, attacker)
    else:
        weapon = choose_weapon(attacker.name, table.sheet(key, Vehicle).weapons, command.weapon)
        skill, label, modifiers = weapon.skill, "skill", []
    _reserve(table, weapon, command.burst + command.diving_blow)
    excused = isinstance(attacker, Mech) and _mech_calls_shot(table, command, attacker)
    if command.called_shot and not excused and (command.moving or isinstance(attacker, Mech)):
        modifiers.append((-40, "called shot on the move"))
    target = added(
        skill, (command.modifier, "modifier"), *modifiers, _lock_on(table, command), label=label
    )
    blow = _roll(table, "attack", key, command.target, weapon, target, command.range)
    if blow is None:
        return
    armored = command.diving_blow and _is_armored(table, command.target)
    called = command.called_shot if blow.result == "C" else None
    blow = blow._replace(k=blow.k or command.k, more=command.burst > 1)
    _land(table, command.target, blow, called, from_behind=command.from_behind)
    stray = _blow(table, weapon, "L", command.range)[0]._replace(by=key, more=True)
    for face in table.roll("burst", command.burst - 1, 10, by=key):
        table.record(BurstRound(roll=face, hit=face >= 9, working=f"{face}; 9 or 10 lands as an L"))
        if face >= 9:
            _land(table, command.target, stray, None, from_behind=command.from_behind)
    if armored:
        strike_person(table, key, Blow(weapon.sr, 0, prefix="diving_"), ignore_armor=True)


def stomp(table: Table, command: MechStomp) -> None:
    key = command.attacker
    table.require_active(key, "attacker")
    pilot = driver(table, key, "attacker")
    foot = ChiliadWeapon(
        id="stomp",
        name="stomp",
        sr=table.rule(rules.STOMP_SR),
        pr=table.rule(rules.STOMP_PR),
        blunt=True,
    )
    _reserve(table, foot, 2)
    spend(table, key, pilot, "stomp")
    target = added(
        mech_operations(table, pilot),
        (command.modifier, "modifier"),
        _lock_on(table, command),
        label="Mech Operations",
    )
    if blow := _roll(table, "attack", key, command.target, foot, target, "point_blank"):
        _land(table, command.target, blow, None, from_behind=False)
    if blow := _roll(table, "stomp_back", key, key, foot, target, "point_blank"):
        strike_mech(table, key, blow._replace(prefix="stomp_"), command.leg, "the stomping leg")


def _check_options(table: Table, command: ChiliadAttack) -> None:
    if command.k and table._player is not None:
        raise Forbidden("Only a GM can call a hit a K.", field="k")
    for field, used, rule in (
        ("diving_blow", command.diving_blow, rules.DIVING_BLOW),
        ("hand", command.hand, rules.TWO_WEAPONS),
        ("both_weapons", command.both_weapons, rules.TWO_WEAPONS),
        ("burst", command.burst > 1, rules.BURST_FIRE),
    ):
        if used and field != "burst" and table.glance(command.attacker).kind != "chiliad":
            raise Invalid("This is for people, not machines.", field=field)
        if used and not table.rule(rule):
            table.refuse(f"The optional rule {rule.name} is off.", field)
    if command.diving_blow and (
        command.weapon or command.hand or command.both_weapons or command.burst > 1
    ):
        raise Invalid("A diving blow uses no weapon.", field="diving_blow")
    if command.called_shot and table.glance(command.target).kind != "mech":
        raise Invalid("Only a mech has areas to call.", field="called_shot")


def _aim_person(table: Table, command: ChiliadAttack, person: ChiliadCharacter) -> Aim:
    strength, modifiers = person.abilities.str, []
    if command.diving_blow:
        weapon = ChiliadWeapon(
            id="dive",
            name="diving blow",
            sr=strength // 20,
            skill=person.abilities.agl,
            category="melee",
            blunt=True,
        )
    else:
        weapon = choose_weapon(person.name, person.weapons, command.weapon)
    share = 4 if command.hand == "off" else 1
    if command.both_weapons:
        if person.shots < 2:
            table.refuse("Firing both weapons takes more than one shot a round.", "both_weapons")
        if command.called_shot:
            table.refuse("No shot can be called while firing both weapons.", "called_shot")
        share = 8 if command.hand == "off" and not person.ambidextrous else 4
    if command.hand or command.both_weapons:
        strength -= 10
    if table.rule(rules.RECOIL) and weapon.category != "melee" and not weapon.blunt:
        modifiers.append((min(strength - weapon.sr * 8, 0), "recoil"))
    if fighting(table, person.id):
        if person.shots_fired >= person.shots:
            table.refuse(f"{person.name} has no shots left this round.", "attacker")
        hand = "both" if command.both_weapons else command.hand or "main"
        if person.hand_fired not in (None, hand):
            table.refuse("Only one weapon fires in a round, unless both do from the start.", "hand")
        table.record(ActionsSpent(**table.shift(person.id, "shots_fired", 1), working="one shot"))
        note(table, person.id, hand_fired=hand)
    label = f"skill {weapon.skill} / {share} for two weapons" if share > 1 else "skill"
    return weapon, weapon.skill // share, label, modifiers


def _aim_mech(table: Table, command: ChiliadAttack, mech: Mech) -> Aim:
    mounts = {weapon: name for name in AREAS for weapon in mech.area(name).weapons}
    weapon = choose_weapon(mech.name, [*mounts], command.weapon)
    if mech.area(mounts[weapon]).status != "working":
        table.refuse(
            f"The {weapon.name} cannot fire: the {spoken(mounts[weapon])} is out of action.",
            "weapon",
        )
    pilot = driver(table, mech.id, "attacker")
    if not pilot.mech_pilot and pilot.heavy_weapons == "unskilled":
        table.refuse("A mech's weapons need Heavy Weapons or the Mech Pilot template.", "attacker")
    spend(table, mech.id, pilot, "attack")
    return weapon, mech_operations(table, pilot), "Mech Operations", []


def _mech_calls_shot(table: Table, command: ChiliadAttack, mech: Mech) -> bool:
    """Whether it does so free of penalty. Standing still to do it lets enemies lock on."""
    if not command.called_shot:
        return False
    if command.moving or mech.moved:
        return mech.pilot is not None and table.sheet(mech.pilot, ChiliadCharacter).mech_pilot
    if fighting(table, mech.id):
        note(table, mech.id, exposed=True)
    return True


def _lock_on(table: Table, command: AttackCommand) -> tuple[int, str]:
    key = command.target
    exposed = (
        table.glance(key).kind == "mech" and fighting(table, key) and table.sheet(key, Mech).exposed
    )
    return 20 if exposed else 0, "the target stood still to call a shot"


def _reserve(table: Table, weapon: ChiliadWeapon, blows: int) -> None:
    sr = weapon.sr + max(row.sr_shift for row in table.rule(rules.RESULTS))
    # Each of a mech's areas can explode once, and its pilot can be burnt and then fall.
    wreck = most_dice(table, max(table.rule(rules.EXPLOSION_SR), table.rule(rules.FALL_SR)))
    table.reserve_dice(blows * most_dice(table, sr) + (len(AREAS) + 2) * wreck, "burst")


def _blow(
    table: Table, weapon: ChiliadWeapon, result: Result, distance: rules.Range
) -> tuple[Blow, str]:
    row = next(row for row in table.rule(rules.RESULTS) if row.result == result)
    band = next(band for band in table.rule(rules.RANGES) if band.range == distance)
    divisor = band.area_effect_divisor if weapon.area_effect else band.divisor
    raw, how = (
        weapon.pr * Fraction(str(row.pr_multiplier)),
        f"PR {weapon.pr} x {row.pr_multiplier:g}",
    )
    for cell in table.rule(rules.PR_CELLS):
        if (cell.pr, cell.result) == (weapon.pr, result):
            raw, how = Fraction(cell.pr_result), f"PR {cell.pr_result} (from the table)"
    if divisor > 1:
        how += f" / {divisor} ({spoken(distance)} range)"
    blow = Blow(weapon.sr + row.sr_shift, raw // divisor, result, weapon.blunt, weapon.chemical)
    return blow, f"SR {weapon.sr} + {row.sr_shift} = {blow.sr}; {how} = {blow.pr}"


def _roll(
    table: Table,
    purpose: str,
    attacker: str,
    victim: str,
    weapon: ChiliadWeapon,
    target: tuple[int, str],
    distance: rules.Range,
) -> Blow | None:
    number, working = target
    roll = table.roll_die(purpose, 100, by=attacker)
    result = grade(table, roll, number)
    working = f"{roll} against {working}: {result or 'failure'}"
    if result is None:
        table.record(
            ChiliadMiss(
                attacker=attacker,
                target=victim,
                weapon=weapon.name,
                roll=roll,
                target_number=number,
                working=working,
            )
        )
        return None
    blow, how = _blow(table, weapon, result, distance)
    table.record(
        ChiliadHit(
            attacker=attacker,
            target=victim,
            weapon=weapon.name,
            roll=roll,
            target_number=number,
            result=result,
            sr=blow.sr,
            pr=blow.pr,
            working=f"{working}; {how}",
        )
    )
    k = (result == "C" and table.rule(rules.K_ON_C)) or (
        roll % 11 == 0 and table.rule(rules.K_ON_DOUBLES)
    )
    return blow._replace(k=k, by=attacker)


def _land(
    table: Table, key: str, blow: Blow, called: AreaName | None, *, from_behind: bool
) -> None:
    if table.glance(key).kind == "mech":
        area, working = (
            (called, "a called shot")
            if called
            else roll_location(table, blow, from_behind=from_behind)
        )
        strike_mech(table, key, blow, area, working)
    elif isinstance(vehicle := table.open(key), Vehicle):
        strike_machine(table, key, "", blow, sealed=vehicle.sealed)
        settle(table, vehicle)
    else:
        strike_person(table, key, blow)


def _is_armored(table: Table, key: str) -> bool:
    target = table.open(key)
    return not isinstance(target, ChiliadCharacter) or bool(
        target.armor and target.armor.ar.current
    )
