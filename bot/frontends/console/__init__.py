"""The terminal as a place to chat."""

from bot.frontends.console.frontend import Console

__all__ = ["Console"]
