"""Write `released/` again: `python -m tests.promises.record`, from the root of a checkout that has the history.

It runs the release's own source, from `git archive`, with the packages of the current environment.
"""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.harness import GUEST, OWNER, Bot
from tests.postgres import Postgres, programs
from tests.promises import interface, scenes

RELEASE = "979c521"
RELEASED = Path(__file__).with_name("released")


def main():
    shutil.rmtree(RELEASED, ignore_errors=True)
    RELEASED.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        source = Path(scratch)
        archive = subprocess.run(["git", "archive", RELEASE], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        with release(source, "sqlite") as bot:
            record_sqlite(bot)
        with release(source, "postgresql") as bot:
            record_postgres(bot, postgres.new_database())
        with release(source, "interface") as bot:
            record_interface(bot.start(), source)
        refuse_traces_of(scratch, str(Path.cwd()), socket.gethostname())


def release(source, name):
    (home := source / f"home-{name}").mkdir()
    bot = Bot(home)
    bot.settings |= {"PYTHONPATH": str(source), "KALA_TIMEZONE": "Asia/Jakarta"}
    return bot


def interrupt(bot, name):
    for path, text in scenes.NOTES.items():
        bot.write(path, text)
    model = scenes.Model(holding=scenes.CUT_OFF)
    scenes.begin(bot.start(), model)
    time.sleep(1)
    bot.kill()
    model.released.set()
    messages = [
        {"chat": chat, "id": message.message_id, "text": message.text, "reply_markup": message.reply_markup}
        for chat in (OWNER, GUEST)
        for message in bot.tg.messages(chat)
    ]
    write_json(f"{name}-chat.json", {"killed_at": time.time(), "messages": messages})


def record_sqlite(bot):
    interrupt(bot, "sqlite")
    assert bot.cli("backup", str(RELEASED / "backup.tar.gz")).returncode == 0
    shutil.copytree(bot.vault, RELEASED / "vault")
    for name in ("kala", "runs"):
        with closing(sqlite3.connect(bot.home / ".kala" / f"{name}.db")) as db:
            (RELEASED / f"{name}.sql").write_text("\n".join(db.iterdump()) + "\n")


def record_postgres(bot, url):
    bot.settings["KALA_DATABASE_URL"] = url
    interrupt(bot, "postgresql")
    dump = subprocess.check_output([programs() / "pg_dump", "--no-owner", url], text=True)
    comments_and_settings_of_one_version = r"^(--.*|\\(un)?restrict .*|SET transaction_timeout.*|)\n"
    (RELEASED / "postgresql.sql").write_text(re.sub(comments_and_settings_of_one_version, "", dump, flags=re.MULTILINE))


def record_interface(bot, source):
    looks = (interface.commands, interface.chat_commands, interface.json_keys, interface.tools)
    settings = re.findall(r"^(?:# )?(KALA_\w+)=", (source / ".env.example").read_text(), re.MULTILINE)
    write_json("interface.json", {look.__name__: sorted(look(bot)) for look in looks} | {"settings": sorted(settings)})


def write_json(name, value):
    (RELEASED / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def refuse_traces_of(*traces):
    contents = {path.name: path.read_bytes() for path in RELEASED.rglob("*") if path.is_file()}
    with tarfile.open(RELEASED / "backup.tar.gz") as tar:
        contents |= {member.name: member.tobuf() + tar.extractfile(member).read() for member in tar if member.isfile()}
    found = [(name, trace) for name, content in contents.items() for trace in traces if trace.encode() in content]
    assert not found, f"The fixture names this machine: {found}"


if __name__ == "__main__":
    main()
