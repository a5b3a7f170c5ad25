"""The word lists in `data/`, which ship with the package. A line is `label: item, item`, and may wrap."""

from functools import cache
from pathlib import Path


@cache
def lists(name: str) -> dict[str, tuple[str, ...]]:
    """Every list of one file, by its label."""
    found: dict[str, list[str]] = {}
    items: list[str] = []
    for line in (Path(__file__).parent / "data" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        if not line.startswith(" "):
            label, _, line = line.partition(":")
            items = found.setdefault(label, [])
        items += filter(None, map(str.strip, line.split(",")))
    return {label: tuple(items) for label, items in found.items()}


@cache
def grammar(label: str) -> frozenset[str]:
    """One class of words or phrases in `grammar.txt`."""
    return frozenset(lists("grammar")[label])
