"""Searching and reading the web."""

from bot.agent.feature import Feature, Toolset
from bot.features.web.tools import web_fetch, web_search

WEB = Toolset("web", [web_search, web_fetch], default_for=("persona", "subagent"), access="everyone")
FEATURE = Feature(toolsets=[WEB])
