"""MCP servers, each of which is a toolset."""

from bot.agent.feature import Feature
from bot.features.mcp.tools import offer

FEATURE = Feature(other_tools=offer)
