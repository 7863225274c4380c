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


def test_once_locked_impossible_and_missing_faces_are_rolled_by_the_server():
    cup = Cup(SEEDS, typed={"damage": [7, 2]}, locked=True)
    faces, typed, _ = cup.throw("damage", 3, 6, "table", more=False)
    server = Cup(SEEDS).throw("damage", 3, 6, "table", more=False).faces
    assert (faces, typed) == ((server[0], 2, server[2]), (1,))


def test_a_purpose_that_is_rolled_again_goes_on_from_where_it_stopped():
    cup = Cup(SEEDS, typed={"wounds": [1, 2, 3, 4], "unused": [9]})
    throws = [cup.throw("wounds", count, 4, "table", more=True) for count in (2, 1)]
    assert [(throw.faces, throw.first_index) for throw in throws] == [((1, 2), 0), ((3,), 2)]
    with pytest.raises(Invalid, match="3 in all, but 4"):
        cup.refuse_spare_faces()


def test_a_replay_uses_inherited_faces_where_they_fit_and_never_locks():
    cup = Cup(SEEDS, typed={"damage": [3]}, inherited=["damage"], replaying=True)
    assert cup.throw("damage", 2, 6, "table", more=False).typed == (0,)
    assert not cup.locked
