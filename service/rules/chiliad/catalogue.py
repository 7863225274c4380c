"""Sample gear. The game's tables are lost, so all of these numbers are Rollbook's own."""

from projections.chiliad.machines import AREAS
from service.rules.catalogue import Shelf
from service.rules.chiliad.sheets import (
    AreaSheet,
    ChassisSheet,
    ChiliadArmorSheet,
    ChiliadWeaponSheet,
    SuitSystemSheet,
    SystemSheet,
)

WEAPONS = Shelf(
    "weapons",
    ChiliadWeaponSheet,
    {
        "handgun": ChiliadWeaponSheet(sr=4, pr=2, category="handgun"),
        "rifle": ChiliadWeaponSheet(sr=5, pr=4, category="rifle"),
        "mace": ChiliadWeaponSheet(sr=4, pr=8, category="melee", blunt=True),
        "grenade": ChiliadWeaponSheet(sr=8, pr=6, area_effect=True),
        "gas grenade": ChiliadWeaponSheet(sr=3, area_effect=True, chemical=True),
        "autocannon": ChiliadWeaponSheet(sr=10, pr=8, category="mounted"),
        "railgun": ChiliadWeaponSheet(sr=12, pr=9, category="special"),
    },
)
ARMOR = Shelf(
    "armor",
    ChiliadArmorSheet,
    {
        "kevlar vest": ChiliadArmorSheet(ar=3),
        "SmartSuit": ChiliadArmorSheet(
            ar=7,
            smart_suit=True,
            systems=(
                SuitSystemSheet(id="optics", area="head"),
                SuitSystemSheet(id="vmed", kind="vmed"),
                SuitSystemSheet(id="servos", area="limbs"),
            ),
        ),
    },
)


def _chassis(ar: int, wb: int, gun: str) -> ChassisSheet:
    areas = {name: AreaSheet(ar=ar, wb=wb) for name in AREAS}
    areas["head"] = AreaSheet(ar=ar - 1, wb=wb // 2, systems=(SystemSheet(id="sensors"),))
    power = SystemSheet(id="power-supply", kind="power_supply")
    areas["front_torso"] = AreaSheet(ar=ar + 2, wb=wb * 2, systems=(power,))
    areas["right_arm"] = AreaSheet(ar=ar, wb=wb, ammo=True, weapons=(gun,))
    return ChassisSheet(areas=areas)


CHASSIS = Shelf(
    "chassis",
    ChassisSheet,
    {
        "sample scout": _chassis(6, 16, "autocannon"),
        "sample trooper": _chassis(8, 24, "autocannon"),
        "sample lancer": _chassis(9, 30, "railgun"),
        "sample bastion": _chassis(11, 40, "railgun"),
    },
)
