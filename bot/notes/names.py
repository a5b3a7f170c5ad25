"""File names that survive a sync to Windows or a phone."""

import re
import unicodedata
from pathlib import PurePosixPath

MAX_STEM_BYTES = 150

_DEVICE = re.compile(r"^(?:con|prn|aux|nul|com[1-9]|lpt[1-9])(?=\.|$)", re.IGNORECASE)
"""Names that Windows keeps for itself, whatever their suffix."""


def safe_name(given: str) -> str:
    """One visible file name that every system, and an Obsidian link, can hold."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFKC", given))[-1]
    visible = "".join(c for c in last if c.isprintable() and c not in "\u034f\u115f\u1160\u2800")
    name = PurePosixPath(" ".join(re.sub(r'[<>:"|?*#^\[\]`]', " ", visible).split()).strip(". ~$") or "file")
    stem, suffix = (name.stem, name.suffix) if len(name.suffix) <= 10 else (name.name, "")
    return _DEVICE.sub(r"\g<0>_", stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").rstrip(". ")) + suffix
