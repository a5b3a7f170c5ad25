"""Step 3: routes each request of a message by its trigger or its score, and gives up when one is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from bot.core.route import Assignment, Route
from bot.core.team import KALA, Snapshot
from bot.dispatch.clauses import Clause, Link
from bot.dispatch.message import Message
from bot.dispatch.phrases import Likeness, Match, PhraseBook
from bot.dispatch.scorer import Guess, Scorer
from bot.dispatch.wordlists import grammar
from bot.dispatch.words import function_words, holds, phrase_at

SURE = 0.89
"""The confidence at which a score routes."""
LIKELY = 0.6
LEANING = 0.3
"""From here a clause may well be another persona's, so the message is not routed without it."""
MAX_REQUESTS = 12
MAX_SEAMS = 4
SENTENCE_WORDS = 4
"""A trigger this long is a request in itself, so what surrounds it may be another."""


@dataclass(frozen=True, slots=True)
class Verdict:
    clause: Clause
    guess: Guess
    trigger: str = ""
    """The whole trigger that decided, if one did."""

    @property
    def persona(self) -> str:
        return self.guess.persona

    @property
    def confidence(self) -> float:
        return self.guess.confidence


class Router:
    def __init__(self, snapshot: Snapshot) -> None:
        self._triggers = PhraseBook((trigger, p.name) for p in snapshot.personas for trigger in p.triggers)
        self._scorer = Scorer(snapshot)

    def route(self, message: Message) -> Route:
        """A route to personas, or one to Kala that says what stood in the way."""
        requests = self._requests(message.clauses(self._triggers))
        if not requests:
            return Route("kala", "The message asks for nothing outside quotations, code and refusals.")
        if len(requests) > MAX_REQUESTS:
            requests = [requests[0], requests[-1]] if _is_pasted(requests) else []
            if not requests:
                return Route("kala", "The message holds too many requests for code to share out.")
        verdicts = _without_payload([self._judge(message, request) for request in requests])
        if len(verdicts) > 1 and all(verdict.confidence < SURE for verdict in verdicts):
            verdicts = self._as_one(message, verdicts)
        chosen = _chosen(verdicts)
        runners_up = _runners_up(verdicts, chosen)
        if not chosen:
            return Route("kala", "No trigger matches, and no persona scores clearly enough.", runners_up=runners_up)
        if doubt := next((verdict for verdict in verdicts if _is_loose_end(verdict, verdicts, chosen)), None):
            part = message.quote(doubt.clause.words[:8])
            reason = f'Part of the message fits {chosen[0].persona}, but it is unclear who should take "{part}".'
            return Route("kala", reason, runners_up=_runners_up(verdicts, ()))
        matched = tuple(dict.fromkeys(word for verdict in chosen for word in verdict.guess.words))
        return Route("router", _reason(chosen), _stages(message, verdicts, chosen), matched, runners_up)

    def _requests(self, clauses: Sequence[Clause]) -> list[Clause]:
        """Clauses, with each that only continues the one before it joined to that one."""
        requests: list[Clause] = []
        for clause in clauses:
            if requests and self._continues(requests[-1], clause):
                requests[-1] = requests[-1].joined(clause)
            else:
                requests.append(clause)
        return requests

    def _continues(self, before: Clause, clause: Clause) -> bool:
        if clause.link > Link.COMMA:
            return False
        if clause.link is Link.AND and (
            _frames(before, clause) or (len(clause.words) == 1 and holds(before.texts, "about"))
        ):
            return True
        if clause.is_request or "i" in clause.texts[:1] or phrase_at(clause.texts, 0, "condition"):
            return False
        return not any(match.first <= clause.head for match in self._matches(clause))

    def _matches(self, clause: Clause) -> list[Match[str]]:
        """The whole triggers. A far-fetched match counts only where a request would begin."""
        return [
            match
            for match in self._triggers.find(clause.words)
            if match.likeness is Likeness.EXACT
            or match.first <= clause.head
            or (match.likeness is not Likeness.SYNONYM and (match.size > 1 or _is_order(clause, match)))
        ]

    def _judge(self, message: Message, clause: Clause) -> Verdict:
        guess = self._scorer.guess(clause)
        matches = self._matches(clause)
        opening = self._opening(clause, before=matches[0].first if matches else len(clause.words))
        if opening and opening.persona != (matches[0].owner if matches else guess.persona):
            return Verdict(clause, opening)
        if not matches:
            return Verdict(clause, self._unless_divided(clause, guess))
        lead = matches[0]
        rivals = [match for match in matches if match.owner != lead.owner]
        if not all(_is_subject(clause, rival, lead) for rival in rivals):
            same_words = all(rival.first < lead.stop for rival in rivals)
            owned = guess.persona in {match.owner for match in matches}
            return Verdict(clause, guess if same_words and owned else _doubtful(guess))
        found = Guess(lead.owner, 1.0, (message.quote(clause.words[lead.first : lead.stop]),), guess.ranking)
        if lead.size >= SENTENCE_WORDS and self._unless_divided(clause, found) is not found:
            return Verdict(clause, _doubtful(guess))
        return Verdict(clause, found, lead.phrase)

    def _opening(self, clause: Clause, before: int) -> Guess | None:
        """The persona that the words before the subject surely name: "write a post about …", "remind me to …"."""
        for index in range(1, before):
            framed = clause.texts[index] in grammar("complement") and holds(clause.texts[:index], "framing")
            if framed or clause.texts[index] in grammar("about"):
                guess = self._scorer.guess(replace(clause, words=clause.words[:index]))
                return guess if guess.confidence >= SURE else None
        return None

    def _unless_divided(self, clause: Clause, guess: Guess) -> Guess:
        """Two requests typed with nothing between them must not pass as one."""
        if guess.confidence < LIKELY:
            return guess
        seams = [
            i for i in range(max(3, clause.head + 1), len(clause.words) - 2) if phrase_at(clause.texts, i, "restart")
        ]
        for seam in seams[:MAX_SEAMS]:
            halves = [self._scorer.guess(replace(clause, words=w)) for w in (clause.words[:seam], clause.words[seam:])]
            if any(half.persona != guess.persona and half.confidence >= LEANING for half in halves):
                return _doubtful(guess)
        return guess

    def _as_one(self, message: Message, verdicts: list[Verdict]) -> list[Verdict]:
        """Clauses that say too little alone may say enough together, unless they pull apart."""
        leaning = {verdict.persona for verdict in verdicts if verdict.confidence >= LEANING}
        if len(leaning) > 1 or sum(_asks(v, verdicts) and _substance(v.clause) > 0 for v in verdicts) > 1:
            return verdicts
        whole = self._judge(message, reduce(Clause.joined, (verdict.clause for verdict in verdicts)))
        return [whole] if leaning <= {whole.persona} else verdicts


