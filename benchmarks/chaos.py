"""Messages of every kind through `kill -9`, Telegram's faults and a failing model. Prints JSON; exits 1 on a breach.

    python -m benchmarks.chaos [--messages 1000 --chats 50 --kills 50] [--workers 3 --kill-for-good]

The model is scripted, so this tests the plumbing. The seed fixes the messages, the faults and the plan of kills, but
not how they interleave.
"""

import argparse
import itertools
import json
import random
import re
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, Bot, buttons, call, eventually
from tests.postgres import Postgres

MIX = {"plain": 60, "note": 15, "reminder": 10, "approval": 8, "fan-out": 7}
FAULTS = {None: 84, "429": 4, "502": 4, "dropped stream": 4, "refusal": 4}
"""A refusal fails the turn, so the user taps Retry. Kala gets over the others by herself."""
SEND_SECONDS = 2.0
"""A kill counts as inside a send if it came at most this long after Telegram took the message."""
IN_FLIGHT_SECONDS = 0.5
"""Telegram may take a request that a process wrote just before it died."""
STALL_SECONDS = 60
KILLS_FACED = 4
"""Kala sets aside a step that is under way at five deaths in a row. So that a slow machine can't make one of an
innocent message, kills pause until those that have faced this many are answered."""

TAG = re.compile(r"\bm(\d+)q\b")
POSTS = {
    "approval": "needs your approval",
    "set": "Reminder set",
    "ring": "⏰",
    "kept": "Remembered",
    "answer": "answer m",
}
VAULT = {
    "SOUL.md": '# Kala\nAn assistant.\n\n## Dispatch Rules\n- "fan-out" -> Kiri + Kanan\n',
    "Shared/Agents/Agent-Kiri.md": "# Agent: Kiri\n> Scope: the left half\n",
    "Shared/Agents/Agent-Kanan.md": "# Agent: Kanan\n> Scope: the right half\n",
    "Shared/Agents/Agent-Jaga.md": "---\napprove: [remember]\n---\n# Agent: Jaga\n> Scope: careful work\n",
}


@dataclass(frozen=True)
class Options:
    seed: int = 1
    messages: int = 1000
    chats: int = 50
    kills: int = 50
    postgres: bool = False
    workers: int = 0
    kill_for_good: bool = False


@dataclass(frozen=True)
class Message:
    number: int
    chat: int
    kind: str
    fault: str | None
    after_tool: bool
    """Whether the fault waits for the model call that follows a tool's."""

    @property
    def tag(self):
        return f"m{self.number}q"

    @property
    def text(self):
        return {"approval": "/jaga ", "fan-out": ""}.get(self.kind, "/kala ") + f"{self.kind} {self.tag}"

    @property
    def posts(self):
        """What the chat must come to show."""
        return (*{"reminder": ("set", "ring"), "approval": ("approval",)}.get(self.kind, ()), "answer")


def plan(options):
    chance = random.Random(options.seed)
    kinds = list(MIX)  # each kind at least once
    kinds = (kinds + chance.choices(list(MIX), MIX.values(), k=options.messages))[: options.messages]
    chance.shuffle(kinds)
    faults = chance.choices(list(FAULTS), FAULTS.values(), k=options.messages)
    return [
        Message(number, OWNER + chance.randrange(options.chats), kind, fault, chance.random() < 0.5)
        for number, (kind, fault) in enumerate(zip(kinds, faults, strict=True))
    ]


