"""The terminal as a place to chat."""

from bot.terminal.surface import Terminal

__all__ = ["Terminal"]