def _doubtful(guess: Guess) -> Guess:
    return Guess(KALA, LEANING, ranking=guess.ranking)


def _is_pasted(requests: Sequence[Clause]) -> bool:
    return sum(request.is_request for request in requests) < len(requests) / 2


def _frames(before: Clause, clause: Clause) -> bool:
    """Whether the clause is more of what a reminder or a note should say: "ingatkan aku untuk A dan B"."""
    texts = before.texts
    frame = next((i for i, text in enumerate(texts[: before.head + 3]) if text in grammar("framing")), None)
    if frame is None or clause.head or not grammar("asking").isdisjoint(clause.texts[:1]):
        return False
    return clause.texts[0] not in grammar("auxiliary") and not grammar("complement").isdisjoint(texts[frame:])


def _is_order(clause: Clause, match: Match[str]) -> bool:
    return clause.texts[match.first].endswith("in") or holds(clause.texts[: match.first], "wishing")


def _is_subject(clause: Clause, rival: Match[str], lead: Match[str]) -> bool:
    """Whether one trigger only names what another is about: "tulis artikel soal Docker"."""
    if rival.first < lead.stop or lead.first > clause.head:
        return False
    between = clause.texts[lead.stop : rival.first + 1]
    return (
        holds(between, "about")
        or holds(between, "purpose")
        or rival.size == 1
        or holds(clause.texts[: lead.stop], "framing")
    )


def _without_payload(verdicts: list[Verdict]) -> list[Verdict]:
    """What follows a colon is the matter of the request before it: "catat ini: besok deploy"."""
    for index, verdict in enumerate(verdicts[:-1]):
        if verdicts[index + 1].clause.link is Link.COLON:
            presents = verdict.clause.is_request and holds(verdict.clause.texts, "presenting")
            if verdict.confidence >= SURE or presents or verdict.clause.texts[-1] in grammar("saying"):
                whole = replace(verdict.clause, stop=verdicts[-1].clause.stop)
                return [*verdicts[:index], replace(verdict, clause=whole)]
    return verdicts


