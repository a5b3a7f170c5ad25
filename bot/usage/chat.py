"""A report for a chat: a few lines, and a chart."""

from collections.abc import Sequence
from datetime import timedelta

from bot.charts import Panel, Series, compact, draw
from bot.core.chat import Asker
from bot.core.markup import plain
from bot.store.usage import SUBAGENT, Total
from bot.usage.report import Report, added, cost, largest

ROWS = 6
ID_CHARACTERS = 4


def summary(report: Report, asker: Asker) -> str:
    say, number, total = asker.say, asker.number, report.total
    spent = say("{} tokens in {} model calls", "{} token dalam {} panggilan model")
    lines = [f"📊 **{_title(report, asker)}**", spent.format(number(total.tokens), number(total.calls))]
    lines.append(f"{say('Cost', 'Biaya')}: {_cost(total, asker)}")
    if total.usd is not None and total.unpriced_calls:
        unpriced = say("calls with no price", "panggilan tanpa harga")
        lines[-1] += f" ({unpriced}: {number(total.unpriced_calls)})"
    if report.by_day and report.by_day[-1].name == report.last.isoformat():
        lines.append(f"{say('Today', 'Hari ini')}: {_label(report.by_day[-1], asker)}")
    if report.by_subagent:
        name = say("Subagents", "Subagen")
        lines.append(f"{name} ({number(len(report.by_subagent))}): {_label(added(name, report.by_subagent), asker)}")
    if report.code_share is not None:
        routed = say("Routed by code: {:.0%} ({} of {} messages)", "Dirutekan kode: {:.0%} ({} dari {} pesan)")
        lines.append(routed.format(report.code_share, number(report.routed_by_code), number(report.messages)))
    return "\n".join([lines[0], *map(plain, lines[1:])])


def chart(report: Report, asker: Asker) -> bytes:
    say = asker.say
    spent = {total.name: total for total in report.by_day}
    days = [report.first + timedelta(days=number) for number in range(report.days)]
    daily, dates = [spent.get(day.isoformat()) for day in days], [f"{day.day}/{day.month}" for day in days]
    tokens = [total.tokens if total else 0 for total in daily]
    series = Series("", tokens, [compact(count) if count else "" for count in tokens])
    panels = [Panel(say("Tokens by day", "Token per hari"), dates, [series], vertical=True)]
    if report.total.usd:
        labels = [cost(total, "?") if total else "" for total in daily]
        series = Series("", [total.usd if total else 0 for total in daily], labels)
        panels.append(Panel(say("Cost by day", "Biaya per hari"), dates, [series], vertical=True))
    groups = {
        say("By persona", "Per persona"): report.by_persona,
        say("By model", "Per model"): report.by_model,
        say("By subagent", "Per subagen"): report.by_subagent,
    }
    panels += [_ranking(title, totals, asker) for title, totals in groups.items() if totals]
    note = say("Tokens and US dollars. ? is an unknown price.", "Token dan dolar AS. ? berarti harga tidak diketahui.")
    return draw(_title(report, asker), panels, note)


def _ranking(title: str, totals: Sequence[Total], asker: Asker) -> Panel:
    rows = largest(totals, ROWS, asker.say("others", "lainnya"))
    labels = [f"{compact(row.tokens)} · {cost(row, '?')}" for row in rows]
    return Panel(title, [_short(row.name) for row in rows], [Series("", [row.tokens for row in rows], labels)])


def _short(name: str) -> str:
    """A subagent as its persona and the end of its id, and a model without its provider."""
    if not name.startswith(SUBAGENT):
        return name.rpartition("/")[2]
    return f"{name.split(':')[1].title()} {name[-ID_CHARACTERS:]}"


def _title(report: Report, asker: Asker) -> str:
    whose = asker.say("Usage", "Pemakaian") if asker.trusted else asker.say("Your usage", "Pemakaianmu")
    return asker.say("{}, last {} days", "{}, {} hari terakhir").format(whose, report.days)


def _label(total: Total, asker: Asker) -> str:
    return f"{asker.tokens(total.tokens)} · {_cost(total, asker)}"


def _cost(total: Total, asker: Asker) -> str:
    return cost(total, asker.say("unknown", "tidak diketahui"))