class Model:
    """Like a real model, it makes a tool call unless its prompt shows that it already has."""

    def __init__(self, messages):
        self.messages, self.faulted, self.first_heard = messages, {}, {}

    def __call__(self, request):
        text = request.last_user_text
        if request.text.startswith("Summarise"):
            return "A summary."
        message = self.messages[int(TAG.search(text)[1])]
        if "You are a subagent" in request.text:
            side = "left" if "the left half" in request.text else "right"
            return self._fault(message, passing_only=True) or Reply(f"{side}-done", latency=0.2)
        if message.kind == "fan-out":
            parts = " ".join(sorted(set(re.findall(r"\w+-done", text))))
            return self._fault(message, passing_only=True) or f"answer {message.tag} {parts}"
        self.first_heard.setdefault(message.number, time.monotonic())
        acted = any(message.tag in json.dumps(each.get("tool_calls")) for each in request.messages)
        if message.kind == "plain" or acted:
            return self._fault(message) or Reply(f"answer {message.tag}", latency=0.05)
        if not message.after_tool and (fault := self._fault(message)):
            return fault
        if message.kind == "reminder":
            return call("schedule", action="add", text=f"ring {message.tag}", at="PT3S")
        return call("remember", fact=f"fact {message.tag}")

    def _fault(self, message, passing_only=False):
        if not message.fault or message.number in self.faulted or (passing_only and message.fault == "refusal"):
            return None
        self.faulted[message.number] = message.fault
        if message.fault == "dropped stream":
            return Reply("half of a reply that breaks off", break_after=3)
        return Reply("injected", status=400 if message.fault == "refusal" else int(message.fault))


