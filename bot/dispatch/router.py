"""Step 3: routes every request of a message, or none of them when one is in doubt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from bot.core.route import Assignment, Route
from bot.core.snapshot import KALA, Snapshot
from bot.dispatch import reasons
from bot.dispatch.parse.clauses import Clause, Connective
from bot.dispatch.parse.message import ParsedMessage
from bot.dispatch.parse.words import grammar, holds, phrase_at
from bot.dispatch.score.judge import LEANING, LIKELY, SENTENCE_WORDS, SURE, Judge, Verdict
from bot.locale import Text

MAX_CLAUSES = 24
RUNNERS_UP = 3
SURE_FOR_QUESTION = 0.95
"""The higher confidence needed for a general question with one matching word: "what does equality mean"."""


class Router:
    def __init__(self, snapshot: Snapshot, earlier: "Router | None" = None, with_triggers: bool = True) -> None:
        self._judge: Judge = Judge(snapshot, earlier._judge if earlier else None, with_triggers)

    def route(self, message: ParsedMessage, follows_up: bool) -> Route:
        """A route to personas, or one to Kala with the reason why none was chosen."""
        if self._judge.is_greeting(message):
            return Route("kala", reasons.GREETING)
        requests = self._judge.requests(message)
        if not requests:
            return Route("kala", reasons.NO_REQUEST)
        verdicts = _without_payload(message, [self._judge.verdict(message, r) for r in requests[: MAX_CLAUSES + 1]])
        if len(verdicts) > MAX_CLAUSES:
            return Route("kala", reasons.too_many_clauses(MAX_CLAUSES))
        if len(verdicts) > 1 and all(verdict.confidence < SURE for verdict in verdicts):
            verdicts = self._scored_together(message, verdicts)
        chosen = _chosen(verdicts)
        if follows_up and not any(verdict.trigger or len(verdict.guess.words) > 1 for verdict in chosen):
            chosen = []  # one matching word doesn't override a follow-up: "tambahin datanya"
        if len(verdicts) == 1 and _may_be_trivia(verdicts[0]):
            chosen = []
        if not chosen:
            reason = reasons.UNCLEAR
        elif doubt := next((verdict for verdict in verdicts if _is_loose_end(verdict, verdicts, chosen)), None):
            reason = reasons.loose_end(chosen[0].persona, message.quote(doubt.clause.words[:8]))
        else:
            matched = tuple(dict.fromkeys(word for verdict in chosen for word in verdict.guess.words))
            stages = _stages(message.text, verdicts, chosen)
            return Route("router", _reason(chosen), stages, matched, _runners_up(verdicts, chosen))
        return Route("kala", reason, runners_up=_runners_up(verdicts, ()))

    def _scored_together(self, message: ParsedMessage, verdicts: list[Verdict]) -> list[Verdict]:
        """Score weak clauses together, unless they point to different personas."""
        leaning = {verdict.persona for verdict in verdicts if verdict.confidence >= LEANING}
        asking = [verdict for verdict in verdicts if _is_wanted(verdict, verdicts) and verdict.clause.substance]
        if len(leaning) > 1 or len(asking) > 1 or any(verdict.clause.is_addition for verdict in verdicts[1:]):
            return verdicts
        whole = self._judge.verdict(message, reduce(Clause.joined, (verdict.clause for verdict in verdicts)))
        return [whole] if leaning <= {whole.persona} else verdicts


def _without_payload(message: ParsedMessage, verdicts: list[Verdict]) -> list[Verdict]:
    """Drop what follows a colon, which is the content of the request before it: "catat ini: besok deploy"."""
    for index, (verdict, following) in enumerate(pairwise(verdicts)):
        clause = verdict.clause
        if ":" in message.masked[clause.words[-1].end : following.clause.words[0].start]:
            presents = (
                clause.is_request and holds(clause.texts, "presenting") and following.clause.link is Connective.COLON
            )
        elif not (presents := clause.texts[-1] in grammar("following")):
            continue
        if presents or verdict.confidence >= SURE or clause.texts[-1] in grammar("saying"):
            return [*verdicts[:index], replace(verdict, clause=replace(clause, stop=len(message.text)))]
    return verdicts


def _chosen(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The clauses that are confident enough to route. A mere remark never adds a second persona."""
    sure = [verdict for verdict in verdicts if verdict.confidence >= SURE]
    if len({verdict.persona for verdict in sure}) < 2:
        return sure
    return [
        verdict for verdict in sure if verdict.asks or any(clause.listed for clause in _with_next(verdict, verdicts))
    ]


