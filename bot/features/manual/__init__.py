"""Kala's own manual, which the model reads when it is asked about Kala."""

from bot.agent.feature import Feature, Toolset
from bot.features.manual.tools import kala_manual

FEATURE = Feature(toolsets=[Toolset(kala_manual.name, [kala_manual], default_for=("turn",))])