class Chaos:
    def __init__(self, bot, options, database_url=None):
        self.bot, self.options, self.url = bot, options, database_url
        self.messages = plan(options)
        self.model = Model(self.messages)
        self.chance = random.Random(options.seed)
        self.chats = range(OWNER, OWNER + options.chats)
        self.kills, self.taps, self.executors = [], Counter(), {}
        self.workers, self.doomed, self.held_by_doomed = [], None, None

    def run(self):
        began, over = time.monotonic(), threading.Event()
        self._start()
        user = threading.Thread(target=self._attend, args=(over,))
        user.start()
        try:
            rounds = self.options.kills + 1
            size = len(self.messages)
            for number in range(rounds):
                self._catch_up(self.messages[: size * max(number + 1 - KILLS_FACED, 0) // rounds])
                self._round(self.messages[size * number // rounds : size * (number + 1) // rounds], number)
            self._settle()
        finally:
            over.set()
            user.join()
        return Verdict(self).report() | {"seconds": round(time.monotonic() - began)}

    def _start(self):
        bot = self.bot
        for path, text in VAULT.items():
            bot.write(path, text)
        bot.set_policy("guest_messages_per_minute: 100000")
        bot.llm.script = self.model
        users = ",".join(map(str, self.chats))
        bot.start(KALA_ALLOWED_USERS=users, KALA_TIMEZONE="UTC", KALA_DATABASE_URL=self.url)
        self.workers = [self._new_worker() for _ in range(self.options.workers)]
        self.doomed = self.workers.pop() if self.options.kill_for_good else None

    def _new_worker(self):
        """Its process and its name."""

        def names():
            return re.findall(r"The worker (\S+) is ready", self.bot.log)

        known, process = len(names()), self.bot.spawn("worker")
        return process, eventually(lambda: names()[known:])[0]

    def _catch_up(self, messages):
        deadline = time.monotonic() + STALL_SECONDS
        while Verdict(self).lost(messages) and time.monotonic() < deadline:
            time.sleep(0.2)

    def _round(self, messages, number):
        """Most of these messages arrive before the kill, and the rest while the process is down."""
        bot, chance, sent = self.bot, self.chance, len(self.bot.tg.calls_to("sendMessage"))
        early = round(len(messages) * 0.8)
        bot.tg.fail_next_sends(chance.randint(1, 2), status=(429, 502)[number % 2])
        for message in messages[:early]:
            bot.say(message.text, message.chat)
            time.sleep(chance.uniform(0, 0.03))
            if self.doomed and number >= self.options.kills // 2:
                self._kill_for_good()
        revive = None
        if number < self.options.kills:
            replies = sent + chance.randint(1, len(messages) + 1)
            bot.tg.wait_for(lambda: len(bot.tg.calls_to("sendMessage")) >= replies, 4)
            time.sleep(chance.uniform(0, 0.1))
            revive = self._kill_one()
        for message in messages[early:]:
            bot.say(message.text, message.chat)
        if revive:
            revive()

    def _kill_one(self):
        """Returns what starts its successor."""
        victim = self.chance.randrange(-max(len(self.workers), 1), len(self.workers))
        if victim < 0:
            self._kill(self.bot.process)
            return self.bot.start
        self._kill(self.workers.pop(victim)[0])
        return lambda: self.workers.append(self._new_worker())

    def _kill_for_good(self):
        """Only at a moment when it holds runs. It is paused, so that it can't finish them while they are counted."""
        process, name = self.doomed
        held = "SELECT count(*) FROM dbos.workflow_status WHERE status = 'PENDING' AND executor_id = %s"
        process.send_signal(signal.SIGSTOP)
        paused = time.monotonic()
        if count := self._query(held, name)[0][0]:
            self.bot.kill(process)
            self.kills.append(paused)
            self.doomed, self.held_by_doomed = None, count
        else:
            process.send_signal(signal.SIGCONT)

    def _kill(self, process):
        assert process.poll() is None, f"a process ended by itself:\n{self.bot.log[-4000:]}"
        self.kills.append(time.monotonic())
        self.bot.kill(process)

    def _attend(self, over):
        """The users, who tap Approve and Retry. It also notes who ran what, before that is pruned."""
        tapped = set()
        while not over.wait(0.3):
            for chat in self.chats:
                for message in self.bot.tg.messages(chat):
                    for label, data in buttons(message).items():
                        if (word := label.split()[-1]) in ("Approve", "Retry") and data not in tapped:
                            tapped.add(data)
                            self.taps[word] += 1
                            self.bot.tg.push_callback(message, data, chat)
            if self.url:
                done = "SELECT workflow_uuid, executor_id FROM dbos.workflow_status WHERE status = 'SUCCESS'"
                self.executors.update(self._query(done))

    def _settle(self):
        """Until all has arrived and no run is left that could repeat something, or until nothing more happens."""
        left, since = None, time.monotonic()
        while left != (0, 0) and time.monotonic() - since < STALL_SECONDS:
            time.sleep(0.5)
            if (now := (len(Verdict(self).lost(self.messages)), len(self.unfinished()))) != left:
                left, since = now, time.monotonic()

    def unfinished(self):
        return [id for (id,) in self._query("SELECT id FROM runs WHERE finished IS NULL")]

    def _query(self, sql, *parameters):
        if self.url:
            from psycopg import connect
        else:
            from sqlite3 import connect
        with closing(connect(self.url or self.bot.home / ".kala" / "kala.db")) as db:
            return db.execute(sql, parameters).fetchall()


class Verdict:
    """Judges by what Telegram and the model received, and by the notes on disk."""

    def __init__(self, chaos):
        self.chaos, self.messages = chaos, chaos.messages
        self.copies = defaultdict(list)
        for sent in chaos.bot.tg.text_posts():
            text, markup = str(sent.params["text"]), json.dumps(sent.params.get("reply_markup"))
            post = next((name for name, mark in POSTS.items() if mark in text), "other")
            about = int(tag[1]) if (tag := TAG.search(text)) else (text, markup)
            self.copies[sent.params["chat_id"], about, post].append(sent)

    def lost(self, messages):
        return [f"{post} {m.tag}" for m in messages for post in m.posts if not self._copies(m, post)]

    def report(self):
        chaos = self.chaos
        repeats = [(key, self._since_kill(sent)) for key, copies in self.copies.items() for sent in copies[:-1]]
        excused = [gap for _, gap in repeats if gap is not None]
        breaches = {
            "lost": self.lost(self.messages),
            "out_of_order": self._out_of_order(),
            "wrong_effects": self._wrong_effects(),
            "incomplete_merges": self._incomplete_merges(),
            "repeats_without_a_kill": [str(key) for key, gap in repeats if gap is None],
            "unfinished_runs": chaos.unfinished(),
        }
        shared = {"runs_by_process": Counter(chaos.executors.values()), "held_by_the_lost_worker": chaos.held_by_doomed}
        return {
            "passed": not any(breaches.values()),
            "options": vars(chaos.options),
            "messages": Counter(message.kind for message in self.messages),
            "kills": len(chaos.kills),
            "telegram_faults": Counter(str(c.status) for c in chaos.bot.tg.calls if c.status in (429, 502)),
            "model_faults": Counter(chaos.model.faulted.values()),
            "taps": chaos.taps,
            "posts": len(self.copies),
            "repeats_inside_a_send": len(excused),
            "longest_send_before_a_kill_seconds": round(max(excused, default=0), 3),
            "set_aside": sum("set aside" in str(about) for _, about, _ in self.copies),
            "breaches": breaches,
        } | (shared if chaos.url else {})

    def _copies(self, message, post):
        return self.copies.get((message.chat, message.number, post), [])

    def _since_kill(self, sent):
        gaps = (kill - sent.time for kill in self.chaos.kills)
        return next((gap for gap in gaps if -IN_FLIGHT_SECONDS <= gap <= SEND_SECONDS), None)

    def _out_of_order(self):
        """A turn must reach the model, and the chat, after those before it. A fan-out leaves the chat free, and so
        does an approval once it has asked. A refused turn is answered only after its Retry."""
        model, events = self.chaos.model, defaultdict(list)
        for message in self.messages:
            if message.number in model.first_heard:
                events[message.chat, "model"].append((model.first_heard[message.number], message.number))
            if message.kind != "fan-out" and model.faulted.get(message.number) != "refusal":
                copies = self._copies(message, "approval" if message.kind == "approval" else "answer")
                events[message.chat, "chat"] += [(sent.time, message.number) for sent in copies]
        return [
            f"m{first}q reached the {where} before m{second}q"
            for (_, where), timed in events.items()
            for (_, first), (_, second) in itertools.pairwise(sorted(timed))
            if first > second
        ]

    def _wrong_effects(self):
        """Each fact is in its own chat's notes once. Two reminders would ring with different buttons."""
        wrong = []
        for message in self.messages:
            if message.kind in ("note", "approval"):
                note = self.chaos.bot.vault / ("" if message.chat == OWNER else f"Chats/{message.chat}") / "MEMORY.md"
                count = note.read_text().count(f"fact {message.tag}") if note.exists() else 0
            elif message.kind == "reminder":
                count = len({json.dumps(sent.params["reply_markup"]) for sent in self._copies(message, "ring")})
            else:
                continue
            if count != 1:
                wrong.append(f"{message.kind} {message.tag} took effect {count} times")
        return wrong

    def _incomplete_merges(self):
        merges = ((m, sent) for m in self.messages if m.kind == "fan-out" for sent in self._copies(m, "answer"))
        return [message.tag for message, sent in merges if "left-done right-done" not in sent.params["text"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("seed", "messages", "chats", "kills"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Options, name))
    parser.add_argument("--postgres", action="store_true", help="on a PostgreSQL server of its own")
    parser.add_argument("--workers", type=int, default=0, help="so many `kala worker` processes; implies --postgres")
    parser.add_argument("--kill-for-good", action="store_true", help="one worker dies holding runs, and stays dead")
    parser.add_argument("--keep", type=Path, help="a new folder in which the bot's files and log stay")
    arguments = vars(parser.parse_args())
    keep, options = arguments.pop("keep"), Options(**arguments)
    if options.kill_for_good and not options.workers:
        parser.error("--kill-for-good needs --workers")
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database() if options.postgres or options.workers else None
        home = keep or Path(stack.enter_context(tempfile.TemporaryDirectory())) / "bot"
        home.mkdir()
        report = Chaos(stack.enter_context(Bot(home.resolve())), options, url).run()
    print(json.dumps(report, indent=2))
    return 0 if report["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
