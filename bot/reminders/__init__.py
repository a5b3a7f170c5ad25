"""Reminders, which are posted as they are, and jobs, which a persona carries out."""

from bot.reminders.clock import keep_time
from bot.reminders.ringing import ring

FLOWS = (ring,)

__all__ = ["FLOWS", "keep_time"]
