"""Running a chat's commands in its work folder."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bot.config.folder import WORK
from bot.config.layout import CHATS, INBOX
from bot.config.settings import Mount, Settings
from bot.core.chat import Requester
from bot.core.errors import ToolError
from bot.integrations.quota import quota_of
from bot.integrations.sandbox.bubblewrap import Sandbox, probe_sandbox
from bot.integrations.sandbox.mounts import MountPlan, ensure_mount_point, to_host_path
from bot.integrations.sandbox.process import CommandResult, Process

COMMAND_SECONDS = 300
MAX_COMMAND_BYTES = 120_000
"""Linux takes no longer argument than 128 KiB."""
PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin:/opt/homebrew/bin"


class Shell:
    def __init__(self, settings: Settings, home: Path) -> None:
        self._settings, self._mounts = settings, MountPlan(settings, home)
        self._sandbox: Sandbox | None = None
        self._preparing = asyncio.Lock()

    def work_folder(self, chat: int) -> Path:
        return self._settings.data_dir.resolve() / WORK / str(chat)

    def inbox(self, requester: Requester) -> Path:
        vault = self._settings.vault
        return vault / INBOX if requester.trusted else vault / CHATS / str(requester.conversation_id.chat) / INBOX

    def mounts(self, requester: Requester) -> list[tuple[str, Mount]]:
        """The host paths that this person's commands see, each with its name in the work folder, if it has one."""
        names = {mount: name for name, mount in self._mounts.shortcuts().items()}
        return [(names.get(mount, ""), mount) for mount in self._settings.terminal_mounts if requester.trusted]

    def host_path(self, requester: Requester, written: str) -> Path | None:
        """The host's file for a path as a command would write it, or None where commands can't see one."""
        work = self.work_folder(requester.conversation_id.chat)
        try:
            layers = self._mounts.layers(work, self.inbox(requester), with_mounts=requester.trusted)
            return to_host_path(layers, work / written.removeprefix("~/"))
        except (OSError, ValueError):
            return None

    async def sandboxed(self, requester: Requester) -> bool:
        """Whether commands run in the sandbox. Raises if there is none and this person may not run without it."""
        problem = (await self._probed()).problem
        if problem and not self._settings.terminal_unsandboxed:
            raise ToolError(
                f"The terminal is off, because there is no sandbox: {problem} Or the owner can set "
                "KALA_TERMINAL_UNSANDBOXED=true, and then approves each command, which can read all of Kala's files."
            )
        if problem and not requester.trusted:
            raise ToolError("There is no sandbox here, so only the owner can use the terminal, in a trusted chat.")
        return not problem

    async def run(
        self, requester: Requester, command: str, log: Callable[[bytes], None] | None = None
    ) -> CommandResult:
        """A command with a `log` runs in the background, and has no time limit."""
        sandbox = await self._probed() if await self.sandboxed(requester) else None
        work = self.work_folder(requester.conversation_id.chat)
        env = {"PATH": PATH, "HOME": str(work), "LANG": "C.UTF-8", "TERM": "dumb", "TZ": requester.zone}
        try:
            async with self._preparing:
                prefix = await asyncio.to_thread(self._prepare, requester, work, sandbox)
            process = Process(work, bool(sandbox), log, quota_of(self._settings, requester))
            return await process.run(prefix, command, env, None if log else COMMAND_SECONDS)
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}.") from None

    async def _probed(self) -> Sandbox:
        """Only a successful probe is cached, so that installing bubblewrap needs no restart."""
        async with self._preparing:
            if self._sandbox is None or self._sandbox.problem:
                self._sandbox = await asyncio.to_thread(probe_sandbox)
            return self._sandbox

    def _prepare(self, requester: Requester, work: Path, sandbox: Sandbox | None) -> list[str]:
        work.mkdir(parents=True, exist_ok=True)
        work.chmod(0o700)  # an earlier command may have removed its permissions
        entries = {INBOX: self.inbox(requester)} | {
            name: mount.path for name, mount in self._mounts.shortcuts().items()
        }
        if sandbox:
            for name, target in entries.items():
                ensure_mount_point(work / name, folder=os.path.isdir(target) or not os.path.exists(target))
            layers = self._mounts.layers(work, self.inbox(requester), with_mounts=requester.trusted)
            return sandbox.command(layers, work, self._settings.terminal_network)
        for name, target in entries.items():
            with suppress(OSError):  # an empty mount point left by an earlier sandboxed command
                (work / name).rmdir()
            with suppress(FileExistsError):
                (work / name).symlink_to(target)
        return []


def check_command(command: str) -> None:
    try:
        size = len(command.encode())
    except UnicodeError:
        size = 0
    if not size or not command.strip() or "\0" in command:
        raise ToolError("The command is empty, or holds a character that a shell can't take.")
    if size > MAX_COMMAND_BYTES:
        raise ToolError(f"The command is over {MAX_COMMAND_BYTES:,} bytes. Write long files in several commands.")
