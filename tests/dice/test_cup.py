import pytest

from service.dice.cup import Cup, DiceNeeded
from service.errors import Invalid

SEEDS = {"table": b"s" * 32}


@pytest.mark.parametrize("faces", [[1], [1, 2, 3], [1, 7]])
def test_typed_faces_that_do_not_fit_are_refused(faces):
    with pytest.raises(Invalid, match="damage"):
        Cup(SEEDS, typed={"damage": faces}).throw("damage", 2, 6, "table", more=False)


def test_a_server_face_locks_the_cup_and_a_typed_one_does_not():
    cup = Cup(SEEDS, typed={"goal": [9]})
    assert cup.throw("goal", 1, 20, "table", more=False).faces == (9,)
    assert not cup.locked
    cup.throw("damage", 1, 6, "table", more=False)
    assert cup.locked


def test_a_preview_asks_for_dice_and_rolls_none():
    with pytest.raises(DiceNeeded):
        Cup(None).throw("goal", 1, 20, "table", more=False)
