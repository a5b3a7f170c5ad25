"""Leaves out what a message names without asking for it: work that is refused, put off, thanked for or already done."""

from collections.abc import Iterator, Mapping, Sequence

from bot.dispatch.parse.clauses import Clause, Connective, says_nothing
from bot.dispatch.parse.words import Word, grammar, holds, phrase_at

InPhrases = Mapping[Word, int]
"""Each word of a trigger, with its place in that trigger."""


def wanted(masked: str, pieces: Sequence[Clause], in_phrases: InPhrases) -> list[Clause]:
    kept = _without_refused(masked, list(_without_asides(pieces, in_phrases)), in_phrases)
    return [
        rest
        for clause, following in zip(kept, [*kept[1:], None], strict=False)
        if not _is_done(masked, clause, following, in_phrases) and (rest := _after_thanks(clause, in_phrases)).words
    ]


def _without_asides(pieces: Sequence[Clause], in_phrases: InPhrases) -> Iterator[Clause]:
    """Joins a refusal to its verb across an aside: "do not, under any circumstances, deploy"."""
    index = 0
    while index < len(pieces):
        piece, ahead = pieces[index], pieces[index + 1 : index + 3]
        interrupted = (
            [other.link for other in ahead] == [Connective.COMMA, Connective.COMMA]
            and " ".join(piece.texts[piece.head :]) in grammar("forbidding")
            and not _names_work(ahead[0], in_phrases)
            and "saja" not in ahead[1].texts
        )
        yield piece.joined(ahead[1]) if interrupted else piece
        index += 3 if interrupted else 1


def _without_refused(masked: str, pieces: list[Clause], in_phrases: InPhrases) -> list[Clause]:
    kept: list[Clause] = []
    refusing = False
    for previous, piece in zip([None, *pieces], pieces, strict=False):
        texts = piece.texts
        if refusing and piece.link is Connective.AND and "saja" not in texts:
            continue
        refusing = False
        denial = _denial(masked, piece) if previous else None
        if not (refusal := denial or _refusal(piece, in_phrases)):
            if piece is pieces[-1] or not _is_for_later(texts):
                kept.append(piece)
        elif says_nothing(texts[refusal.stop :]) and piece.words[-1] not in in_phrases:
            # It refuses its own clause ("risetnya ga usah"), or else the one before ("…, eh ga jadi").
            alone = refusal.start <= piece.head and (denial or len(refusal) + piece.head > 1)
            if alone and kept and kept[-1] is previous and piece.link <= Connective.SENTENCE:
                kept.pop()
        else:
            before = piece.part(0, refusal.start)
            # After an order, a refusal only qualifies it: "bikin caption jangan lebay".
            if refusal.start > piece.head and (before.is_request or phrase_at(texts, refusal.start, "contrast")):
                kept.append(before)
            if resumed := _resumed(piece.part(refusal.stop), in_phrases):
                kept.append(resumed)
            refusing = not resumed
    return kept


def _denial(masked: str, piece: Clause) -> range | None:
    """A bare no to what came before: "deploy? nope". With a question mark of its own, it asks: "aman, ga?"."""
    size = phrase_at(piece.texts, piece.head, "denial")
    bare = size and says_nothing(piece.texts[piece.head + size :]) and piece.link >= Connective.COMMA
    return range(piece.head, piece.head + size) if bare and "?" not in masked[piece.start : piece.stop] else None


def _refusal(piece: Clause, in_phrases: InPhrases) -> range | None:
    """The word range of the first refusal. One that is part of a trigger ("don't miss") doesn't count."""
    if not any(holds(piece.texts, label) for label in ("refusal", "weak refusal", "put off")):
        return None
    texts, head = piece.texts, piece.head
    index = 0
    while index < len(texts):
        size = phrase_at(texts, index, "refusal") or _put_off(texts, index, head)
        polite = phrase_at(texts, index, "polite")
        if (harmless := polite or phrase_at(texts, index, "no refusal")) > size:
            shares_its_no = polite == 2 and phrase_at(texts, index + 1, "refusal") > 1  # "bisa ga usah deploy"
            index += 1 if shares_its_no else harmless
            continue
        if not size and (index <= head or texts[index] == "do") and (weak := phrase_at(texts, index, "weak refusal")):
            rest = piece.part(index + weak)
            sure = "dulu" in rest.texts[:2] or texts[index] in ("do", "no")
            stops = texts[index] in ("stop", "quit") and "".join(rest.texts[:1]).endswith("ing")
            size = weak if sure or stops or _names_work(rest, in_phrases) else 0
        if size and piece.words[index] not in in_phrases and not _is_fault(piece, index, in_phrases):
            return range(index, index + size)
        index += 1
    return None


