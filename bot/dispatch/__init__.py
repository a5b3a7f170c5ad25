"""Who should answer a message: (message, snapshot, chat state) -> Route, with no model call."""

from bot.dispatch.dispatcher import Dispatcher

__all__ = ["Dispatcher"]
