"""Hand shields and ablative energy shields."""

from typing import Literal

from projections.entity import Record

Material = Literal["standard", "plastic", "ceramsteel"]
HandShieldType = Literal["small", "normal", "large"]
EnergyShieldType = Literal["standard", "duelling", "assault", "battle"]

RATING_OVER_HITS = 10


class HandShield(Record, frozen=True, kw_only=True):
    name: str
    type: HandShieldType
    material: Material
    bulletproof: bool
    protection: int
    defence: str
    penalty: int
    strength: int
    size: str = ""


class EnergyShield(Record, frozen=True, kw_only=True):
    name: str
    type: EnergyShieldType
    minimum: int
    maximum: int
    hits: int
    rating: int
    concealable: bool = False

    @property
    def full_rating(self) -> int:
        return RATING_OVER_HITS + self.hits
