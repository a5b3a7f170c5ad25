"""Change some settings in `.env`, and keep every other line as it is."""

import re
from collections.abc import Mapping
from pathlib import Path

from bot.core.errors import KalaError
from bot.envfile import key_of, parse_env, read_text
from bot.files import save


def update_env(path: Path, changes: Mapping[str, str]) -> None:
    """An empty value unsets its key. The file becomes UTF-8, which Docker can read too, and private."""
    old = read_text(path) if path.exists() else read_text(path.with_name(".env.example"))
    waiting, lines = dict(changes), []
    for line in old.text.removesuffix("\n").split("\n") if old.text else []:
        key = key_of(line)
        if key in waiting:
            lines.append(_line(key, waiting.pop(key)))
        elif key not in changes:  # a second line for a changed key would undo the change
            lines.append(line)
    lines += [_line(key, value) for key, value in waiting.items() if value]
    save(path, "".join(line + old.newline for line in lines).encode(errors="surrogateescape"), mode=0o600)


def _line(key: str, value: str) -> str:
    """Anything unusual is quoted, so that a shell or Docker Compose reads the same value."""
    if re.fullmatch(r"[\w@%+=:,./-]*", value):
        return f"{key}={value}"
    line = f'{key}="{value}"' if "'" in value else f"{key}='{value}'"
    if parse_env(line).values == {key: value}:
        return line
    raise KalaError(f"The value of {key} can't be written on one line of .env. Set it in the environment.")
