"""`kala chat` and `kala ask` as a person at a terminal meets them."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager, suppress

from tests.fakes.fake_llm import Reply
from tests.harness import KALA, PATIENCE, call, eventually, plays

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"


class Keyboard:
    def __init__(self, descriptor, process):
        self.process, self.raw = process, b""
        self._descriptor, self._seen = descriptor, 0

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def expect(self, text):
        """Wait for text to be drawn after the last that was expected."""
        deadline = time.monotonic() + PATIENCE
        while (found := (drawn := ESCAPES.sub("", self.raw.decode(errors="ignore"))).find(text, self._seen)) < 0:
            assert time.monotonic() < deadline, f"{text!r} never showed after:\n{drawn[-2000:]}"
            if select.select([self._descriptor], [], [], 0.1)[0]:
                with suppress(OSError):
                    self.raw += os.read(self._descriptor, 65_536)
        self._seen = found + len(text)


@contextmanager
def terminal(bot, *arguments, stdout=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
    env = bot.env | {"TERM": "xterm-256color", "PROMPT_TOOLKIT_NO_CPR": "1"}
    streams = {"stdin": theirs, "stdout": stdout or theirs, "stderr": theirs}
    with subprocess.Popen([KALA, *arguments], cwd=bot.home, env=env, start_new_session=True, **streams) as process:
        try:
            yield Keyboard(ours, process)
        finally:
            bot.kill(process)
            os.close(ours)
            os.close(theirs)


def test_chat_streams_completes_stops_rings_and_keeps_its_history(bot):
    with terminal(bot, "chat") as keys:
        keys.expect("›")
        bot.llm.script = lambda _: Reply("**Early** " + "and so on " * 2000, chunk_delay=0.05)
        keys.type("tell a long story\r")
        keys.expect("Early")
        assert not bot.llm.requests[-1].finished
        keys.type(CTRL_C)
        keys.expect("Stopped")

        keys.type("/timez")
        keys.expect("/timezone")
        keys.type("\t wib\r")
        keys.expect("WIB (Asia/Jakarta)")

        bot.llm.script = plays(
            call("schedule", action="add", text="tea \x1b]0;x\x07", at="PT2S"), "List<int> &#x202e;!"
        )
        keys.type("set it\r")
        keys.expect("List<int> \ufffd!")
        keys.expect("⏰ tea")
        keys.expect("[1] ✅ Done")
        keys.type("1\r")
        keys.expect("✅ tea")
        keys.type("/quit\r")
        assert keys.process.wait(PATIENCE) == 0
        assert b"\x1b]" not in keys.raw

    with terminal(bot, "chat") as keys:
        keys.expect("›")
        bot.llm.script = lambda request: f"again: {request.last_user_text}"
        for shown in ("quit", "1", "set it"):
            keys.type(UP)
            keys.expect(shown)
        keys.type("\r")
        keys.expect("again:")
        assert bot.llm.requests[-1].last_user_text.startswith("set it")
        # While a reply is being printed the terminal is not raw, and takes a Ctrl-D for itself.
        eventually(lambda: keys.process.poll() is not None or keys.type(CTRL_D) or time.sleep(0.5))
        assert keys.process.returncode == 0


def test_ask_asks_for_approval_at_the_terminal_and_keeps_stdout_for_the_answer(bot):
    bot.write("SOUL.md", "# Kala\n")
    bot.write("Shared/Agents/Agent-Limbuk.md", "---\napprove: [write_note]\n---\n# Agent: Limbuk\n")
    bot.llm.script = plays(call("write_note", path="Plan.md", content="the plan"), "written")
    with terminal(bot, "ask", "Limbuk, write it", stdout=subprocess.PIPE) as keys:
        for typed in ("9", "y"):
            keys.expect("Type a number:")
            keys.type(f"{typed}\r")
        assert keys.process.communicate(timeout=PATIENCE)[0] == b"written\n"
    assert bot.read("Plan.md").strip() == "the plan"
