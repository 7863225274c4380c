"""Random play in each game, and the fighters of Chiliad's worked example."""

from tests.support import random_chiliad, random_cyno, random_fading_suns

RANDOM = {"cyno": random_cyno, "fading_suns": random_fading_suns, "chiliad": random_chiliad}

ABILITIES = {"str": 50, "sta": 50, "agl": 50, "dex": 50, "pcn": 50, "lck": 50}
RIFLE = {"id": "rifle", "sr": 5, "pr": 4, "skill": 66}
SMART_SUIT = {
    "ar": 7,
    "smart_suit": True,
    "systems": [
        {"id": "optics", "area": "head"},
        {"id": "vmed", "area": "torso", "kind": "vmed"},
        {"id": "servos", "area": "limbs"},
    ],
}
# A C, which takes the suit from AR 7 to 5; and an M, which pierces AR 5 but not AR 7.
CRITICAL = {"attack": [3], "stamina": [4, 5, 6], "wounds": [2, 3], "malfunction_area": [1]}
MEDIUM = {"attack": [40], "stamina": [4, 5], "wounds": [2]}


def smart_suit_example(server):
    gm = server.campaign("chiliad")
    gm.add("gunner", "chiliad", abilities=ABILITIES, weapons=[RIFLE])
    gm.add("lynx", "chiliad", abilities=ABILITIES, armor=SMART_SUIT)
    return gm


def shot(**more):
    return {
        "type": "chiliad.attack",
        "attacker": "gunner",
        "target": "lynx",
        "weapon": "rifle",
        **more,
    }


def duel(server, **knight):
    gm = server.campaign("cyno")
    gm.add("raider", "cyno", dp=12, weapons=[{"id": "sword", "damage": "2d8", "penetration": 14}])
    gm.add("knight", "cyno", **{"dp": 18, "weapons": ["club"], **knight})
    return gm


def strike(attacker="raider", target="knight", **more):
    return {"type": "cyno.attack", "attacker": attacker, "target": target, **more}
