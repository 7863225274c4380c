import pytest

from projections import fields
from projections.cyno import CynoArmor, CynoCharacter, CynoWeapon
from projections.encounter import Encounter, Fighter
from projections.entity import Pool
from projections.events.wording import field_in_words

CLUB, BOW = CynoWeapon("club", "club", "1d4", 8), CynoWeapon("bow", "bow", "1d8", 12)
KNIGHT = CynoCharacter(
    id="knight", name="Knight", dp=Pool(7, 10), initiative=0, armor=None, weapons=(CLUB, BOW)
)


@pytest.mark.parametrize(
    ("field", "value"), [("", KNIGHT), ("dp.current", 7), ("weapons.bow.damage", "1d8")]
)
def test_a_path_steps_through_fields_and_the_ids_of_items(field, value):
    assert fields.read(KNIGHT, field) == value


@pytest.mark.parametrize("field", ["hp", "dp.", "armor.vp", "weapons.0", "name.upper", "__class__"])
def test_a_path_to_nothing_is_no_such_field(field):
    with pytest.raises(fields.NoSuchField):
        fields.read(KNIGHT, field)


def test_writing_copies_and_leaves_the_rest_alone():
    written = fields.write(KNIGHT, "weapons.bow.penetration", 1)
    assert (written.weapons, KNIGHT.weapons[1]) == ((CLUB, CynoWeapon("bow", "bow", "1d8", 1)), BOW)


def test_writing_none_to_a_mappings_key_removes_it():
    joined = fields.write(Encounter(), "fighters.ann", Fighter("ann", "red"))
    assert ([*joined.fighters], fields.write(joined, "fighters.ann", None)) == (
        ["ann"],
        Encounter(),
    )


@pytest.mark.parametrize(
    ("field", "value", "clamped"),
    [
        ("dp.current", 11, 10),
        ("dp.current", -9, -9),
        ("coma_minutes", -1, 0),
        ("initiative", 99, 99),
    ],
)
def test_a_number_is_clamped_by_its_pool_or_its_entity(field, value, clamped):
    assert fields.clamp(KNIGHT, field, value) == clamped


@pytest.mark.parametrize(
    ("field", "value"),
    [("weapons.club.damage", "2d4"), ("weapons", (BOW, CLUB)), ("armor", CynoArmor("hide", 1, 2))],
)
def test_a_difference_is_the_smallest_field_that_holds_it(field, value):
    sides = fields.as_json([fields.read(KNIGHT, field), value])
    assert [*fields.differences(KNIGHT, fields.write(KNIGHT, field, value))] == [(field, *sides)]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("areas.left_arm.wb.max", "maximum left arm WB"),
        ("armor.ar.current", "armor AR"),
        ("abilities.str", "STR"),
        ("weapons", "weapons"),
        ("strength", "strength"),
    ],
)
def test_a_path_has_a_spoken_form(field, words):
    assert field_in_words(field) == words
