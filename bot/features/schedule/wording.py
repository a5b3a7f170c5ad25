"""Times and reminders in people's words, as Markdown."""

import re
from itertools import pairwise

from cronsim import CronSim

from bot.core.chat import Requester
from bot.core.markup import code, plain
from bot.core.rhythm import local
from bot.core.text import shorten
from bot.locale import ENGLISH, Text, joined, msg
from bot.store.reminders import Reminder

SUMMARY_CHARACTERS = 120
MAX_LISTED_TIMES = 6

_DAYS = msg("Mon Tue Wed Thu Fri Sat Sun")
_MONTHS = msg("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")


def when(requester: Requester, moment: float) -> str:
    """Such as "Sat 26 Dec 2026, 09:00 WIB (Asia/Jakarta)"."""
    time = local(moment, requester.zone)
    day, month = requester.tr(_DAYS).split()[time.weekday()], requester.tr(_MONTHS).split()[time.month - 1]
    clock = f"{time:%H:%M:%S}" if time.second else f"{time:%H:%M}"
    return f"{day} {time.day} {month} {time.year}, {clock} {zone_label(requester.zone, moment)}"


def zone_label(zone: str, moment: float) -> str:
    short = local(moment, zone).tzname() or ""
    if not short.isalpha():
        short = f"UTC{short}"
    return short if zone == short or zone.startswith("Etc/") else f"{short} ({plain(zone)})"


def rhythm(requester: Requester, cron: str) -> str:
    """A schedule in words. cronsim explains the rare forms, but only in English."""
    sim = CronSim(cron, local(0, "UTC"))
    days, clock = _days(requester, cron, sim), _clock(requester, sim)
    if days and clock:
        return requester.tr("Every {days} {clock}", days=days, clock=clock)
    if requester.language != ENGLISH:
        return requester.tr("Repeats {cron}", cron=code(cron))
    return plain(re.sub(r"\b(\d+)th\b", lambda found: _ordinal(int(found[1])), sim.explain()))


def _days(requester: Requester, cron: str, sim: CronSim) -> str:
    """What follows "Every". Empty for a rare form, such as the second Monday."""
    _, _, dates, _, weekdays = cron.upper().split()
    months = [name for number, name in enumerate(requester.tr(_MONTHS).split(), 1) if number in sim.months]
    if dates == "*" and len(months) == 12 and not re.search("[#L]", weekdays):
        names = requester.tr(_DAYS).split()
        days = [name for number, name in enumerate(names, 1) if sim.weekdays & {number, number % 7}]
        usual = {tuple(names): requester.tr("day"), tuple(names[:5]): requester.tr("weekday")}
        return usual.get(tuple(days), ", ".join(days))
    if weekdays != "*" or not re.fullmatch(r"L|[\d,/-]+|\*/\d+", dates):
        return ""
    which = requester.tr("month") if len(months) == 12 else ", ".join(months)
    if dates == "L":
        return requester.tr("{months} on the last day", months=which)
    numbers = sorted(day for day in sim.days if isinstance(day, int))
    ordinals = joined(", ", map(_ordinal, numbers))
    skips = requester.tr(" (if it has one)") if len(months) == 12 and numbers[-1] > 28 else ""
    return requester.tr("{months} on the {ordinals}", months=which, ordinals=ordinals) + skips


def _clock(requester: Requester, sim: CronSim) -> str:
    """A few times, or an even interval. Empty for anything else."""
    times = sorted(60 * h + m for h in range(24) for m in range(60) if h in sim.hours and m in sim.minutes)
    *first, last = (f"{time // 60:02}:{time % 60:02}" for time in times)
    if len(times) <= MAX_LISTED_TIMES:
        listed = requester.tr(" and ").join([", ".join(first), last]) if first else last
        return requester.tr("at {times}", times=listed)
    gap, *other_gaps = {later - earlier for earlier, later in pairwise(times)}
    if other_gaps:
        return ""
    if gap in (1, 60):
        step = requester.tr("minute") if gap == 1 else requester.tr("hour")
    elif gap % 60:
        step = requester.tr("{count} minute", "{count} minutes", count=gap)
    else:
        step = requester.tr("{count} hour", "{count} hours", count=gap // 60)
    return requester.tr("from {first} to {last}, every {step}", first=first[0], last=last, step=step)


def _ordinal(day: int) -> Text:
    irregular = {1: msg("{day}st", day=day), 2: msg("{day}nd", day=day), 3: msg("{day}rd", day=day)}
    return irregular[day % 10] if day % 10 in irregular and day // 10 != 1 else msg("{day}th", day=day)


def timing(requester: Requester, reminder: Reminder) -> str:
    due = when(requester, reminder.due)
    return f"{rhythm(requester, reminder.cron)}; {requester.tr('next')} {due}" if reminder.cron else due


def summary(reminder: Reminder) -> str:
    text = plain(shorten(reminder.text, SUMMARY_CHARACTERS))
    return f"{plain(reminder.persona)}: {text}" if reminder.persona else text


def entry(requester: Requester, reminder: Reminder) -> str:
    return f"**\\#{reminder.id}** {summary(reminder)}\n{timing(requester, reminder)}"


def lateness(requester: Requester, due: float) -> str:
    return requester.tr("Late: this was due {time}.", time=when(requester, due))
