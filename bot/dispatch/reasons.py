"""Why a message went where it did, as /why and `kala route` say it."""

from collections.abc import Iterable, Sequence

from bot.locale import Text, joined, msg

GREETING = msg("The message is only a greeting or thanks.")
NO_REQUEST = msg("The message asks for nothing outside quotations, code, refusals and reports of past work.")
UNCLEAR = msg("No single persona has a trigger here, and none scores clearly enough.")
_AND = msg(" and ")


def addresses(names: Sequence[str]) -> Text:
    return msg("The message addresses {names}.", names=joined(_AND, names))


def replies_to(name: str) -> Text:
    return msg("The message replies to {name}.", name=name)


def pinned(name: str) -> Text:
    return msg("{name} is pinned here with /agent.", name=name)


def chosen(name: str) -> Text:
    return msg("You chose {name}.", name=name)


def corrected(name: str) -> Text:
    return msg("This message was corrected to {name} before.", name=name)


def rule(phrase: str, stages: Sequence[str]) -> Text:
    return msg('A rule in SOUL.md sends "{phrase}" to {names}.', phrase=phrase, names=joined(msg(" then "), stages))


def prose_rule(suggested: Sequence[str], named: str) -> Text:
    return msg(
        "The router suggests {suggested}, but a prose rule names {named}, so Kala decides.",
        suggested=joined(_AND, suggested),
        named=named,
    )


def trigger(name: str, phrase: str) -> Text:
    return msg('{name} has the trigger "{phrase}"', name=name, phrase=phrase)


def best_fit(name: str, words: Sequence[str], confidence: float) -> Text:
    quoted = ", ".join(f'"{word}"' for word in words)
    return msg(
        "{name} is the best fit for {quoted} (confidence {confidence:.2f})",
        name=name,
        quoted=quoted,
        confidence=confidence,
    )


def all_of(clauses: Iterable[Text]) -> Text:
    """One sentence from the results of `trigger` and `best_fit`."""
    return joined("", [joined(msg(", and "), clauses), "."])


def too_many_clauses(limit: int) -> Text:
    return msg("The message has more than {limit} clauses, too many for code to share out.", limit=limit)


def loose_end(name: str, part: str) -> Text:
    return msg('Part of the message fits {name}, but it is unclear who should take "{part}".', name=name, part=part)


def refers_back(name: str) -> Text:
    return msg("The message refers back to {name}'s last reply.", name=name)


def answers(name: str) -> Text:
    return msg("The message answers a question in {name}'s last reply.", name=name)
