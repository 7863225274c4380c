import pytest

from projections.encounter import ENCOUNTER
from service.errors import Conflict, Invalid
from service.rules.cyno import RULESET
from tests.support.bench import Bench


@pytest.fixture
def bench():
    bench = Bench(RULESET)
    bench.add("knight", initiative=50, armor="Plate Mail", weapons=["club"])
    bench.add("raider")
    bench.do("start_encounter", sides={"all": ["knight", "raider"]})
    return bench


def test_a_turn_cannot_be_ended_twice(bench):
    bench.do("next_turn", round=1, combatant="knight")
    with pytest.raises(Conflict, match="already been ended"):
        bench.do("next_turn", round=1, combatant="knight")


@pytest.mark.parametrize("command", ["retire", "leave_encounter"])
def test_going_mid_turn_passes_the_turn_on(bench, command):
    bench.do(command, combatant="knight")
    assert bench[ENCOUNTER].turn == "raider"


def test_five_guards_arrive_in_one_command(bench):
    played = bench.do("add_combatant", name="Guard", count=5, sheet={"kind": "cyno"})
    assert [event.subject for event in played.events] == [f"guard-{n}" for n in range(1, 6)]


@pytest.mark.parametrize(
    "change",
    [
        {"dp.current": "x"},
        {"dp.current": 11},
        {"dp.max": 10**30},
        {"dp.max": "x"},
        {"dp": None},
        {"dp..max": 1},
        {"__class__": 1},
        {"id": "x"},
        {"condition": "sad"},
        {"weapons.club": None},
        {"weapons.club.damage": "lots"},
        {"armor.vp": -1},
    ],
)
def test_an_unplayable_adjustment_is_refused(bench, change):
    with pytest.raises(Invalid):
        bench.do("adjust", combatant="knight", set=change, reason="A ruling")
