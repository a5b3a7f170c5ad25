"""Times and reminders in people's words, as Markdown."""

import re
from itertools import pairwise

from cronsim import CronSim

from bot.core.chat import Asker
from bot.core.markup import code, plain
from bot.core.text import shorten
from bot.reminders.times import local
from bot.store.reminders import Reminder

SUMMARY_CHARACTERS = 120
MAX_LISTED_TIMES = 6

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
    """The usual ones in both languages. For the rest, cronsim speaks only English."""
    sim = CronSim(cron, local(0, "UTC"))
    days, clock = _days(asker, cron, sim), _clock(asker, sim)
    if days and clock:
        return f"{asker.say('Every', 'Setiap')} {days} {clock}"
    explained = re.sub(r"\b(\d+)th\b", lambda found: _ordinal(int(found[1])), sim.explain())
    return asker.say(plain(explained), f"Berulang {code(cron)}")


def _days(asker: Asker, cron: str, sim: CronSim) -> str:
    """What follows "Every". Empty for a rare form, such as the second Monday."""
    _, _, dates, _, weekdays = cron.upper().split()
    months = [name for number, name in enumerate(asker.say(*_MONTHS).split(), 1) if number in sim.months]
    if dates == "*" and len(months) == 12 and not re.search("[#L]", weekdays):
        names = asker.say(*_DAYS).split()
        days = [name for number, name in enumerate(names, 1) if sim.weekdays & {number, number % 7}]
        usual = {tuple(names): asker.say("day", "hari"), tuple(names[:5]): asker.say("weekday", "hari kerja")}
        return usual.get(tuple(days), ", ".join(days))
    if weekdays != "*" or not re.fullmatch(r"L|[\d,/-]+|\*/\d+", dates):
        return ""
    which = asker.say("month", "bulan") if len(months) == 12 else ", ".join(months)
    if dates == "L":
        return asker.say(f"{which} on the last day", f"{which} pada hari terakhir")
    numbers = sorted(day for day in sim.days if isinstance(day, int))
    english, indonesian = ", ".join(map(_ordinal, numbers)), ", ".join(map(str, numbers))
    skips = asker.say(" (if it has one)", " (jika ada)") if len(months) == 12 and numbers[-1] > 28 else ""
    return asker.say(f"{which} on the {english}", f"{which} tanggal {indonesian}") + skips


def _clock(asker: Asker, sim: CronSim) -> str:
    """A few times, or an even interval. Empty for anything else."""
    times = sorted(60 * h + m for h in range(24) for m in range(60) if h in sim.hours and m in sim.minutes)
    *first, last = (f"{time // 60:02}:{time % 60:02}" for time in times)
    if len(times) <= MAX_LISTED_TIMES:
        listed = f"{', '.join(first)} {asker.say('and', 'dan')} {last}" if first else last
        return asker.say(f"at {listed}", f"pukul {listed}")
    gap, *other_gaps = {later - earlier for earlier, later in pairwise(times)}
    if other_gaps:
        return ""
    count, unit = (gap, asker.say("minute", "menit")) if gap % 60 else (gap // 60, asker.say("hour", "jam"))
    step = unit if count == 1 else f"{count} {unit}{asker.say('s', '')}"
    return asker.say(f"from {first[0]} to {last}, every {step}", f"pukul {first[0]} sampai {last}, tiap {step}")


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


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
