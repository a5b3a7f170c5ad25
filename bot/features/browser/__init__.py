"""A real browser, for pages that need JavaScript or forms."""

from bot.agent.feature import Feature, Toolset
from bot.features.browser.tools import browser

FEATURE = Feature(toolsets=[Toolset("browser", [browser])])
