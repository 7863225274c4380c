"""A firing range for Chiliad's tests. Against skill 50, these rolls give each result."""

from projections.chiliad.machines import AREAS
from service.rules.chiliad import RULESET
from tests.support.bench import PLAYER, Bench

C, H, M, L, MISS = 2, 20, 40, 48, 100


def firing_range(sr=5, pr=4, **weapon):
    bench = Bench(RULESET)
    bench.add("gunner", owner=PLAYER.id, weapons=[{"id": "gun", "sr": sr, "pr": pr, **weapon}])
    return bench


def add_mech(bench, key="titan", pilot=None, *, owner=None, visibility="open", **areas):
    """Every area has AR 8 and 30 WB. With a `pilot`'s sheet, it is flown by `KEY-pilot`."""
    if pilot is not None:
        bench.add(f"{key}-pilot", owner=owner, **pilot)
    areas = {"right_arm": {"weapons": ["autocannon"]}, **areas}
    bench.add(
        key,
        kind="mech",
        owner=owner,
        visibility=visibility,
        pilot=None if pilot is None else f"{key}-pilot",
        areas={name: {"ar": 8, "wb": 30, **areas.get(name, {})} for name in AREAS},
    )
    return bench


def ace(level="M", **more):
    return {"mech_pilot": True, "mech_operations": level, **more}


AMATEUR = {"mech_operations": "S", "heavy_weapons": "S"}


def fire(bench, target, roll, dice=None, attacker="gunner", **options):
    dice = {"attack": [roll], **(dice or {})}
    return bench.do("chiliad.attack", attacker=attacker, target=target, dice=dice, **options)


def target_number(bench, attacker, target, **options):
    return fire(bench, target, MISS, attacker=attacker, **options).one("chiliad.miss").target_number


def wreck(bench, area, mech="titan", **faces):
    dice = {purpose: [n] if isinstance(n, int) else n for purpose, n in faces.items()}
    return bench.do("chiliad.damage", target=mech, area=area, amount=99, dice=dice)
