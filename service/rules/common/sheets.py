"""Changing a sheet. Each command touches only the fields it names, so edits never clobber."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from projections import fields
from projections.entity import Combatant
from projections.events.common import Adjusted, GearChanged, SheetEdited
from projections.fields import NoSuchField, as_json
from projections.vocabulary import union_of
from service.errors import Invalid
from service.rules.command import CombatantCommand, Name, Reason, Sheet
from service.rules.common.arrivals import enlist
from service.rules.reading import invalid, read_as, suggestion
from service.rules.table import Table

_LARGEST_NUMBER = 1_000_000
_SET_ELSEWHERE = {
    "id": "nothing: an id is for good",
    "kind": "nothing: add a new combatant",
    "arrived": "nothing",
    "name": "edit_sheet",
    "owner": "change_owner",
    "visibility": "set_visibility",
    "retired": "retire or recall",
}


class EditSheet(CombatantCommand, frozen=True, kw_only=True, tag="edit_sheet"):
    """Changes the given parts of a sheet, in the form of `add_combatant`. Damage stays."""

    name: Name | None = None
    sheet: dict[str, Any] = {}


class ChangeGear(CombatantCommand, frozen=True, kw_only=True, tag="change_gear"):
    """Replaces armor, a shield or the weapons with fresh ones. Null takes gear away."""

    gear: Annotated[dict[str, Any], Meta(min_length=1)]


class Adjust(CombatantCommand, frozen=True, kw_only=True, tag="adjust"):
    """The GM sets any number or condition, by its path: `{"armor.ar.current": 5}`."""

    set: Annotated[dict[Name, Any], Meta(min_length=1, max_length=100)]
    reason: Reason


def edit_sheet(table: Table, command: EditSheet) -> None:
    before = table.open(command.combatant)
    written = as_json(table.ruleset.sheet_of(before))
    if command.sheet.get("kind", before.kind) != before.kind:
        raise Invalid("A sheet cannot change its kind.", field="sheet.kind")
    with table.rehearsal():
        unhurt = _enlist(table, before, written, "sheet")
    edited = _enlist(table, before, _merged(written, command.sheet), "sheet")
    changes = list(fields.differences(unhurt, edited))
    if command.name not in (None, before.name):
        changes.append(("name", before.name, command.name))
    if not changes:
        raise Invalid("The sheet already says that.", field="sheet")
    # A pool's size goes first, since it bounds what is left in the pool.
    for field, old, new in sorted(changes, key=lambda change: change[0].endswith(".current")):
        now = table.open(before.id)
        if isinstance(old, int) and isinstance(new, int) and not isinstance(new, bool):
            new = fields.clamp(now, field, fields.read(now, field) + new - old)
        table.record(SheetEdited(**table.rewrite(before.id, field, new)))
    table.ruleset.settle(table, before)


def change_gear(table: Table, command: ChangeGear) -> None:
    before = table.open(command.combatant)
    slots = [slot for slot in table.ruleset.gear_fields if slot in before.__struct_fields__]
    for slot in command.gear:
        if slot not in slots:
            raise Invalid(
                f"{before.name}'s gear is: {', '.join(slots) or 'changed with edit_sheet'}.",
                field=f"gear.{slot}",
            )
    written = {**as_json(table.ruleset.sheet_of(before)), **command.gear}
    kept = {slot: value for slot, value in written.items() if value is not None}
    equipped = _enlist(table, before, kept, "gear")
    for slot in command.gear:
        table.record(GearChanged(**table.rewrite(before.id, slot, getattr(equipped, slot))))
    table.ruleset.settle(table, before)


def adjust(table: Table, command: Adjust) -> None:
    before = table.open(command.combatant)
    for field, value in command.set.items():
        _set_by_fiat(table, before.id, field, value, command.reason)
    for field in command.set:
        if field.endswith(".max"):
            _trim_pool(table, before.id, field.removesuffix("max") + "current", command)
    after = table.open(before.id)
    for field, _, value in fields.differences(before, after):
        _check_bounds(after, field, value)
    with table.rehearsal():
        _enlist(table, after, as_json(table.ruleset.sheet_of(after)), "set")
    if "condition" not in command.set:
        table.ruleset.settle(table, before)


def _set_by_fiat(table: Table, key: str, field: str, value: object, reason: str) -> None:
    place = f"set.{field}"
    if field in _SET_ELSEWHERE:
        raise Invalid(f"To change {field}, use {_SET_ELSEWHERE[field]}.", field=place)
    combatant = table.open(key)
    if field in combatant.links and isinstance(value, str):
        table.open(table.name(value, place).id)
    try:
        table.record(Adjusted(**table.rewrite(key, field, value), reason=reason))
    except NoSuchField:
        hint = suggestion(field, dict(_leaves(as_json(combatant))))
        raise Invalid(f"{combatant.name} has no field “{field}”.{hint}", field=place) from None
    except msgspec.ValidationError as error:
        raise Invalid(invalid(error).detail, field=place) from None


def _trim_pool(table: Table, key: str, field: str, command: Adjust) -> None:
    combatant = table.open(key)
    try:
        left = fields.read(combatant, field)
    except NoSuchField:
        return
    if field not in command.set and (trimmed := fields.clamp(combatant, field, left)) != left:
        _set_by_fiat(table, key, field, trimmed, command.reason)


def _check_bounds(combatant: Combatant, field: str, value: object) -> None:
    for path, number in _leaves(value, field):
        if isinstance(number, bool) or not isinstance(number, int):
            continue
        least, most = fields.bounds(combatant, path)
        least = -_LARGEST_NUMBER if least is None else least
        most = _LARGEST_NUMBER if most is None else most
        if not least <= number <= most:
            raise Invalid(f"{path} must be from {least} to {most}.", field=f"set.{path}")


def _leaves(value: object, path: str = "") -> list[tuple[str, object]]:
    if isinstance(value, list) and all(isinstance(item, dict) and "id" in item for item in value):
        value = {item["id"]: item for item in value}
    if not isinstance(value, dict):
        return [(path, value)]
    prefix = f"{path}." if path else ""
    return [leaf for key, item in value.items() for leaf in _leaves(item, prefix + key)]


def _enlist(table: Table, like: Combatant, written: object, field: str) -> Combatant:
    sheet: Sheet = read_as(written, union_of(table.ruleset.sheets), field)
    for place, key in sheet.named().items():
        if key not in (getattr(like, link) for link in like.links):
            table.name(key, f"{field}.{place}")
    return enlist(
        table,
        sheet,
        {
            "id": like.id,
            "name": like.name,
            "owner": like.owner,
            "visibility": like.visibility,
            "arrived": like.arrived or 0,
        },
        field,
    )


def _merged(old: object, patch: object) -> object:
    """RFC 7396: objects merge, null removes, and anything else replaces."""
    if not isinstance(patch, Mapping):
        return patch
    merged = dict(old) if isinstance(old, Mapping) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged
