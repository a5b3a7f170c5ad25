"""The terminal as a place to chat."""

from bot.frontends.console.frontend import Terminal

__all__ = ["Terminal"]
