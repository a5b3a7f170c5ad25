"""Turning what was just done into a skill, when the owner asks for it."""

from bot.agent.feature import Feature
from bot.features.learn.commands import learn, save_skill

FEATURE = Feature(commands=[learn], actions=[save_skill])
