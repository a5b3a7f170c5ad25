"""From a model's name to something that answers."""

from bot.core.errors import KalaError
from bot.core.model import Model
from bot.models.access import access, secrets
from bot.models.connections import Connections
from bot.models.direct import Direct
from bot.models.resilient import Backend, ResilientModel
from bot.settings import Settings


class Models:
    def __init__(self, settings: Settings, scripted: Model | None = None) -> None:
        self._settings, self._scripted = settings, scripted
        self._connections = Connections()
        self._backends: dict[str, Backend] = {}

    def get(self, name: str = "") -> Model:
        if self._scripted:
            return self._scripted
        names = dict.fromkeys((name or self._settings.model or "local/default", *self._settings.fallback_models))
        return ResilientModel([*map(self._backend, names)], self._settings.model_timeout, secrets(self._settings))

    def fast(self) -> Model:
        return self.get(self._settings.fast_model or "")

    async def warm_up(self) -> None:
        """Load what the configured models need."""

    async def transcribe(self, audio: bytes, filename: str, language: str | None) -> str:
        raise KalaError("Voice notes are not supported yet.")

    async def close(self) -> None:
        await self._connections.close()

    def _backend(self, name: str) -> Backend:
        if name not in self._backends:
            way = access(name, self._settings)
            if way.provider != "openai":
                raise KalaError(f"{name}: only openai/ models are supported yet.")
            self._backends[name] = Backend(Direct(way, self._connections))
        return self._backends[name]
