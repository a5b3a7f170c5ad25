"""The nodes that call a model. Each has its own cap within the run's, and none raises for anything but a stop."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.agent.config import Brief, Budget
from bot.agent.context import Context
from bot.agent.durable import work
from bot.core.events import Emit, ignore
from bot.core.halt import Halt, Halted
from bot.core.messages import Fact, Json, Message
from bot.core.model import LITTLE
from bot.core.snapshot import KALA
from bot.features.delegation.schemas import review_against
from bot.features.delegation.types import Result, Task
from bot.features.roundtable.judging import challenged, distinct, judged
from bot.features.roundtable.sources import passages, source_read
from bot.features.roundtable.types import SHAPES, Claim, Role, Step, Terms, Visit
from bot.features.team.answers import items_of, text_of
from bot.features.team.participants import hear, seats

MAX_STEPS = 20


@dataclass(frozen=True, slots=True)
class _Seat:
    task: Task
    given: tuple[Fact, ...]
    """The passages in her prompt."""


@dataclass(frozen=True)
class Table:
    """One roundtable under way."""

    ctx: Context
    terms: Terms
    visits: list[Visit] = field(default_factory=list)

    async def planner(self, before: Sequence[Step] = (), change: str = "") -> tuple[Step, ...]:
        """If it fails, the plan stays as it was, or is the question as it stands."""
        listed = [f"{number}. {step.question} ({step.persona or '-'})" for number, step in enumerate(before, 1)]
        redo = ["Your plan was:", *listed, f"The user wants this changed: {change}"] if change else []
        found = await self._consult("planner", [self.terms.roster, *redo])
        steps = (
            Step(question, self.terms.names.get(text_of(item, "persona").lstrip("@/").casefold(), ""))
            for item in found
            if (question := text_of(item, "question"))
        )
        return tuple(dict.fromkeys(steps))[:MAX_STEPS] or tuple(before) or (Step(self.terms.question),)

    async def workers(self, steps: Sequence[Step]) -> tuple[Claim, ...]:
        seated = await self.ctx.run.step("seat", tuple[_Seat, ...], lambda: self._seat(steps))
        results = await hear(self.ctx, [seat.task for seat in seated])
        claims: list[Claim] = []
        for number, (seat, result) in enumerate(zip(seated, results, strict=True), 1):
            found = items_of(SHAPES["worker"].key, result.summary)
            self.visits.append(_visit(number, result, found))
            claims += [claim for item in found or () if (claim := _claim(item, seat.given + result.facts)).text]
        return distinct(claims)

    async def critic(self, claims: Sequence[Claim]) -> tuple[tuple[Claim, ...], tuple[str, ...]]:
        return challenged(claims, await self._consult("critic", _numbered(claims)))

    async def consensus(self, claims: Sequence[Claim]) -> tuple[Claim, ...]:
        return judged(claims, await self._consult("consensus", _numbered(claims)))

    async def writer(self, claims: Sequence[Claim]) -> str:
        lines = [
            f"- {'Contested: ' if claim.status == 'contested' else ''}{_stated(claim)}"
            for claim in claims
            if claim.status != "dropped"
        ]
        async with self.ctx.preview(KALA) as emit:
            return await self._run("writer", ["Findings:", *(lines or ["None held."])], emit)

    async def _consult(self, role: Role, lines: Sequence[str]) -> list[Json]:
        reply = await self._run(role, lines)
        if (found := items_of(SHAPES[role].key, reply)) is None:
            self.visits[-1] = replace(self.visits[-1], garbled=reply)
        return found or []

    async def _run(self, role: Role, lines: Sequence[str], emit: Emit = ignore) -> str:
        ctx, again = self.ctx, sum(visit.role == role for visit in self.visits)
        name, began = f"{role} {again + 1}" if again else role, ctx.run.seconds
        effort = LITTLE if role in ("critic", "consensus") else ""
        brief = Brief(model=ctx.asker.model, effort=effort, budget=self._budget(f"{ctx.run.id}:{name}"))
        system = f"{self._instructions(role)}\nWrite in {ctx.asker.language_name}."
        request = "\n".join(filter(None, [f"Question: {self.terms.question}", *lines]))
        review = review_against(SHAPES[role].schema) if role in SHAPES else None
        prompt = Message("system", system), Message("user", request)
        outcome = (await work(replace(ctx, brief=brief), prompt, emit, review)).outcome
        if outcome.halt and outcome.halt.reason == "stopped":
            raise Halted("stopped")
        halt = outcome.halt or (Halt("stream") if outcome.cut_off else None)
        self.visits.append(Visit(role, name, outcome.usage, ctx.run.seconds - began, halt))
        return outcome.answer

    async def _seat(self, steps: Sequence[Step]) -> tuple[_Seat, ...]:
        ctx, snapshot = self.ctx, await self.ctx.services.vault.snapshot()
        questions = [(step.persona if snapshot.persona(step.persona) else "", step.question) for step in steps]
        seated = []
        for task in seats(ctx, snapshot, questions, self._instructions("worker"), SHAPES["worker"].schema):
            task = replace(task, brief=replace(task.brief, budget=self._budget(task.id)))
            if "notes" not in task.brief.toolsets:
                seated.append(_Seat(task, ()))
                continue
            given = await passages(ctx.services.notes, ctx.asker, snapshot, task.goal)
            seated.append(_Seat(replace(task, context=given.text, exposure=task.exposure.after(given)), given.facts))
        return tuple(seated)

    def _instructions(self, role: Role) -> str:
        """The format is always code's, so that an owner's prompt can't break the graph."""
        shape, prompt = SHAPES.get(role), self.terms.prompts[role]
        return (
            f'{prompt}\nAs the {role}, reply with JSON only: {{"{shape.key}": [{shape.example}]}}' if shape else prompt
        )

    def _budget(self, node: str) -> Budget:
        return Budget(node, self.terms.node_tokens, self.ctx.run.id, self.terms.run_tokens)


def _visit(number: int, result: Result, found: list[Json] | None) -> Visit:
    name = f"worker {number}" if result.persona == KALA else f"worker {number} ({result.persona})"
    garbled = (result.summary or result.error) if found is None else None
    return Visit("worker", name, result.usage, result.seconds, result.halt, garbled, result.goal)


def _claim(item: Json, facts: Sequence[Fact]) -> Claim:
    named = text_of(item, "source")
    read = source_read(named, facts)
    return Claim(text_of(item, "text"), read or named, read is not None)


def _stated(claim: Claim) -> str:
    return f"{claim.text} [{claim.source or 'no source'}{'' if claim.read else ', unverified'}]"


def _numbered(claims: Sequence[Claim]) -> list[str]:
    lines = ["Findings:"]
    for number, claim in enumerate(claims, 1):
        lines += [f"{number}. {_stated(claim)}", *(f"   Objection: {reason}" for reason in claim.objections)]
    return lines
