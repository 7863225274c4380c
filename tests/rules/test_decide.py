import pytest

from service.errors import Conflict, Forbidden, Invalid, Unknown
from service.rules.cyno import RULESET
from service.rules.registry import GAMES
from tests.support.bench import PLAYER, Bench
from tests.support.chiliad_range import add_mech, firing_range


@pytest.fixture
def bench():
    bench = Bench(RULESET)
    bench.add("knight", owner=PLAYER.id, weapons=["club"])
    bench.add("ghost", visibility="hidden")
    bench.add("raider", visibility="concealed", dp=99)
    return bench


def attack(bench, target="raider", **more):
    return bench.do("cyno.attack", attacker="knight", target=target, **more)


def test_an_override_is_recorded_with_the_refusal_and_the_reason(bench):
    bench.adjust("knight", {"condition": "dead"})
    with pytest.raises(Conflict):
        attack(bench)
    overridden = attack(bench, override="A dying blow").one("overridden")
    assert (overridden.refusal, overridden.reason) == (
        "Knight is dead and cannot act.",
        "A dying blow",
    )


def test_an_override_that_is_not_needed_records_nothing(bench):
    assert "overridden" not in attack(bench, override=True).types


@pytest.mark.parametrize(
    ("given", "field"),
    [({"override": True}, "override"), ({"dice": {"defense": [1]}}, "dice.defense")],
)
def test_a_player_cannot_override_or_roll_for_the_other_side(bench, given, field):
    with pytest.raises(Forbidden) as refusal:
        attack(bench, by=PLAYER, **given)
    assert refusal.value.field == field


@pytest.mark.parametrize("key", ["ghost", "nobody"])
def test_to_a_player_the_hidden_are_as_unknown_as_the_absent(bench, key):
    with pytest.raises(Unknown, match=f"There is no combatant “{key}”"):
        attack(bench, key, by=PLAYER)


def test_a_command_of_another_game_is_refused(bench):
    bench.games = GAMES
    with pytest.raises(Invalid, match="not a command of Cyno"):
        bench.do("chiliad.heal", target="knight")


def test_wrong_faces_are_refused_only_while_no_server_face_has_been_drawn(bench):
    with pytest.raises(Invalid, match="no face 9"):
        attack(bench, dice={"strike": [15], "damage": [9]})
    played = attack(bench, modifier=50, dice={"damage": [9]})
    assert [roll.source for roll in played.all("dice_rolled")] == ["server", "server"]


def test_a_refusal_that_would_tell_a_player_a_secret_comes_to_nothing():
    bench = add_mech(firing_range(), pilot={}, owner=PLAYER.id)
    bench.do("change_owner", combatant="titan-pilot", owner=None)
    bench.do("set_visibility", combatant="titan-pilot", visibility="concealed")
    before = bench.state
    played = bench.do("chiliad.attack", attacker="titan", target="gunner", by=PLAYER)
    assert (played.types, bench.state) == (["came_to_nothing"], before)
    assert "titan-pilot" in played.events[0].about
