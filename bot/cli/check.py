"""`kala check`: what Kala read in the vault, and what needs mending."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from bot.app import REGISTRY
from bot.config import layout
from bot.config.envfile import MCP_FILE
from bot.core.chat import ConversationId, Requester
from bot.core.decoding import decode
from bot.core.errors import KalaError
from bot.core.snapshot import Persona, Problem, Routine, Snapshot
from bot.core.text import harmless, shorten
from bot.dispatch import Dispatcher
from bot.features.schedule.wording import cadence
from bot.integrations.mcp import mcp_config
from bot.vault.conventions import conventions_of
from bot.vault.markdown.comments import uncommented_lines
from bot.vault.markdown.properties import split
from bot.vault.snapshot.diagram import write_diagram
from bot.vault.snapshot.loader import read_snapshot
from bot.vault.starter import starter_vault, vault_to_read

TOOLSETS = REGISTRY.builtins.toolsets
TOOLS = [tool.name for toolset in REGISTRY.toolsets for tool in toolset.tools]
MCP_CONFIG = Path(MCP_FILE)


def check(as_json: bool, diagram: bool) -> int:
    """Print the report. The exit status is 1 when it holds an error."""
    root = vault_to_read()
    snapshot = read_snapshot(root, REGISTRY.builtins)
    problems = sorted(_problems(root, snapshot), key=lambda problem: (problem.path, problem.line))
    print(_json(snapshot, problems) if as_json else _report(snapshot, problems))
    if diagram:
        if root == starter_vault() and not root.is_relative_to(Path.cwd()):
            raise KalaError("There is no vault to draw in yet. Run `kala init` first.")
        print(f"Drew the team in {write_diagram(root, snapshot)}", file=sys.stderr if as_json else sys.stdout)
    return int(any(problem.severity == "error" for problem in problems))


def _problems(root: Path, snapshot: Snapshot) -> Iterator[Problem]:
    @cache
    def text_of(path: str) -> str:
        return decode((root / path).read_bytes()).text

    def locate(persona: Persona, phrase: str) -> int:
        return _line_of(phrase, text_of(persona.path))

    yield from snapshot.problems
    yield from conventions_of(root).problems
    yield from Dispatcher(snapshot).overlaps(locate)
    if not (root / layout.locate(root, layout.SOUL)).exists():
        yield Problem(layout.SOUL, 1, "warning", "There is no SOUL.md. Add one that says who Kala is.")
    yield from (Problem(str(MCP_CONFIG), 1, "warning", message) for message in mcp_config.problems(MCP_CONFIG))
    toolsets = [*TOOLSETS, *mcp_config.server_names(MCP_CONFIG)]
    for persona in snapshot.everyone:
        for key, message in _unknown_names(persona, toolsets, list(snapshot.policy.channels)):
            yield Problem(persona.path, split(text_of(persona.path)).key_lines.get(key, 1), "warning", message)
    for routine in snapshot.routines:
        for name in (name for name in routine.allow if name not in toolsets):
            message = f"There is no toolset called `{name}`. {_meant(name, toolsets)}".strip()
            yield Problem(routine.path, split(text_of(routine.path)).key_lines.get("allow", 1), "warning", message)


def _unknown_names(persona: Persona, toolsets: list[str], channels: list[str]) -> Iterator[tuple[str, str]]:
    """The unknown names, each with the property in which it stands."""
    for name in (name for name in persona.toolsets if name not in toolsets):
        fix = _meant(name, toolsets) or f"Choose from {', '.join(toolsets)}, or declare it in {MCP_CONFIG}."
        yield "toolsets", f"There is no toolset called `{name}`. {fix}"
    for name in (name for name in persona.subscribes if name.casefold() not in map(str.casefold, channels)):
        fix = _meant(name, channels) or "Declare it under `channels` in SOUL.md."
        yield "subscribes", f"There is no channel called `{name}`. {fix}"
    uses_mcp = not set(TOOLSETS) >= set(persona.toolsets)  # MCP tools are known only once started
    for name in (name for name in persona.approve if name not in (*toolsets, *TOOLS) and not uses_mcp):
        fix = _meant(name, TOOLS) or f"Choose a toolset, or from {', '.join(TOOLS)}."
        yield "approve", f"No tool is called `{name}`, so it guards nothing. {fix}"


def _meant(name: str, known: list[str]) -> str:
    return next((f"Did you mean `{close}`?" for close in get_close_matches(name.lower(), known, 1, 0.7)), "")


def _line_of(phrase: str, text: str) -> int:
    """Where a phrase stands as an item of a list, or else where it is last mentioned."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    mentions = [(number, line) for number, line in uncommented_lines(text) if re.search(words, line, re.IGNORECASE)]
    item = re.compile(rf"(?:^|[^\w\s])\s?{words}\s?(?:[^\w\s]|$)", re.IGNORECASE)
    return max([number for number, line in mentions if item.search(line)] or [n for n, _ in mentions], default=1)


def _json(snapshot: Snapshot, problems: list[Problem]) -> str:
    def described(personas: tuple[Persona, ...]) -> list[dict[str, object]]:
        return [{key: getattr(p, key) for key in ("name", "path", "domain", "triggers", "toolsets")} for p in personas]

    team = {"personas": described(snapshot.personas), "disabled": described(snapshot.disabled)}
    routines = [{"name": r.name, "path": r.path, "enabled": r.enabled, "rhythm": _rhythm(r)} for r in snapshot.routines]
    return json.dumps({**team, "routines": routines, "problems": [asdict(problem) for problem in problems]})


def _report(snapshot: Snapshot, problems: list[Problem]) -> str:
    width = max((len(persona.name) for persona in snapshot.personas), default=0)
    team = [
        f"{p.name:<{width}}  {_counted(len(p.triggers), 'trigger'):>11}  {shorten(p.domain, 60)}"
        for p in snapshot.personas
    ]
    if snapshot.disabled:
        team.append(f"Off: {', '.join(persona.name for persona in snapshot.disabled)}")
    routines = [f"Routine {r.name}: {_rhythm(r)}{'' if r.enabled else ' (off)'}" for r in snapshot.routines]
    listed = [f"{problem.path}:{problem.line}: {problem.severity}: {problem.message}" for problem in problems]
    errors = sum(problem.severity == "error" for problem in problems)
    counts = {
        "persona": len(snapshot.personas),
        "rule": len(snapshot.rules),
        "error": errors,
        "warning": len(problems) - errors,
    }
    summary = ", ".join(_counted(count, noun) for noun, count in counts.items())
    return harmless("\n\n".join("\n".join(part) for part in (team, routines, listed, [f"{summary}."]) if part))


def _rhythm(routine: Routine) -> str:
    return cadence(Requester(ConversationId(0), 0), routine.rhythm)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
