"""Settings, from the environment and `./.env`."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AliasChoices, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Mount(NamedTuple):
    path: Path
    writable: bool = False


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KALA_", extra="ignore", frozen=True, validate_default=True)

    telegram_token: SecretStr | None = Field(
        default=None, validation_alias=AliasChoices("KALA_TELEGRAM_TOKEN", "TELEGRAM_BOT_TOKEN")
    )
    telegram_api_url: str = "https://api.telegram.org"
    allowed_users: Annotated[tuple[int, ...], NoDecode] = ()
    webhook_url: str | None = None
    webhook_secret: SecretStr | None = None
    webhook_listen: str = "127.0.0.1:8443"

    model: str | None = None
    model_api_base: str | None = None
    model_api_key: SecretStr | None = None
    model_timeout: float = 120
    fast_model: str | None = None
    fallback_models: Annotated[tuple[str, ...], NoDecode] = ()
    voice_model: str | None = None
    provider_env: dict[str, SecretStr] = {}
    """Providers' own variables, such as ANTHROPIC_API_KEY, from `.env` and the environment."""

    vault: Path = Path("vault")
    data_dir: Path = Path(".kala")
    database_url: SecretStr | None = None
    timezone: str | None = None
    log_level: str = "INFO"

    terminal_mounts: Annotated[tuple[Mount, ...], NoDecode] = ()
    terminal_network: bool = False
    terminal_unsandboxed: bool = False
    search_url: str | None = None
    web_allow_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    chromium: str | None = None

    @field_validator("allowed_users", "fallback_models", "web_allow_hosts", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("vault", "data_dir", mode="after")
    @classmethod
    def _absolute(cls, value: Path) -> Path:
        return value.expanduser().absolute()

    @property
    def secrets(self) -> tuple[str, ...]:
        """Every value that must never reach a log, a prompt, a tool or a chat."""
        held = (self.telegram_token, self.webhook_secret, self.model_api_key, self.database_url)
        return tuple(secret.get_secret_value() for secret in held if secret)


def load_settings() -> Settings:
    """Read the settings once. A bad one raises a KalaError that names it and its fix."""
    return Settings()
