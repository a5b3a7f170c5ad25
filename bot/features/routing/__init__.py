"""Explaining and correcting who answered. The router itself is `bot.dispatch`."""

from bot.agent.feature import Feature, Toolset
from bot.features.routing.commands import reroute, why
from bot.features.routing.tools import handoff

FEATURE = Feature(toolsets=[Toolset(handoff.name, [handoff], default_for=("turn",))], commands=[why], actions=[reroute])
