"""Telegram as a place to chat. The only package that imports python-telegram-bot."""

from bot.frontends.telegram.frontend import Telegram

__all__ = ["Telegram"]
