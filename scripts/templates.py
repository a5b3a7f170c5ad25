"""Teach `kala import` another assistant's templates: python -m scripts.templates AGENTS.md TOOLS.md …"""

import sys
import textwrap
from pathlib import Path

from bot.cli.importing.templates import CHECKSUMS, checksums


def main(files: list[str]) -> None:
    known = set(CHECKSUMS.read_text().split())
    new = {checksum for file in files for checksum in checksums(Path(file).read_text("utf-8"))} - known
    CHECKSUMS.write_text(textwrap.fill(" ".join(sorted(known | new)), 120) + "\n")
    print(f"Added {len(new)} lines to the {len(known)} that were known.")


if __name__ == "__main__":
    main(sys.argv[1:])
