"""The games that Rollbook plays. A new ruleset is registered here and nowhere else."""

from service.rules import chiliad, cyno, fading_suns
from service.rules.games import Games

GAMES = Games(cyno.RULESET, fading_suns.RULESET, chiliad.RULESET)
