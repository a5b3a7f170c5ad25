"""Which address and key each model gets."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bot.models.prices import entry
from bot.settings import Settings

OPENAI_BASE = "https://api.openai.com/v1"
_HOSTS = {
    "api.cerebras.ai": "cerebras",
    "api.deepinfra.com": "deepinfra",
    "api.deepseek.com": "deepseek",
    "api.fireworks.ai": "fireworks_ai",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral",
    "api.moonshot.ai": "moonshot",
    "api.together.xyz": "together_ai",
    "api.x.ai": "xai",
    "generativelanguage.googleapis.com": "gemini",
    "openrouter.ai": "openrouter",
}


@dataclass(frozen=True, slots=True)
class Access:
    name: str
    """As the user wrote it."""
    provider: str
    base: str | None
    key: str | None = field(repr=False)

    @property
    def model(self) -> str:
        return self.name.removeprefix(f"{self.provider}/")

    @property
    def listed_as(self) -> tuple[str, ...]:
        """The names that its price may stand under."""
        seller = _seller(self.provider, self.base)
        own = f"{seller}/{self.model}"
        return (own, self.model) if seller == self.provider else (own,)


def provider_of(name: str) -> str:
    provider, slash, _ = name.partition("/")
    return provider if slash else str(entry(name).get("litellm_provider", name))


def access(name: str, settings: Settings) -> Access:
    def variable(name: str) -> str | None:
        value = settings.provider_env.get(name)
        return value.get_secret_value().strip() if value else None

    provider = provider_of(name)
    base = key = None
    if settings.model and provider == provider_of(settings.model):
        base = settings.model_api_base
        key = settings.model_api_key.get_secret_value().strip() if settings.model_api_key else None
    if provider == "openai":
        base = base or variable("OPENAI_BASE_URL") or variable("OPENAI_API_BASE") or OPENAI_BASE
        key = key or variable(f"{_seller(provider, base).upper()}_API_KEY") or variable("OPENAI_API_KEY")
    return Access(name, provider, base, key)


def secrets(settings: Settings) -> tuple[str, ...]:
    keys = (value.get_secret_value() for name, value in settings.provider_env.items() if name.endswith("_KEY"))
    return tuple(secret.strip() for secret in (*settings.secrets, *keys))


def _seller(provider: str, base: str | None) -> str:
    """Who really serves an `openai/` model."""
    return _HOSTS.get(urlsplit(base or "").hostname or "", provider) if provider == "openai" else provider
