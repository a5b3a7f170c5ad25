"""Step 4: tells a short message that carries on the last exchange from one that changes the subject."""

import re

from bot.core.route import ChatState
from bot.dispatch.clauses import Clause
from bot.dispatch.concepts import read_terms
from bot.dispatch.message import Message
from bot.dispatch.wordlists import grammar
from bot.dispatch.words import forms, holds, phrase_at, spellings

MAX_SECONDS = 600
MAX_WORDS = 14
REPLY_CHARS = 4_000
QUESTION_CHARS = 300
"""A question this near the end of her reply is waiting for an answer."""


def follows_up(message: Message, state: ChatState) -> str:
    """How the message carries on, in words that complete "The message …". Empty when it doesn't."""
    if state.seconds_since > MAX_SECONDS or not 0 < len(message.words) <= MAX_WORDS:
        return ""
    clause = Clause(message.words)
    if _refers_back(clause, clause.is_question or "?" in message.masked, state.last_reply):
        return "refers back to"
    return "answers a question in" if _answers(clause, message.text, state.last_reply) else ""


def _refers_back(clause: Clause, asks: bool, reply: str) -> bool:
    """A cue is needed, and the weaker it is, the fewer words may be new to the conversation."""
    texts, new = clause.texts, _new_words(clause, reply)
    if holds(texts, "new subject") and (new or not holds(texts, "revising")):
        return False
    opens = any(phrase_at(texts, index, "revising") for index in range(clause.head + 1))
    points = _points(texts) or any(text.endswith("nya") and len(text) > 6 for text in texts)
    if opens or (points and not asks and (clause.is_command or holds(texts, "revising"))):
        return new <= (2 if asks else 3)
    if holds(texts, "revising") or holds(texts, "choosing"):
        return new <= (0 if asks else 1)
    if points:
        return new <= (1 if asks or clause.is_request else 0)
    bare = asks or texts[0] == "lagi"  # "kenapa?", "lagi dong"
    return bare and new == 0 and len(texts) <= 4 and not holds(texts, "small talk")


def _points(texts: tuple[str, ...]) -> bool:
    """Not so the "ini" of "hari ini"."""
    return any(
        text in grammar("pointing") and not (index and texts[index - 1] in grammar("lead-in"))
        for index, text in enumerate(texts)
    )


def _new_words(clause: Clause, reply: str) -> int:
    said = {term.concept for term in read_terms(spellings(reply[-REPLY_CHARS:]))}
    cues = grammar("revising") | grammar("choosing") | grammar("manner") | grammar("verb")
    terms = (term for term in read_terms(clause.texts) if term.is_content and term.concept not in said)
    return sum(cues.isdisjoint(forms(term.text)) and term.root not in cues for term in terms)


def _answers(clause: Clause, text: str, reply: str) -> bool:
    """A yes-or-no question takes a yes, a no or her own words. An open one takes any statement."""
    questions = re.findall(r"[^.!?\n]*+\?", reply[-QUESTION_CHARS:])
    if not questions or holds(clause.texts, "new subject"):
        return False
    if not clause.is_question and _new_words(clause, reply) == 0:
        return True
    if "?" in text or not grammar("asking").isdisjoint(clause.texts):
        return False
    if clause.texts[0] in grammar("replying") and _new_words(clause, reply) <= 2:
        return True
    is_open = not (grammar("asking") - {"apakah"} | {"atau", "or"}).isdisjoint(spellings(" ".join(questions)))
    describes = clause.texts[0] in grammar("for")  # "buat anak muda" is no order to make one
    return is_open and (describes or not (clause.is_command or clause.texts[0] in grammar("auxiliary")))
