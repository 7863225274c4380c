import pytest

from service.rules.cyno import RULESET
from tests.support.bench import Bench


@pytest.mark.parametrize(("strike", "left"), [(4, 10), (14, 10), (15, 7), (16, 7), (17, 3)])
def test_a_sword_against_plate_must_beat_a_rating_by_over_ten(strike, left):
    bench = Bench(RULESET)
    bench.add("raider", weapons=["two-handed sword"])
    bench.add("knight", armor="plate mail")
    dice = {"strike": [strike], "damage": [3, 4]}
    bench.do("cyno.attack", attacker="raider", target="knight", dice=dice)
    assert bench["knight.dp.current"] == left


@pytest.mark.parametrize(("minutes", "left"), [(59, 0), (120, -2), (43_200, -5)])
def test_a_coma_costs_a_point_for_each_full_hour_until_death(minutes, left):
    bench = Bench(RULESET)
    bench.add("knight")
    bench.do("cyno.damage", target="knight", amount=10)
    bench.do("advance_time", minutes=minutes)
    assert bench["knight.dp.current"] == left
