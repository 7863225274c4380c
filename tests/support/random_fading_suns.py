"""Random play in Fading Suns. A command may be refused."""

from tests.support.random_play import arrivals, attack, upkeep

RULES = {
    "effect_die": [None, "d20"],
    "armor_model": [None, "original"],
    "shield_minimum": [None, True],
}
EDITS = [{"endurance": 6}, {"endurance": 10}, {"dexterity": 8}, {"energy_shield": {"hits": 4}}]
GEAR = [{"armor": "synthsilk"}, {"armor": None}, {"energy_shield": "battle"}, {"weapons": ["axe"]}]


def cast():
    able = {"endurance": 8, "dexterity": 7, "melee": 7, "shoot": 7}
    return arrivals(
        "fading_suns",
        {
            "baron": {**able, "energy_shield": "duelling", "weapons": ["rapier", "laser pistol"]},
            "guard": {**able, "armor": "chain", "hand_shield": "small", "weapons": ["rifle"]},
            "monk": {**able, "armor": "padded", "weapons": ["flamegun", "crow's beak"]},
        },
    )


def command(rng, state):
    key, draw = rng.choice(state["combatants"])["id"], rng.random()
    if draw < 0.4:
        return {**attack(rng, state, "fading_suns", "goal"), "block": rng.choice([None, None, 9])}
    if draw < 0.5:
        return rng.choice(
            [
                {"type": "fading_suns.recharge", "target": key},
                {"type": "fading_suns.declare", "combatant": key, "actions": rng.randint(1, 3)},
                {"type": "fading_suns.check", "combatant": key, "goal": 12, "trait": "vigour"},
            ]
        )
    return upkeep(rng, state, "fading_suns", RULES, EDITS, GEAR)