def _may_be_trivia(verdict: Verdict) -> bool:
    lone_word = len(verdict.guess.words) == 1 < verdict.clause.substance
    general = verdict.clause.is_question and not holds(verdict.clause.texts, "at hand")
    return lone_word and general and verdict.confidence < SURE_FOR_QUESTION


def _with_next(verdict: Verdict, verdicts: Sequence[Verdict]) -> list[Clause]:
    place = verdicts.index(verdict)
    return [other.clause for other in verdicts[place : place + 2]]


def _is_wanted(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    """A clause asks for something by its form, or by being listed beside another with "and", "also" or "then"."""
    listed = any(clause.is_addition or clause.listed for clause in _with_next(verdict, verdicts))
    return listed or verdict.asks or holds(verdict.clause.texts, "wishing")


def _is_loose_end(verdict: Verdict, verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> bool:
    """Whether routing the chosen clauses alone might drop something that was asked for."""
    clause, wanted = verdict.clause, _is_wanted(verdict, verdicts)
    theirs = verdict.persona in {other.persona for other in chosen}
    if theirs and verdict.confidence >= LIKELY:
        return False
    if any(other.trigger and other.trigger.size < SENTENCE_WORDS for other in chosen):
        # A whole trigger is the owner's explicit choice, so only a second request can block it.
        leans_away = not theirs and verdict.confidence >= LEANING
        return wanted and (leans_away or _is_separate(verdict, verdicts))
    if verdict.confidence >= LEANING or (wanted and clause.substance):
        return True
    return clause.is_question and (clause.is_addition or (clause.listed and verdict.persona != KALA))


def _is_separate(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    """Whether it is work of its own, and not an instruction for the work beside it: "…, kasih 3 opsi"."""
    clause = verdict.clause
    if clause.substance < 2 or holds(clause.texts[: clause.head + 3], "revising"):
        return False
    if verdict is verdicts[0]:
        return clause.asks or verdicts[1].clause.is_addition
    return clause.is_addition or clause.listed


def _reason(chosen: Sequence[Verdict]) -> Text:
    grounds: dict[str, Text] = {}
    for verdict in chosen:
        name = verdict.persona
        if verdict.trigger:
            grounds[name] = reasons.trigger(name, verdict.trigger.phrase)
        else:
            grounds.setdefault(name, reasons.best_fit(name, verdict.guess.words[:4], verdict.confidence))
    return reasons.all_of(grounds.values())


def _runners_up(verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> tuple[tuple[str, float], ...]:
    taken = {verdict.persona for verdict in chosen}
    best: dict[str, float] = {}
    for name, score in sorted((pair for v in verdicts for pair in v.guess.ranking), key=lambda pair: -pair[1]):
        if name not in taken and (shown := round(min(score, 1.0), 2)):
            best.setdefault(name, shown)
    return tuple(best.items())[:RUNNERS_UP]


def _stages(text: str, verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> tuple[tuple[Assignment, ...], ...]:
    """Order the work as "A and B" or "A, then B", and give each persona her clause with the remarks that follow it."""
    if len({verdict.persona for verdict in chosen}) == 1:
        return ((Assignment(chosen[0].persona, text),),)
    clauses = [verdict.clause for verdict in verdicts]
    places = [verdicts.index(verdict) for verdict in chosen]
    bounds = [0, *places[1:], len(clauses)]
    stages: list[dict[str, list[str]]] = [{}]
    for turn, verdict in enumerate(chosen):
        waits = turn and _waits(clauses[places[turn - 1] : places[turn] + 1])
        if waits and list(stages[-1]) != [verdict.persona]:
            stages.append({})
        goal = text[clauses[bounds[turn]].start : clauses[bounds[turn + 1] - 1].stop]
        stages[-1].setdefault(verdict.persona, []).append(goal.strip())
    last = chosen[-1]
    if len(stages) == 1 and last.clause.link is Connective.COMMA and holds(last.clause.texts, "beforehand"):
        stages.insert(0, {last.persona: stages[0].pop(last.persona)})  # "bikin thread, tapi riset dulu"
    return tuple(tuple(Assignment(name, "; ".join(goals)) for name, goals in stage.items()) for stage in stages)


def _waits(span: Sequence[Clause]) -> bool:
    """Whether the last of these clauses needs the result of the first."""
    return bool(phrase_at(span[0].texts, 0, "after")) or any(
        clause.link is Connective.THEN or phrase_at(clause.texts, 0, "condition") or holds(clause.texts, "earlier")
        for clause in span[1:]
    )
