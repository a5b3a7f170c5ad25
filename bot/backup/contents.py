"""What of a bot's folder a backup holds, and what it leaves alone."""

from fnmatch import fnmatch
from pathlib import Path

from bot import data_dir
from bot.envfile import MCP_FILE
from bot.settings import Settings
from bot.store.database import Database

MAIN, DUMP = data_dir.DATABASE, "postgres.dump"
CHECKPOINTS = (data_dir.CHECKPOINTS, data_dir.CHAT_CHECKPOINTS)
SECRETS = (".env", ".env.*", MCP_FILE, f"{MCP_FILE}.*")


def sqlite_files(settings: Settings, db: Database) -> dict[str, Path]:
    """By their names in the archive, checkpoints first. On PostgreSQL only the terminal has a file."""
    files = {name: settings.data_dir / name for name in CHECKPOINTS}
    return files if db.shared else files | {MAIN: Path(db.url.database or "")}


def is_secret(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in SECRETS)


def is_kalas_own(path: Path, settings: Settings) -> bool:
    """The data folder and the program may lie inside a vault, but are no part of it."""
    return path in (settings.data_dir.resolve(), Path.cwd() / ".venv")
