"""Telegram as a place to chat. The only package that imports python-telegram-bot."""

from bot.telegram.surface import Telegram

__all__ = ["Telegram"]
