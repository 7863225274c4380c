"""A suit of armor. Its numbers already include those of its material."""

from typing import Literal

from projections.entity import Record
from projections.fading_suns.shield import EnergyShieldType, Material

ArmorType = Literal[
    "heavy_clothes",
    "padded",
    "hard_leather",
    "partial_plate",
    "chain",
    "full_plate",
    "synthsilk",
    "stiffsynth",
    "polymer_knit",
]
DamageType = Literal["slash", "pierce", "impact", "energy", "fire"]


class FadingSunsArmor(Record, frozen=True, kw_only=True):
    name: str
    type: ArmorType
    material: Material
    powered: bool
    slash: int
    pierce: int
    impact: int
    energy: int
    # The original game's defence, such as `2+2d`.
    defence: str
    slug_defence: str
    dex_penalty: int
    vigour_penalty: int
    lightest_shield: EnergyShieldType
    # Against the same suit in metal.
    weight_percent: int = 100

    def dice_against(self, damage_type: DamageType) -> int:
        columns = {"slash": self.slash, "pierce": self.pierce, "impact": self.impact}
        return columns.get(damage_type, self.energy)