def _names_work(clause: Clause, in_phrases: InPhrases) -> bool:
    return clause.is_command or any(word in in_phrases for word in clause.words[: clause.head + 2])


def _is_fault(piece: Clause, index: int, in_phrases: InPhrases) -> bool:
    """Whether the "no" describes a fault rather than refuses work: "docker ga mau nyala" (docker won't start)."""
    if piece.texts[index : index + 2] != ("tidak", "mau") or index <= piece.head:
        return False
    rest = piece.part(index + 2)
    named = any(word in in_phrases for word in rest.words)
    return not named and not says_nothing(rest.texts) and piece.texts[index - 1] not in grammar("speaker")


def _resumed(rest: Clause, in_phrases: InPhrases) -> Clause | None:
    """The request that follows a refusal with no comma between them."""
    texts = rest.texts
    manner = next((i for i, text in enumerate(texts) if text.removesuffix("2") not in grammar("excess")), 0)
    if manner and _names_work(rest.part(manner), in_phrases):  # "ga usah panjang2 bikin caption"
        return _from(rest, manner)
    for index in range(1, len(texts)):
        if texts[index] in grammar("instead") or _is_preferred(rest, index, in_phrases):
            return _from(rest, index)
    return None


def _is_preferred(rest: Clause, index: int, in_phrases: InPhrases) -> bool:
    """Whether a trigger starts here that "saja" prefers to the refused one: "jangan riset bikin caption aja"."""
    if index <= rest.head or in_phrases.get(rest.words[index]) != 0 or rest.words[rest.head] not in in_phrases:
        return False
    subject = rest.texts[index - 1] in grammar("purpose") | grammar("about")
    return not subject and "saja" in rest.texts[index:] and rest.part(index).is_command


def _from(clause: Clause, index: int) -> Clause:
    words = clause.words[index:]
    return Clause(words, Connective.COMMA, words[0].start if words else clause.stop, clause.stop)


def _put_off(texts: Sequence[str], index: int, head: int) -> int:
    size = phrase_at(texts, index, "put off")
    at_edge = size and ((index <= head and size > 1) or says_nothing(texts[index + size :]))
    return size if at_edge and not holds(texts[:index], "framing") else 0


def _is_for_later(texts: Sequence[str]) -> bool:
    """Whether the work is postponed, as in the first half of "deploy-nya besok, sekarang tes dulu"."""
    return texts[0].endswith("nya") and texts[1:2] in (("besok",), ("nanti",)) and says_nothing(texts[1:])


def _is_done(masked: str, clause: Clause, following: Clause | None, in_phrases: InPhrases) -> bool:
    """Whether it only reports work: "udah gw deploy kok". A figure or a complaint after it makes it a request."""
    texts, head = clause.texts, clause.head
    if not phrase_at(texts, head, "already") or clause.words[head] in in_phrases:
        return False
    if clause.is_question or "?" in masked[clause.start : clause.stop] or "saja" in texts:
        return False
    if any(text[0].isdigit() for text in texts) or (following and following.substance and not following.is_command):
        return False
    own = "kok" in texts or not grammar("speaker").isdisjoint(texts[: head + 2])
    return own and clause.part(head + 1).is_command and not holds(texts, "trouble")


def _after_thanks(clause: Clause, in_phrases: InPhrases) -> Clause:
    """What is left after thanks for past work, or after an idiom: "thanks for the research", "that reminds me"."""
    texts, head = clause.texts, clause.head
    for index in range(min(head + 1, len(texts))):
        if size := phrase_at(texts, index, "idiom"):
            asked = holds(texts[:index], "auxiliary") or holds(texts[:index], "wishing")
            return clause if asked else _from(clause, index + size)
    if not (size := phrase_at(texts, head, "thanking")) or clause.words[head] in in_phrases:
        return clause
    rest = clause.part(head + size)
    what = rest.texts[rest.head :]
    names_it = len(what) == 1 and what[0].endswith("nya")  # "makasih risetnya"
    if not (names_it or phrase_at(what, 0, "thanked for")):
        return clause
    turns = (i for i in range(rest.head + 1, len(rest.texts)) if rest.texts[i] in grammar("turning"))
    return _from(rest, next(turns, len(rest.texts)))
