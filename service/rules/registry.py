"""The games that Rollbook plays. A new ruleset is registered here and nowhere else."""

from service.rules import cyno
from service.rules.games import Games

GAMES = Games(cyno.RULESET)
