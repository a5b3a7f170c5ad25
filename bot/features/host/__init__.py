"""Commands on the server itself, for its owner."""

from bot.agent.feature import Feature, Toolset
from bot.features.host.tools import host, offer

FEATURE = Feature(toolsets=[Toolset("host", [host], access="owner", offer=offer)])
