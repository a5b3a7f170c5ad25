"""The report. Code writes all of it but the writer's text, so that no model can leave a disagreement out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from bot.agent.explain import explain
from bot.core.chat import Asker
from bot.core.markup import block, closed, code, plain
from bot.core.messages import Usage
from bot.core.text import shorten
from bot.features.roundtable.types import Claim, Status, Terms, Visit

QUOTED_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Gist:
    """The run's stored result."""

    findings: str
    steps: int
    gaps: int


@dataclass(frozen=True, slots=True)
class Report:
    asker: Asker
    terms: Terms
    visits: Sequence[Visit]
    claims: Sequence[Claim] = ()
    objections: Sequence[str] = ()
    """The critic's, where they fit no claim."""
    written: str = ""

    def for_chat(self) -> str:
        return _joined(self._body(), f"🧮 {self._spent(self._total)}")

    def for_vault(self) -> str:
        tr = self.asker.tr
        return _joined(
            self._body(),
            _section(tr("Sources"), self._sources()),
            f"## {tr('Cost')}\n\n{self._costs()}",
            f"## {tr('The run')}\n\n{block(self._picture(), 'mermaid')}",
        )

    @property
    def _total(self) -> Usage:
        return sum((visit.usage for visit in self.visits), Usage())

    def gist(self) -> Gist:
        return Gist(self._findings(), sum(visit.role == "worker" for visit in self.visits), len(list(self._gaps())))

    def _body(self) -> str:
        tr, overruled = self.asker.tr, [claim for claim in self._that_are("agreed") if claim.objections]
        return _joined(
            self._findings(),
            _section(tr("Dropped"), map(self._with_reasons, self._that_are("dropped"))),
            _section(tr("Agreed over an objection"), map(self._with_reasons, overruled)),
            _section(tr("Missing"), self._gaps()),
        )

    def _findings(self) -> str:
        tr, agreed = self.asker.tr, self._that_are("agreed")
        whole = self.written.strip() and not self.visits[-1].halt
        return _joined(
            closed(self.written.strip()),
            "" if self.claims else tr("The roundtable found nothing to report."),
            "" if whole else _section(tr("Agreed"), (self._line(c) for c in agreed if c.read)),
            _section(
                tr("Contested"),
                [*map(self._with_reasons, self._that_are("contested")), *map(plain, self.objections)],
            ),
            _section(tr("Unverified"), (self._line(c) for c in agreed if not c.read)),
        )

    def _that_are(self, status: Status) -> list[Claim]:
        return [claim for claim in self.claims if claim.status == status]

    def _line(self, claim: Claim) -> str:
        unread = self.asker.tr("unverified: source not read")
        source = ", ".join(filter(None, [claim.source and code(claim.source), "" if claim.read else unread]))
        return f"{plain(claim.text)} ({source})"

    def _with_reasons(self, claim: Claim) -> str:
        verdict = self.asker.tr("No verdict was given.") if claim.reason is None else claim.reason
        reasons = dict.fromkeys(filter(None, [*claim.objections, verdict]))
        return "\n  - ".join([self._line(claim), *map(plain, reasons)])

    def _gaps(self) -> Iterable[str]:
        for visit in self.visits:
            if fault := trouble(self.asker, self.terms, visit):
                about = f", “{plain(shorten(visit.question, 120))}”" if visit.question else ""
                yield f"**{plain(visit.name)}**{about}: {fault}"
        if self._total.tokens > self.terms.run_tokens and not any(map(hit_run_cap, self.visits)):
            yield _run_cap(self.asker, self.terms)

    def _sources(self) -> Iterable[str]:
        for source in dict.fromkeys(claim.source for claim in self.claims if claim.read):
            is_note = source.endswith(".md") and not re.search(r"://|[][|#^<%]", source)
            yield f"[[{source}]]" if is_note else source if re.fullmatch(r"https?://[^\s<]+", source) else code(source)

    def _spent(self, usage: Usage) -> str:
        return self.asker.tokens(usage.tokens) + (f" · {_usd(usage)}" if usage.usd else "")

    def _costs(self) -> str:
        tr, number = self.asker.tr, self.asker.number
        rows = [("Node", tr("Tokens"), "USD", tr("Seconds")), ("---", "--:", "--:", "--:")]
        rows += [(plain(v.name), number(v.usage.tokens), _usd(v.usage), f"{v.seconds:.1f}") for v in self.visits]
        rows.append(("**Total**", number(self._total.tokens), _usd(self._total), ""))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _picture(self) -> str:
        lines = ["flowchart TD"]
        stages: list[list[str]] = []
        for number, visit in enumerate(self.visits):
            mark = " ⚠️" if trouble(self.asker, self.terms, visit) else ""
            name = re.sub(r"[^\w ()]", lambda found: f"#{ord(found[0])};", visit.name)
            lines.append(f'n{number}["{name}{mark} · {self.asker.number(visit.usage.tokens)}"]')
            before = self.visits[number - 1].role if number else None
            if before == "planner":
                lines.append(f'g{number}{{{{"approval"}}}}')
                stages.append([f"g{number}"])
            if before != "worker" or visit.role != "worker":
                stages.append([])
            stages[-1].append(f"n{number}")
        lines += [f"{a} --> {b}" for earlier, later in pairwise(stages) for a, b in product(earlier, later)]
        return "\n    ".join(lines)


def hit_run_cap(visit: Visit) -> bool:
    return visit.halt is not None and visit.halt.reason == "tree_budget"


def trouble(asker: Asker, terms: Terms, visit: Visit) -> str:
    """What went wrong at a node, as one line of Markdown. Empty if nothing did."""
    if hit_run_cap(visit):
        return _run_cap(asker, terms)
    if visit.halt and visit.halt.reason != "task_budget":
        return f"{asker.tr('failed.')} {explain(visit.halt, asker)}".replace("\n", " ")
    if visit.halt or visit.usage.tokens > terms.node_tokens:
        return asker.tr(
            "It reached a node's budget cap of {node_tokens}. Raise `roundtable_node_tokens` in SOUL.md.",
            node_tokens=asker.tokens(terms.node_tokens),
        )
    if visit.garbled is not None:
        invalid = asker.tr("failed: its reply was not the JSON asked for.")
        return f"{invalid} “{plain(shorten(visit.garbled, QUOTED_CHARACTERS))}”"
    return ""


def _run_cap(asker: Asker, terms: Terms) -> str:
    return asker.tr(
        "The run reached its budget cap of {run_tokens}. Raise `roundtable_run_tokens` in SOUL.md.",
        run_tokens=asker.tokens(terms.run_tokens),
    )


def _usd(usage: Usage) -> str:
    return "unknown" if usage.usd is None else f"${usage.usd:.4f}"


def _section(heading: str, items: Iterable[str]) -> str:
    listed = "\n".join(f"- {item}" for item in items)
    return listed and f"## {heading}\n\n{listed}"


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
