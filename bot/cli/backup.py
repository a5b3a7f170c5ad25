"""`kala backup` and `kala restore`."""

from pathlib import Path
from typing import Annotated

import typer


def backup(
    file: Annotated[Path | None, typer.Argument(help="The archive, or a folder for it.")] = None,
) -> None:
    """Save the database, unfinished work and the vault in one archive. The bot may be running."""


def restore(file: Annotated[Path, typer.Argument(help="An archive made by `kala backup`.")]) -> None:
    """Bring a backup into this folder. What is here is moved aside, never deleted."""
