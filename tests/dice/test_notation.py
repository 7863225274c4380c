import re
from pathlib import Path

import pytest

from service.dice.notation import EffectDie, parse
from service.errors import Invalid

D6 = EffectDie(6, 4)


class Script:
    """Hands out the given faces in order, and remembers what was asked for."""

    def __init__(self, *faces):
        self.faces = list(faces)
        self.asked = []

    def __call__(self, count, sides):
        self.asked.append((count, sides))
        return [self.faces.pop(0) for _ in range(count)]


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("d20", "1d20"),
        ("1D20+4", "1d20 + 4"),
        ("d%", "1d100"),
        (" 2 d 6\u00a0+\u202f1\n", "2d6 + 1"),
        ("\ufeff1d8\u200b+2", "1d8 + 2"),
        ("1d20−1–2—3‑4", "1d20 - 1 - 2 - 3 - 4"),
        ("（２Ｄ６＋３）－ｄ％", "(2d6 + 3) - 1d100"),
        ("+1d20+-1", "1d20 - 1"),
        ("-(d4-(-2))", "-(1d4 - (-2))"),
        ("4D6KH3+2d20kl+3d6k2", "4d6kh3 + 2d20kl1 + 3d6kh2"),
        ("4d6kh3!", "4d6!kh3"),
        ("5d10 ≥ 7 + 2d6 < = 03", "5d10>=7 + 2d6<=3"),
        ("2d6[Fire +1D4, ２ [sic]][@everyone]", "2d6 [Fire +1D4, ２ [sic]] [@everyone]"),
        ("2000d1000", "2000d1000"),
    ],
)
def test_the_answer_echoes_the_expression_as_understood(typed, understood):
    assert parse(typed).text == understood


@pytest.mark.parametrize(
    ("typed", "faces", "working"),
    [
        ("1D20+4", [11], "1d20 (11) + 4 = 15"),
        ("4d6kh3+2", [6, 1, 5, 3], "4d6kh3 (6, 5, 3, dropped 1) + 2 = 16"),
        ("3d20kl1", [4, 17, 4], "3d20kl1 (4, dropped 17, 4) = 4"),
        ("10-(d4-d6)[luck]", [1, 5], "10 - (1d4 (1) - 1d6 (5)) [luck] = 14"),
        ("2d6!", [6, 2, 6, 1], "2d6! (6!, 2, 6!, 1) = 15"),
        ("2d6!kh2", [6, 2, 4], "2d6!kh2 (6!, 4, dropped 2) = 10"),
        ("3d10>=7", [7, 6, 10], "3d10>=7 (7, 6, 10: 2 successes) = 2"),
        ("3d10>7", [7, 6, 10], "3d10>7 (7, 6, 10: 1 success) = 1"),
        ("3d10<7", [7, 6, 10], "3d10<7 (7, 6, 10: 1 success) = 1"),
        ("3d10<=7", [7, 6, 10], "3d10<=7 (7, 6, 10: 2 successes) = 2"),
        ("3d10=7", [7, 6, 10], "3d10=7 (7, 6, 10: 1 success) = 1"),
        ("3d", [4, 5, 1], "3d (4, 5, 1: 2 points) = 2"),
        ("2+2D", [6, 3], "2 + 2d (6, 3: 1 point) = 3"),
        ("1d+1d6", [2, 2], "1d (2: 1 point) + 1d6 (2) = 3"),
    ],
)
def test_the_working_shows_every_die(typed, faces, working):
    script = Script(*faces)
    outcome = parse(typed, effect_die=D6).roll(script)
    assert outcome.working == working
    assert outcome.total == int(working.rpartition("= ")[2])
    assert script.faces == []


def test_each_campaign_rolls_its_own_effect_die():
    on_d6, on_d20 = Script(4, 5), Script(13, 5)
    assert parse("2d", effect_die=D6).roll(on_d6).total == 1
    assert parse("2d", effect_die=EffectDie(20, 13)).roll(on_d20).total == 2
    assert (on_d6.asked, on_d20.asked) == ([(2, 6)], [(2, 20)])


def test_dice_are_drawn_a_term_and_then_a_wave_at_a_time():
    script = Script(6, 6, 1, 6, 2, 3, 4)
    parse("3d6! + 1d8").roll(script)
    assert script.asked == [(3, 6), (2, 6), (1, 6), (1, 8)]


