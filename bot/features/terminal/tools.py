"""The `terminal` toolset."""

import os
import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from bot.agent.context import Context
from bot.config.layout import CHATS, INBOX, fold
from bot.core.errors import ToolError
from bot.core.markup import block
from bot.core.messages import Fact
from bot.core.model import ToolSpec
from bot.core.text import shorten
from bot.core.tool import Output, Tool, tool
from bot.features.files.tools import save_file
from bot.integrations.sandbox.process import MAX_FILE_BYTES, CommandResult
from bot.integrations.sandbox.shell import check_command
from bot.integrations.sandbox.vault_view import VAULT

MAX_HINTED_PATHS = 20

_NEEDS_NETWORK = re.compile(
    r"network is unreachable|resolve host|unable to resolve|failure in name resolution|temporary failure resolving"
    r"|name or service not known|connection refused|(?:failed|n't|not|unable to) (?:to )?connect|EAI_AGAIN|ENETUNREACH",
    re.I,
)
_FETCHES = re.compile(r"\b(?:curl|wget|ping|ssh|nc)\s")
_NEEDS_PATH = re.compile(r"no such file|cannot (?:open|access)|can't (?:open|cd)|does not exist|ENOENT", re.I)
_RELATIVE_PATH = re.compile(r"(?<![\w/.~-])(?:\./)?(\w[\w-]*(?:/\w[\w-]*)*\.\w+)")
_SWEEPS = re.compile(r"[*?]|\b(?:find|rg|tar|zip|walk|glob|xargs)\b|\s-[a-z]{0,8}r|--recursive", re.I)


async def offer(ctx: Context) -> Sequence[Tool[Context]]:
    """Adding to the vault takes the `notes` toolset too."""
    tools = [replace(terminal, spec=lambda: _spec(ctx))]
    if "notes" in ctx.agent.toolsets:
        tools.append(save_file)
    if not ctx.agent.depth and _running(ctx):
        tools.append(processes)
    return tools


@tool
async def terminal(ctx: Context, command: str, background: bool = False) -> Output:
    """Run a bash command in this chat's work folder, which persists. The vault is at vault/, read-only, with skills'
    files. python has matplotlib, numpy, openpyxl, xlrd and odfdo, but no pandas."""
    integrations = ctx.services.integrations
    check_command(command)
    if background and ctx.agent.depth:
        raise ToolError("A task's processes end with it. Run the command in the foreground and wait for it.")
    sandboxed = await integrations.shell.sandboxed(ctx.requester)
    online = ctx.services.settings.terminal_network or not sandboxed
    if not sandboxed or (online and ctx.taint.could_leak):
        await ctx.confirm(f"{_warning(ctx, sandboxed, background)}\n{block(command, 'bash')}", allowable=sandboxed)
    await ctx.once()
    if background:
        result = await integrations.backgrounds.start(ctx.requester, command)
    else:
        result = await integrations.shell.run(ctx.requester, command, memory=not ctx.agent.depth)
    if not isinstance(result, CommandResult):
        return Output(f"Started as {result.id}. Its output goes to {result.log}.", facts=(Fact("acted", command),))
    hints = _hints(ctx, command, result) if sandboxed else []
    if _NEEDS_PATH.search(result.output):
        hints = await _skill_hints(ctx, command) or hints
    return Output(
        "\n".join([result.ending, *filter(None, [result.output.rstrip()]), *hints]),
        untrusted=online or await _reads_outside_text(ctx, command, result),
        found=frozenset(),  # `echo` would turn any address into a found one
        private=True,
        facts=(Fact("ran", command, result.status),),
    )


@tool
async def processes(ctx: Context, action: Literal["list", "stop"], id: str = "") -> Output:
    """List this chat's background commands, or stop one."""
    if action == "list":
        return Output("\n".join(_running(ctx)) or "None is running.", private=True)
    if not await ctx.services.integrations.stop_background(ctx.conversation_id, id.strip()):
        raise ToolError("No background command has that id. It may have ended: list them.")
    return Output("Stopped.")


