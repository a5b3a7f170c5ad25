"""What reading the vault costs, and how that grows. Run `python -m benchmarks.vault`."""

import asyncio
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.app import REGISTRY
from bot.vault.snapshot import disk
from bot.vault.snapshot.live import LiveVault
from bot.vault.snapshot.loader import read_snapshot
from bot.vault.starter import starter_vault

PERSONA = "Shared/Agents/Agent-Srikandi.md"
STARTER_PERSONAS = 18
NOTES_PER_FOLDER = 100
IDLE_SECONDS = 10


@contextmanager
def vault(personas: int, notes: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(starter_vault(), Path(scratch, "vault")))
        text = (root / PERSONA).read_text(encoding="utf-8")
        for number in range(personas - STARTER_PERSONAS):
            copy = root / PERSONA.replace("Srikandi", f"P{number}")
            copy.write_text(text.replace("Srikandi", f"P{number}"), encoding="utf-8")
        for number in range(notes):
            folder = root / "Archive" / str(number // NOTES_PER_FOLDER)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"Note {number}.md").touch()
        yield root


async def snapshot_ms(live: LiveVault, *, edit: bool) -> float:
    """The median CPU time of a snapshot, in all threads."""
    await live.snapshot()
    samples = []
    for number in range(20):
        await asyncio.sleep(disk.TICK_SECONDS * 1.2 if edit or number < 2 else 0)
        if edit:
            with (live.root / PERSONA).open("a") as note:
                note.write(f', "phrase {number}"')
        start = time.process_time()
        await live.snapshot()
        samples.append(time.process_time() - start)
    return statistics.median(samples) * 1000


async def measure(root: Path) -> dict[str, float]:
    live, watching = LiveVault(root, REGISTRY.builtins), asyncio.Event()
    start = time.process_time()
    await live.snapshot()
    figures = {"first read, ms": (time.process_time() - start) * 1000}
    figures["unchanged, ms"] = await snapshot_ms(live, edit=False)
    figures["after an edit, ms"] = await snapshot_ms(live, edit=True)
    live.subscribe(lambda _: watching.set())
    await live.start()
    await watching.wait()
    start = time.process_time()
    await asyncio.sleep(IDLE_SECONDS)
    figures["idle, % of a core"] = (time.process_time() - start) / IDLE_SECONDS * 100
    await live.close()
    return figures


def main() -> None:
    read_snapshot(starter_vault())  # so that no row pays for the imports
    rows = {}
    with vault(STARTER_PERSONAS, 0) as root:
        base = rows["18 personas"] = asyncio.run(measure(root))
    with vault(200, 0) as root:
        rows["200 personas"] = asyncio.run(measure(root))
    with vault(STARTER_PERSONAS, 50_000) as root:
        rows["18, and 50,000 notes"] = asyncio.run(measure(root))
        with (root / "SOUL.md").open("a") as soul:
            soul.write("\n![[No such note]]\n")
        rows["and a missing embed"] = asyncio.run(measure(root))
    print(f"{'CPU time':<22}", *(f"{name:>20}" for name in base))
    for name, row in rows.items():
        print(f"{name:<22}", *(f"{value:11.2f} ({value / base[key]:5.1f}x)" for key, value in row.items()))


if __name__ == "__main__":
    main()
