"""Random play in Cyno's Role-Play. A command may be refused."""

from tests.support.random_play import arrivals, attack, upkeep

RULES = {"miss_at": [None, 8], "penetrates_over": [None, 6], "skip_fallen": [None, False]}
EDITS = [{"dp": 12}, {"dp": 30}, {"initiative": 4}]
GEAR = [{"armor": "leather"}, {"armor": None}, {"weapons": ["longbow", "club"]}]


def cast():
    return arrivals(
        "cyno",
        {
            "knight": {"dp": 25, "armor": "plate mail", "weapons": ["two-handed sword"]},
            "raider": {"dp": 18, "armor": "chain mail", "weapons": ["battle axe", "bow"]},
            "peasant": {"weapons": ["club"]},
        },
    )


def command(rng, state):
    if rng.random() < 0.4:
        return attack(rng, state, "cyno", "strike")
    return upkeep(rng, state, "cyno", RULES, EDITS, GEAR)