def _running(ctx: Context) -> list[str]:
    return [
        f"{job.id}: {shorten(job.command, 200)} (since {job.started:%Y-%m-%d %H:%M} UTC, output in {job.log})"
        for job in ctx.services.integrations.background(ctx.conversation_id)
    ]


def _spec(ctx: Context) -> ToolSpec:
    """It names this person's mounts, and shows a child no way to leave a process behind."""
    spec = terminal.spec()
    mounts = ", ".join(
        f"{mount.path}{f' (also ./{name})' if name else ''}{' writable' if mount.writable else ''}"
        for name, mount in ctx.services.integrations.shell.mounts(ctx.requester)
    )
    sentences = (
        spec.description,
        f"Host paths: {mounts}." if mounts else "",
        "" if ctx.agent.depth else "With background it outlives the turn.",
    )
    properties = spec.parameters["properties"]
    shown = {"command": properties["command"]} if ctx.agent.depth else properties
    return ToolSpec(spec.name, " ".join(filter(None, sentences)), {**spec.parameters, "properties": shown})


def _warning(ctx: Context, sandboxed: bool, background: bool) -> str:
    lasting = ctx.tr(" It keeps running in the background.")
    if sandboxed:
        risk = ctx.tr("Run this with the network? I have read both outside text and your data.")
    else:
        risk = ctx.tr("Run this without a sandbox? It can reach all of Kala's files and keys.")
    return risk + lasting if background else risk


def _hints(ctx: Context, command: str, result: CommandResult) -> list[str]:
    """A pipeline hides the status of its first command, so the output is what tells."""
    hints = []
    unconnected = _NEEDS_NETWORK.search(result.output) or (result.status and _FETCHES.search(command))
    if unconnected and not ctx.services.settings.terminal_network:
        hints.append("[The sandbox has no network. The owner can set KALA_TERMINAL_NETWORK=true.]")
    if _NEEDS_PATH.search(result.output):
        hints.append("[The sandbox sees a host path only if the owner lists it in KALA_TERMINAL_MOUNTS.]")
    if "read-only file system" in result.output.lower():
        hints.append("[Only the work folder, /tmp, and paths marked :rw in KALA_TERMINAL_MOUNTS are writable.]")
    if re.search(r"MemoryError|cannot allocate|memory exhausted|bad_alloc", result.output, re.I):
        hints.append("[The sandbox has a memory limit.]")
    if re.search(r"file size limit exceeded|file too large", result.output, re.I):
        hints.append(f"[A file may be at most {MAX_FILE_BYTES >> 20} MiB.]")
    return hints


async def _skill_hints(ctx: Context, command: str) -> list[str]:
    """A skill names its scripts from its own folder."""
    paths = list(dict.fromkeys(_RELATIVE_PATH.findall(command)))[:MAX_HINTED_PATHS]
    folders = [posixpath.dirname(skill.path) for skill in (await ctx.services.vault.snapshot()).skills]
    vault = ctx.services.settings.vault
    return [
        f"[{path} is a skill's file. Use {shlex.quote(f'{VAULT}/{folder}/{path}')}.]"
        for path in paths
        for folder in folders
        if os.path.isfile(vault / folder / path)
    ]


async def _reads_outside_text(ctx: Context, command: str, result: CommandResult) -> bool:
    """A wildcard or a recursive command can read outsiders' files without naming their folder."""
    notes = ctx.services.notes
    folders = {INBOX, posixpath.basename(notes.received_folder(ctx.requester))}
    if ctx.requester.trusted:
        folders.add(CHATS)
    if any(fold(folder) in fold(command) or f"{folder}/" in result.output for folder in folders):
        return True
    return bool(_SWEEPS.search(command)) and await notes.has_outside_text(ctx.requester)
