"""USER.md and MEMORY.md as a prompt holds them."""

import asyncio
from dataclasses import dataclass

from bot.core.chat import Asker
from bot.core.errors import ToolError
from bot.notes import files
from bot.notes.places import Places
from bot.vault import layout
from bot.vault.properties import prompt_text
from bot.vault.text import decode


@dataclass(frozen=True, slots=True)
class Recall:
    user: str
    memory: str


class Memories:
    def __init__(self, places: Places) -> None:
        self._places = places

    async def recall(self, asker: Asker, message: str) -> Recall:
        return Recall(*[await asyncio.to_thread(self._text, asker, name) for name in (layout.USER, layout.MEMORY)])

    def _text(self, asker: Asker, name: str) -> str:
        try:
            return prompt_text(decode(files.load(self._places.to_read(asker, name)) or b"").text)
        except ToolError:
            return ""
