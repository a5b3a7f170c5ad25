"""KALA_HOST_COMMANDS: which commands may run outside the sandbox with no tap."""

import glob
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from bot.config.envfile import QUOTES

READ_ONLY = (
    "uptime",
    "nproc",
    "free -h",
    "df -h",
    "df --output=pcent /",
    "top -b -n 1",
    "ss -tln",
    "systemctl --failed",
    "journalctl -p err -n 50",
    "docker ps",
    "docker ps -a",
    "docker stats --no-stream",
    "docker logs *",
)
"""What `kala init` offers."""

_SHELL_SYNTAX = re.compile(r"[;&|<>$`()\\\x00-\x1f\x7f]")
_PARENT_FOLDER = re.compile(r"(?:^|[/=])\.\.(?:/|$)")


def parse_patterns(text: str) -> list[str]:
    """The setting's value. Commas and line breaks divide it, except within quotes."""
    text = text.strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    parts = (part.strip() for part in re.findall(r"""(?:"[^"]*"|'[^']*'|[^,\n])+""", text))
    patterns = [part[1:-1] if _is_quoted(part) else part for part in parts if part]
    for pattern in patterns:
        try:
            program, *words = shlex.split(pattern)
        except ValueError:
            raise ValueError(f"has {pattern!r}, which is empty or leaves a quote open.") from None
        if "*" in program:
            raise ValueError(f"has {pattern!r}, which would allow any program. Name it, as in: docker logs *")
        if program.endswith(";") or any(word.endswith(";") or word in ("|", "||", "&&", ">", "<") for word in words):
            raise ValueError(f"has {pattern!r}, which needs a shell. Divide commands with commas, or list a script.")
    return patterns


def listed_arguments(command: str, patterns: Sequence[str]) -> list[str] | None:
    """The command as an argument list, if a pattern covers it."""
    try:
        words = shlex.split(command)
    except ValueError:
        return None
    on_one_line = len(command.strip().splitlines()) == 1
    return words if on_one_line and any(_covers(shlex.split(pattern), words) for pattern in patterns) else None


def _is_quoted(text: str) -> bool:
    return len(text) > 1 and text[0] in QUOTES and text[-1] in QUOTES and text[0] not in text[1:-1]


def _covers(pattern: list[str], words: list[str]) -> bool:
    """A `*` that is the last word stands for any number of words. Any other stays within one word."""
    if pattern[-1] == "*":
        pattern = pattern[:-1] + ["*"] * (len(words) - len(pattern) + 1)
    return len(pattern) == len(words) and all(map(_fits, pattern, words))


def _fits(pattern: str, word: str) -> bool:
    if "*" not in pattern:
        return word == pattern
    if _SHELL_SYNTAX.search(word) or _PARENT_FOLDER.search(word):
        return False
    return fnmatchcase(word, "*".join(map(glob.escape, pattern.split("*"))))
