"""The vault as tools see it: reading, searching, writing and memory, each within the rights of the person asking."""

from bot.notes.files import Note
from bot.notes.notes import Notes
from bot.notes.recall import Recall
from bot.notes.search.finder import Hit

__all__ = ["Hit", "Note", "Notes", "Recall"]
