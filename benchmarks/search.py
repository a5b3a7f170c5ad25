"""Search on a large vault: `python -m benchmarks.search [--notes 50000] [--postgres]`.

The notes are generated, with words drawn by Zipf's law. The last part runs the real process against a scripted model
and a fake Telegram, so its times are those of the plumbing. It reads /proc, and so needs Linux.
"""

import argparse
import asyncio
import itertools
import os
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from bot.store.schema import history
from tests import harness
from tests.harness import Bot
from tests.postgres import Postgres
from tests.vault.notes.desk import GUEST, OWNER, Desk

COMMON = ["yang", "dan", "rapat", "proyek", "laporan", "server", "pembayaran", "meeting", "menulis", "tagihan"]
SYLLABLES = [a + b + c for a in "bdgjklmnprstw" for b in "aeiou" for c in ("", "n", "r")]
WORDS_PER_NOTE = 200
NOTES_PER_FOLDER = 250
STARTS = 9


class Language:
    def __init__(self) -> None:
        self.random = random.Random(1)
        made = ("".join(self.random.choices(SYLLABLES, k=3)) for _ in range(40_000))
        self.words = list(dict.fromkeys([*COMMON, *made]))
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def say(self, count: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self._weights, k=count))

    def queries(self) -> dict[str, str]:
        w = self.words
        return {
            "rare word": w[20_000],
            "word in most notes": "rapat",
            "five common words": "rapat proyek laporan server pembayaran",
            "three middling words": f"{w[300]} {w[500]} {w[900]}",
            "question": f"kapan saya membayar tagihan {w[2000]} untuk proyek {w[150]}?",
            "sixteen words": " ".join(w[10:330:20]),
            "syntax": '"a" OR (b*',
            "no match": "xyzzy",
        }


def fill(root: Path, count: int, language: Language) -> None:
    for number in range(count):
        folder = root / ("Shared/Wiki" if number < NOTES_PER_FOLDER else f"Area {number // NOTES_PER_FOLDER}")
        folder.mkdir(parents=True, exist_ok=True)
        head = f"---\ntags: [{language.say(1)}]\n---\n# {language.say(3)}\n"
        (folder / f"Note {number}.md").write_text(f"{head}\n{language.say(WORDS_PER_NOTE)}\n[[Note {number // 7}]]\n")


async def timed(label: str, work: Callable[[], Awaitable[object]]) -> None:
    times = []
    for _ in range(15):
        began = time.perf_counter()
        await work()
        times.append((time.perf_counter() - began) * 1000)
    print(f"  {label:28} median {statistics.median(times):6.1f} ms, worst {max(times):6.1f} ms")


async def seconds_until_findable(desk: Desk, mark: str) -> float:
    times = []
    for letter in "abcde":
        await asyncio.sleep(0.3)
        began = time.perf_counter()
        desk.put("Area 1/Changed.md", mark + letter)
        await desk.comes_to_find(mark + letter, ["Area 1/Changed.md"])
        times.append(time.perf_counter() - began)
    return max(times)


async def in_this_process(home: Path, url: str | None, language: Language, rows: int) -> None:
    async with AsyncExitStack() as stack:
        desk = await Desk(home, stack, url, data="index").open()
        began, cpu = time.perf_counter(), time.process_time()
        await desk.keep_indexed()
        await asyncio.sleep(2)
        await desk.found("rapat")
        worst = await seconds_until_findable(desk, "kumquat")
        print(f"A change is findable in {worst:.2f} s at worst (first indexing done: {await desk.notes.is_indexed()})")
        while not await desk.notes.is_indexed():
            await asyncio.sleep(1)
        print(f"First indexing: {time.perf_counter() - began:.0f} s, {time.process_time() - cpu:.0f} s of CPU")
        print(f"A change is findable in {await seconds_until_findable(desk, 'lychee'):.2f} s at worst")
        print("search_notes")
        for label, query in language.queries().items():
            await timed(label, lambda query=query: desk.notes.search(OWNER, query, 8))
        await timed("common word, as a guest", lambda: desk.notes.search(GUEST, "rapat", 8))
        await past_chats(desk, language, rows)


async def past_chats(desk: Desk, language: Language, count: int) -> None:
    same = {"chat": OWNER.address.chat, "topic": 0, "speaker": "", "messages": "[]", "tokens": 0, "created": 0}
    rows = [same | {"key": str(number), "text": language.say(30)} for number in range(count)]
    await desk.db.write(lambda db: db.execute(history.insert(), rows))
    began = time.perf_counter()
    await desk.notes.search_chats(OWNER, "rapat", 8)
    print(f"search_chats on {count:,} messages, indexed once in {time.perf_counter() - began:.0f} s")
    for label, query in list(language.queries().items())[:5]:
        await timed(label, lambda query=query: desk.notes.search_chats(OWNER, query, 8))


def first_answer(bot: Bot) -> float:
    """From launch to the answer to a message that was already waiting, with no index yet."""
    for file in (bot.home / ".kala").glob("search-*"):
        file.unlink()
    bot.llm.script = lambda _: "ok"
    before = len(bot.tg.messages(harness.OWNER))
    bot.say("halo")
    began = time.perf_counter()
    bot.start().expect("ok", after=before)
    seconds = time.perf_counter() - began
    time.sleep(0.5)  # so that the next start has no run to resume
    bot.kill()
    return seconds


def cpu_seconds(bot: Bot) -> float:
    fields = Path(f"/proc/{bot.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def at_rest(bot: Bot) -> str:
    """Start it, and wait until it has gone quiet."""
    bot.start().ask("halo", "ok")
    spent = -1.0
    while (now := cpu_seconds(bot)) - spent > 0.06:
        spent = now
        time.sleep(3)
    time.sleep(10)
    idle = (cpu_seconds(bot) - now) / 10
    peak = int(Path(f"/proc/{bot.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    bot.kill()
    return f"{now:5.1f} s of CPU until quiet, then {idle:.1%} of a core; {peak:.0f} MiB at most"


def through_the_real_process(empty: Bot, full: Bot) -> None:
    pairs = [(first_answer(empty), first_answer(full)) for _ in range(STARTS)]
    without, with_notes = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"First answer: {without:.2f} s empty, {with_notes:.2f} s full, ratio {with_notes / without:.2f}")
    print(f"Starter vault:  {at_rest(empty)}")
    print(f"First indexing: {at_rest(full)}")
    print(f"Restart:        {at_rest(full)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=50_000)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true", help="search on PostgreSQL, and leave out the real process")
    options, language = parser.parse_args(), Language()
    with ExitStack() as stack:
        empty, full = (stack.enter_context(Bot(Path(stack.enter_context(tempfile.TemporaryDirectory())))) for _ in "ab")
        for bot in (empty, full):
            first_answer(bot)  # which copies the starter vault and makes the database
        fill(full.vault, options.notes, language)
        print(f"{options.notes:,} notes of {WORDS_PER_NOTE} words")
        url = stack.enter_context(Postgres()).new_database().replace(":", "+psycopg:", 1) if options.postgres else None
        asyncio.run(in_this_process(full.home, url, language, options.messages))
        if not options.postgres:
            through_the_real_process(empty, full)


if __name__ == "__main__":
    main()
