"""The `team` toolset and its board, and what panels and roundtables have in common."""

from bot.agent.feature import Feature
from bot.features.team.tools import board_read, board_write, team_toolset

FEATURE = Feature(toolsets=[team_toolset(board_read, board_write)])
