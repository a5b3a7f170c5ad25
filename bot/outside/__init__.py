"""What reaches beyond Kala: a sandboxed shell, the web, a browser and MCP servers."""

from pathlib import Path

from bot.core.chat import Address
from bot.settings import Settings


class Outside:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def work_folder(self, chat: int) -> Path:
        return self._settings.data_dir / "work" / str(chat)

    async def reachable(self, url: str) -> bool:
        raise NotImplementedError

    def background(self, address: Address) -> list[object]:
        return []

    async def release(self, run_id: str) -> None:
        """End whatever this run still has."""

    async def close(self) -> None:
        """End everything."""
