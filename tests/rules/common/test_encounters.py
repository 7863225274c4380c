import pytest

from service.errors import Conflict, Forbidden, Invalid
from service.rules.registry import GAMES
from tests.support.bench import PLAYER, Bench


@pytest.fixture(params=GAMES.rulesets)
def bench(request):
    """In every game the order is Ann, Bo, Cy: by the typed dice, or else by id."""
    bench = Bench(GAMES.rulesets[request.param])
    for key in ("ann", "bo", "cy", "di"):
        bench.add(key, owner=PLAYER.id if key == "bo" else None)
    bench.fight(["ann", "cy"], ["bo"], ann=9, bo=5, cy=2)
    return bench


def now(bench):
    return bench.encounter.round, bench.encounter.turn


def test_turns_follow_initiative_and_then_a_new_round_begins(bench):
    assert now(bench) == (1, "ann")
    assert bench.next_turn().summary == "Ann's turn ends: it is Bo's turn."
    bench.next_turn()
    assert now(bench) == (1, "cy")
    bench.next_turn()
    assert now(bench) == (2, bench.encounter.order[0].id)


def test_a_turn_cannot_be_ended_twice_even_by_override(bench):
    bench.do("next_turn", round=1, combatant="ann")
    with pytest.raises(Conflict, match="already been ended"):
        bench.do("next_turn", round=1, combatant="ann", override=True)
    assert now(bench) == (1, "bo")


def test_last_rounds_turn_is_not_this_rounds(bench):
    bench.next_round(ann=9, bo=5, cy=2)
    with pytest.raises(Conflict, match="round 1"):
        bench.do("next_turn", round=1, combatant="ann")


def test_a_player_ends_only_their_own_turn(bench):
    with pytest.raises(Forbidden):
        bench.next_turn(by=PLAYER)
    bench.next_turn()
    bench.next_turn(by=PLAYER)
    assert now(bench) == (1, "cy")


@pytest.mark.parametrize("command", ["retire", "leave_encounter"])
@pytest.mark.parametrize(("who", "turn"), [("ann", "bo"), ("bo", "ann")])
def test_going_passes_the_turn_on_only_if_it_was_ones_own(bench, command, who, turn):
    bench.do(command, combatant=who)
    assert (now(bench), who in bench.encounter.fighters) == ((1, turn), False)


def test_the_last_to_act_begins_a_new_round_by_leaving(bench):
    bench.next_turn()
    bench.next_turn()
    bench.do("leave_encounter", combatant="cy")
    assert bench.encounter.round == 2


def test_a_latecomer_takes_a_place_in_the_order_and_not_the_turn(bench):
    bench.do("join_encounter", combatant="di", side="blue", dice={"initiative:di": [1]})
    assert (now(bench), bench.encounter.order[-1].id) == ((1, "ann"), "di")
    with pytest.raises(Conflict, match="already in the fight"):
        bench.do("join_encounter", combatant="di", side="red")


def test_whoever_joins_an_empty_fight_has_the_turn(bench):
    for key in ("cy", "bo", "ann"):
        bench.do("leave_encounter", combatant=key)
    bench.do("join_encounter", combatant="di", side="red")
    assert now(bench) == (1, "di")


@pytest.mark.parametrize(("skip", "turn"), [(None, "cy"), (False, "bo")])
def test_the_fallen_are_passed_over_unless_a_house_rule_says_not(bench, skip, turn):
    bench.rule("skip_fallen", skip)
    bench.adjust("bo", {"condition": "dead"})
    bench.next_turn()
    assert now(bench) == (1, turn)


def test_a_fight_in_which_all_have_fallen_still_advances(bench):
    for key in ("ann", "bo", "cy"):
        bench.adjust(key, {"condition": "dead"})
    bench.next_turn()
    assert bench.encounter.round == 2


def test_one_encounter_runs_at_a_time(bench):
    with pytest.raises(Conflict, match="still running"):
        bench.fight(["di"], [])
    assert bench.do("end_encounter").summary == "The encounter ends."
    with pytest.raises(Conflict, match="No encounter"):
        bench.do("end_encounter")


@pytest.mark.parametrize(("sides", "cause"), [((["di"], ["di"]), "twice"), (([], []), "from 1")])
def test_sides_must_make_sense(bench, sides, cause):
    bench.do("end_encounter")
    with pytest.raises(Invalid, match=cause):
        bench.fight(*sides)


def test_no_event_of_a_new_round_is_about_two_fighters(bench):
    assert all(len(event.about) <= 1 for event in bench.next_round().events)


@pytest.mark.parametrize(
    ("rats", "told"),
    [(2, "Ann, Rat and Rat join"), (11, f"Ann, {'Rat, ' * 5}Rat and 5 others join")],
)
def test_those_who_start_a_fight_are_named_in_one_clause(bench, rats, told):
    bench.do("end_encounter")
    sheet = {"kind": bench.ruleset.name}
    keys = [f"rat{number}" for number in range(rats)]
    for key in keys:
        bench.do("add_combatant", id=key, name="Rat", sheet=sheet)
    assert (
        f": {told} the fight," in bench.do("start_encounter", sides={"All": ["ann", *keys]}).summary
    )
