"""Showing and switching the model that answers."""

from bot.agent.feature import Feature
from bot.features.model.commands import choose_model, load_model, model

FEATURE = Feature(commands=[model], actions=[choose_model, load_model])
