import pytest

from service.errors import Conflict, Unknown
from service.rules.cyno import RULESET
from tests.support.bench import Bench
from tests.support.chiliad_range import add_mech, firing_range


def knight(dp=10, lost=0, **sheet):
    bench = Bench(RULESET)
    bench.add("knight", dp=dp, **sheet)
    if lost:
        bench.do("cyno.damage", target="knight", amount=lost)
    return bench


@pytest.mark.parametrize(("dp", "after"), [(30, (18, "active")), (5, (-7, "dead"))])
def test_a_kept_loss_lands_on_the_corrected_numbers_and_settles_afresh(dp, after):
    bench = knight(dp)
    bench.keep(knight().do("cyno.damage", target="knight", amount=12))
    assert (bench["knight.dp.current"], bench["knight.condition"]) == after


def test_a_kept_gain_stays_within_bounds():
    bench = knight(lost=1)
    bench.keep(knight(lost=8).do("cyno.heal", target="knight", amount=5))
    assert bench["knight.dp.current"] == 10


def test_a_kept_edit_does_not_bring_back_damage_that_was_undone():
    bench = knight()
    bench.keep(knight(lost=4).edit("knight", dp=12))
    assert bench["knight.dp"] == {"current": 12, "max": 12}


def test_a_kept_adjustment_leaves_no_pool_overfull():
    for change, pool in (({"dp.current": 25}, [10, 10]), ({"dp.max": 6}, [6, 6])):
        bench = knight()
        bench.keep(knight(30, lost=28).adjust("knight", change))
        assert [*bench["knight.dp"].values()] == pool


def test_a_kept_ruling_on_a_condition_stands_against_the_numbers():
    bench = knight()
    bench.keep(knight().adjust("knight", {"dp.current": -2, "condition": "active"}))
    assert bench["knight.condition"] == "active"


def test_a_change_to_gear_that_is_no_longer_worn_is_dropped():
    assert knight().keep(knight(armor="leather").adjust("knight", {"armor.vp": 1})).events == []


def test_a_kept_action_needs_its_combatants_and_a_kept_arrival_its_id():
    with pytest.raises(Unknown):
        Bench(RULESET).keep(knight().do("cyno.damage", target="knight", amount=1))
    with pytest.raises(Conflict):
        knight().keep(Bench(RULESET).add("knight"))


def test_a_kept_turn_does_nothing_to_an_encounter_that_never_began():
    fought, bench = knight(), knight()
    fought.fight(["knight"], [])
    assert bench.keep(fought.next_turn()).events == []


def test_a_kept_boarding_seats_the_pilot_and_names_whoever_it_displaces():
    empty, flown = add_mech(firing_range()), add_mech(firing_range(), pilot={})
    kept = flown.keep(empty.do("chiliad.board", combatant="titan", pilot="gunner"))
    assert (flown["gunner.aboard"], flown["titan-pilot.aboard"]) == ("titan", None)
    assert "titan-pilot" in kept.one("chiliad.pilot_changed").about
