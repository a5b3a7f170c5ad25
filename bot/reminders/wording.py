"""Times and reminders in people's words, as Markdown."""

import re

from cronsim import CronSim

from bot.core.chat import Asker
from bot.core.markup import code, plain, shorten
from bot.reminders.times import local
from bot.store.reminders import Reminder

SUMMARY_CHARACTERS = 120

_DAYS = "Mon Tue Wed Thu Fri Sat Sun", "Senin Selasa Rabu Kamis Jumat Sabtu Minggu"
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec", "Jan Feb Mar Apr Mei Jun Jul Agu Sep Okt Nov Des"


def when(asker: Asker, moment: float) -> str:
    """Such as "Sat 26 Dec 2026, 09:00 WIB (Asia/Jakarta)"."""
    time = local(moment, asker.zone)
    day, month = asker.say(*_DAYS).split()[time.weekday()], asker.say(*_MONTHS).split()[time.month - 1]
    clock = f"{time:%H:%M:%S}" if time.second else f"{time:%H:%M}"
    return f"{day} {time.day} {month} {time.year}, {clock} {zone_label(asker.zone, moment)}"


def zone_label(zone: str, moment: float) -> str:
    short = local(moment, zone).tzname() or ""
    if not short.isalpha():
        short = f"UTC{short}"
    return short if zone == short or zone.startswith("Etc/") else f"{short} ({plain(zone)})"


def rhythm(asker: Asker, cron: str) -> str:
    """Daily and weekly ones in both languages. For the rest, cronsim speaks only English."""
    sim = CronSim(cron, local(0, "UTC"))
    weekly = re.fullmatch(r"(\d+) (\d+) \* \* [^#Ll]+", cron)
    if not weekly:
        return asker.say(plain(sim.explain()), f"Berulang {code(cron)}")
    names = asker.say(*_DAYS).split()
    days = [name for number, name in enumerate(names, 1) if sim.weekdays & {number, number % 7}]
    usual = {tuple(names): asker.say("day", "hari"), tuple(names[:5]): asker.say("weekday", "hari kerja")}
    which, clock = usual.get(tuple(days), ", ".join(days)), f"{int(weekly[2]):02}:{int(weekly[1]):02}"
    return asker.say(f"Every {which} at {clock}", f"Setiap {which} pukul {clock}")


def timing(asker: Asker, reminder: Reminder) -> str:
    due = when(asker, reminder.due)
    return f"{rhythm(asker, reminder.cron)}; {asker.say('next', 'berikutnya')} {due}" if reminder.cron else due


def summary(reminder: Reminder) -> str:
    text = plain(shorten(reminder.text, SUMMARY_CHARACTERS))
    return f"{plain(reminder.persona)}: {text}" if reminder.persona else text


def entry(asker: Asker, reminder: Reminder) -> str:
    return f"**\\#{reminder.id}** {summary(reminder)}\n{timing(asker, reminder)}"


def lateness(asker: Asker, due: float) -> str:
    return asker.say("Late: this was due {}.", "Terlambat: seharusnya {}.").format(when(asker, due))