def _chosen(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The sure clauses. Beside an order with a trigger, a remark is background: "server down, bikin caption maaf"."""
    sure = [verdict for verdict in verdicts if verdict.confidence >= SURE]
    if any(verdict.trigger for verdict in sure):
        return [verdict for verdict in sure if verdict.trigger or _asks(verdict, verdicts)]
    return sure


def _asks(verdict: Verdict, verdicts: Sequence[Verdict]) -> bool:
    """A clause asks for something by its form, or by being listed beside another with "also" or "then"."""
    place = verdicts.index(verdict)
    listed = any(v.clause.link >= Link.BESIDES or v.clause.link is Link.AND for v in verdicts[place : place + 2])
    return listed or verdict.clause.is_request or verdict.clause.is_question or verdict.clause.texts[0] == "i"


def _substance(clause: Clause) -> int:
    """How many words the clause adds of its own. A detail of the last request ("hitung totalnya") adds none."""
    content = [text for text in clause.texts if text not in function_words()]
    refers_back = holds(clause.texts, "pointing") or any(text.endswith("nya") for text in content)
    return 0 if holds(clause.texts, "courtesy") or (refers_back and len(content) < 3) else len(content)


def _is_loose_end(verdict: Verdict, verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> bool:
    """Whether routing the chosen clauses alone might drop something that was asked for."""
    clause, theirs = verdict.clause, verdict.persona in {other.persona for other in chosen}
    if not any(other.trigger and len(other.trigger.split()) < SENTENCE_WORDS for other in chosen):
        if theirs and verdict.confidence >= LIKELY:
            return False
        return verdict.confidence >= LEANING or (_asks(verdict, verdicts) and _substance(clause) > 0)
    if theirs or not _asks(verdict, verdicts):
        return False
    return verdict.confidence >= LEANING or (clause.link >= Link.BESIDES and _substance(clause) > 2)


def _stages(
    message: Message, verdicts: Sequence[Verdict], chosen: Sequence[Verdict]
) -> tuple[tuple[Assignment, ...], ...]:
    """Each chosen clause with the remarks that follow it. A new stage begins at "then"."""
    if len({verdict.persona for verdict in chosen}) == 1:
        return ((Assignment(chosen[0].persona, message.text),),)
    stages: list[dict[str, list[str]]] = [{}]
    places = [verdicts.index(verdict) for verdict in chosen]
    for place, following, previous in zip(places, [*places[1:], len(verdicts)], [-1, *places[:-1]], strict=True):
        verdict = verdicts[place]
        waits = any(_waits(v.clause) for v in verdicts[previous + 1 : place + 1])
        if waits and stages[-1] and list(stages[-1]) != [verdict.persona]:
            stages.append({})
        first = verdicts[place if previous >= 0 else 0]
        goal = message.text[first.clause.start : verdicts[following - 1].clause.stop].strip()
        stages[-1].setdefault(verdict.persona, []).append(goal)
    return tuple(tuple(Assignment(name, "; ".join(goals)) for name, goals in stage.items()) for stage in stages)


def _waits(clause: Clause) -> bool:
    return clause.link is Link.THEN or bool(phrase_at(clause.texts, 0, "condition")) or holds(clause.texts, "earlier")


def _reason(chosen: Sequence[Verdict]) -> str:
    parts = {}
    for verdict in sorted(chosen, key=lambda verdict: verdict.confidence):
        name, words = verdict.persona, ", ".join(f'"{word}"' for word in verdict.guess.words[:4])
        by_score = f"{name}'s note is the best fit for {words} (confidence {verdict.confidence:.2f})"
        parts[name] = f'{name} has the trigger "{verdict.trigger}"' if verdict.trigger else by_score
    return ", and ".join(parts[name] for name in dict.fromkeys(verdict.persona for verdict in chosen)) + "."


def _runners_up(verdicts: Sequence[Verdict], chosen: Sequence[Verdict]) -> tuple[tuple[str, float], ...]:
    taken = {verdict.persona for verdict in chosen}
    best: dict[str, float] = {}
    for name, score in sorted((pair for v in verdicts for pair in v.guess.ranking), key=lambda pair: -pair[1]):
        if name not in taken and score >= 0.02:
            best.setdefault(name, round(min(score, 1.0), 2))
    return tuple(best.items())[:3]
