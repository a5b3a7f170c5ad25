"""Showing the team, turning its personas on and off, and adding new ones."""

from bot.agent.feature import Feature
from bot.features.personas.commands import agent, pin, team, turn_on
from bot.features.personas.newagent import draft_persona, newagent, save_persona
from bot.features.personas.received import add_persona, offer_persona

FEATURE = Feature(
    commands=[team, agent, newagent],
    actions=[turn_on, pin, draft_persona, save_persona, add_persona],
    receive_file=offer_persona,
)