def test_explosions_stop_at_the_limit_and_leave_room_for_later_dice():
    outcome = parse("2d6! + 2d4").roll(lambda count, sides: [sides] * count, most=5)
    assert outcome.working == (
        "2d6! (6!, 6!, 6!; explosions stopped at the dice limit) + 2d4 (4, 4) = 26"
    )


def test_explosions_that_end_on_the_last_allowed_die_were_not_stopped():
    assert parse("1d6!").roll(Script(6, 2), most=2).working == "1d6! (6!, 2) = 8"


@pytest.mark.parametrize(
    ("typed", "dice", "most_dice", "draws_once", "minimum", "maximum"),
    [
        ("7", 0, 0, True, 7, 7),
        ("4d6kh3 + 2", 4, 4, True, 5, 20),
        ("1d4 - 2d6", 3, 3, False, -11, 2),
        ("2 + 2d", 2, 2, True, 2, 4),
        ("5d10>=7", 5, 5, True, 0, 5),
        ("1d6!", 1, 2000, False, 1, 12000),
    ],
)
def test_an_expression_knows_its_size(typed, dice, most_dice, draws_once, minimum, maximum):
    found = parse(typed, effect_die=D6)
    assert (found.dice, found.most_dice, found.draws_once) == (dice, most_dice, draws_once)
    assert (found.minimum, found.maximum) == (minimum, maximum)


@pytest.mark.parametrize(
    ("typed", "position", "cause"),
    [
        ("10000000d6", 1, "at most 2,000 dice"),
        ("1d0", 3, "from 1 to 1,000 sides"),
        ("1d1!", 4, "explode for ever"),
        ("2d1kh1!", 7, "explode for ever"),
        ("1d1001", 3, "from 1 to 1,000 sides"),
        ("1500d6 + (501d6)", 11, "at most 2,000 dice"),
        ("0d6", 1, "at least one die"),
        ("1d6+1000001", 5, "at most 1,000,000"),
        ("(" * 11 + "1" + ")" * 11, 11, "10 deep"),
        pytest.param("9" * 5000, 501, "500 characters", id="long as typed"),
        pytest.param("1+" * 200 + "1", 402, "500 characters", id="long as understood"),
        (" ", 1, "nothing to roll"),
        ("2+3d", 3, "effect dice"),
        ("1d20+4 to hit", 8, "square brackets"),
        ("2 damage", 3, "square brackets"),
        ("1d20 4", 6, "+ or - is missing"),
        ("1d6 d8", 5, "+ or - is missing"),
        ("1d20+", 6, "should come here"),
        ("1d20--1", 6, "should come here"),
        ("2d6*2", 4, "not multiplied"),
        ("1d6+1.5", 6, "whole numbers"),
        ("d6²", 3, "not dice notation"),
        ("4d6dl1", 4, "which dice to keep"),
        ("2d6kh3", 4, "3 of 2 dice"),
        ("2d6kh0", 4, "at least one"),
        ("2d6!!", 5, "once each"),
        ("1d20+4>=15", 7, "straight after dice"),
        ("5d10>=", 7, "makes a success"),
        ("1+(1d6", 3, "never closed"),
        ("1d6)", 4, "closes nothing"),
        ("1d6 [fire", 5, "never closed"),
        ("[fire] 1d6", 1, "goes after"),
    ],
)
def test_what_is_not_understood_is_refused_with_its_place(typed, position, cause):
    with pytest.raises(Invalid, match=re.escape(cause)) as refused:
        parse(typed)
    assert refused.value.facts == {"position": position}
    assert refused.value.field is None


def test_an_error_quotes_the_text_as_it_was_typed():
    with pytest.raises(Invalid, match=r'^At character 7, "Ｆire": '):
        parse("２Ｄ６\u00a0\u200b Ｆire")


def test_the_examples_in_the_manual_are_understood_as_it_says():
    manual = (Path(__file__).parents[2] / "docs/dice-notation.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", manual, re.MULTILINE)
    assert len(examples) > 10
    assert [(typed, parse(typed, effect_die=D6).text) for typed, _ in examples] == examples
