"""What Kala remembers: USER.md, MEMORY.md, each persona's memory, the journal and past chats."""

from bot.agent.feature import Feature, Toolset
from bot.features.memory.commands import memory
from bot.features.memory.tools import forget, journal, remember, search_chats

MEMORY = Toolset(
    "memory",
    [remember, forget, search_chats, journal],
    default_for=("kala", "persona"),
    access="everyone",
    for_subagents=False,
)
FEATURE = Feature(toolsets=[MEMORY], commands=[memory])
