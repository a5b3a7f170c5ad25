"""Times and reminders in people's words, as Markdown."""

import re
from itertools import pairwise

from cronsim import CronSim

from bot.core.chat import Asker
from bot.core.markup import code, plain
from bot.core.text import shorten
from bot.features.schedule.times import local
from bot.locale import ENGLISH, Text, joined, msg
from bot.store.reminders import Reminder

SUMMARY_CHARACTERS = 120
MAX_LISTED_TIMES = 6

_DAYS = msg("Mon Tue Wed Thu Fri Sat Sun")
_MONTHS = msg("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")


def when(asker: Asker, moment: float) -> str:
    """Such as "Sat 26 Dec 2026, 09:00 WIB (Asia/Jakarta)"."""
    time = local(moment, asker.zone)
    day, month = asker.tr(_DAYS).split()[time.weekday()], asker.tr(_MONTHS).split()[time.month - 1]
    clock = f"{time:%H:%M:%S}" if time.second else f"{time:%H:%M}"
    return f"{day} {time.day} {month} {time.year}, {clock} {zone_label(asker.zone, moment)}"


def zone_label(zone: str, moment: float) -> str:
    short = local(moment, zone).tzname() or ""
    if not short.isalpha():
        short = f"UTC{short}"
    return short if zone == short or zone.startswith("Etc/") else f"{short} ({plain(zone)})"


def rhythm(asker: Asker, cron: str) -> str:
    """A schedule in words. cronsim explains the rare forms, but only in English."""
    sim = CronSim(cron, local(0, "UTC"))
    days, clock = _days(asker, cron, sim), _clock(asker, sim)
    if days and clock:
        return asker.tr("Every {days} {clock}", days=days, clock=clock)
    if asker.language != ENGLISH:
        return asker.tr("Repeats {cron}", cron=code(cron))
    return plain(re.sub(r"\b(\d+)th\b", lambda found: _ordinal(int(found[1])), sim.explain()))


def _days(asker: Asker, cron: str, sim: CronSim) -> str:
    """What follows "Every". Empty for a rare form, such as the second Monday."""
    _, _, dates, _, weekdays = cron.upper().split()
    months = [name for number, name in enumerate(asker.tr(_MONTHS).split(), 1) if number in sim.months]
    if dates == "*" and len(months) == 12 and not re.search("[#L]", weekdays):
        names = asker.tr(_DAYS).split()
        days = [name for number, name in enumerate(names, 1) if sim.weekdays & {number, number % 7}]
        usual = {tuple(names): asker.tr("day"), tuple(names[:5]): asker.tr("weekday")}
        return usual.get(tuple(days), ", ".join(days))
    if weekdays != "*" or not re.fullmatch(r"L|[\d,/-]+|\*/\d+", dates):
        return ""
    which = asker.tr("month") if len(months) == 12 else ", ".join(months)
    if dates == "L":
        return asker.tr("{months} on the last day", months=which)
    numbers = sorted(day for day in sim.days if isinstance(day, int))
    ordinals = joined(", ", map(_ordinal, numbers))
    skips = asker.tr(" (if it has one)") if len(months) == 12 and numbers[-1] > 28 else ""
    return asker.tr("{months} on the {ordinals}", months=which, ordinals=ordinals) + skips


def _clock(asker: Asker, sim: CronSim) -> str:
    """A few times, or an even interval. Empty for anything else."""
    times = sorted(60 * h + m for h in range(24) for m in range(60) if h in sim.hours and m in sim.minutes)
    *first, last = (f"{time // 60:02}:{time % 60:02}" for time in times)
    if len(times) <= MAX_LISTED_TIMES:
        listed = asker.tr(" and ").join([", ".join(first), last]) if first else last
        return asker.tr("at {times}", times=listed)
    gap, *other_gaps = {later - earlier for earlier, later in pairwise(times)}
    if other_gaps:
        return ""
    if gap in (1, 60):
        step = asker.tr("minute") if gap == 1 else asker.tr("hour")
    elif gap % 60:
        step = asker.tr("{count} minute", "{count} minutes", count=gap)
    else:
        step = asker.tr("{count} hour", "{count} hours", count=gap // 60)
    return asker.tr("from {first} to {last}, every {step}", first=first[0], last=last, step=step)


def _ordinal(day: int) -> Text:
    irregular = {1: msg("{day}st", day=day), 2: msg("{day}nd", day=day), 3: msg("{day}rd", day=day)}
    return irregular[day % 10] if day % 10 in irregular and day // 10 != 1 else msg("{day}th", day=day)


def timing(asker: Asker, reminder: Reminder) -> str:
    due = when(asker, reminder.due)
    return f"{rhythm(asker, reminder.cron)}; {asker.tr('next')} {due}" if reminder.cron else due


def summary(reminder: Reminder) -> str:
    text = plain(shorten(reminder.text, SUMMARY_CHARACTERS))
    return f"{plain(reminder.persona)}: {text}" if reminder.persona else text


def entry(asker: Asker, reminder: Reminder) -> str:
    return f"**\\#{reminder.id}** {summary(reminder)}\n{timing(asker, reminder)}"


def lateness(asker: Asker, due: float) -> str:
    return asker.tr("Late: this was due {time}.", time=when(asker, due))
