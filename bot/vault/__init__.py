"""Markdown in, an immutable snapshot out."""

from pathlib import Path

from bot.core.team import Builtins, Snapshot


def read_snapshot(root: Path, builtins: Builtins | None = None) -> Snapshot:
    """Read the vault once. A running bot keeps a `bot.vault.live.LiveVault` instead."""
    from bot.vault.loader import Loader  # so that `text` and `layout` can be imported without the parsers

    return Loader(root, builtins or Builtins()).load()
