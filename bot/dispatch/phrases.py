"""Finds triggers and rule phrases in a message, as written or as people bend them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bot.dispatch.concepts import term
from bot.dispatch.wordlists import grammar
from bot.dispatch.words import Word, consonants, forms, function_words, is_known, is_typo, spellings

Owner = TypeVar("Owner")

MAX_BENT_WORDS = 5
"""A longer phrase is a sample sentence, which matches only as written."""
MAX_GAP = 3
"""How many small words may stand inside a phrase: "artikelnya tolong ditulis"."""


class Likeness(IntEnum):
    SYNONYM = 1
    TYPO = 2
    INFLECTED = 3
    EXACT = 4


@dataclass(frozen=True, slots=True)
class Match(Generic[Owner]):
    owner: Owner
    phrase: str
    first: int
    stop: int
    """The phrase covers `words[first:stop]`."""
    likeness: Likeness

    @property
    def size(self) -> int:
        return self.stop - self.first


@dataclass(frozen=True, slots=True)
class _Phrase(Generic[Owner]):
    owner: Owner
    text: str
    words: tuple[str, ...]


class PhraseBook(Generic[Owner]):
    def __init__(self, phrases: Iterable[tuple[str, Owner]]) -> None:
        self._by_opening: dict[tuple[str, ...], list[_Phrase[Owner]]] = defaultdict(list)
        self._by_key_word: dict[str, list[_Phrase[Owner]]] = defaultdict(list)
        self._by_form: dict[str, set[str]] = defaultdict(set)
        self._by_concept: dict[str, set[str]] = defaultdict(set)
        for text, owner in phrases:
            if words := spellings(text):
                self._add(_Phrase(owner, text, words))
        self._spellings = sorted(self._by_form)
        self._by_consonants: dict[str, list[str]] = defaultdict(list)
        for spelling in self._spellings:
            self._by_consonants[consonants(spelling)].append(spelling)

    def _add(self, phrase: _Phrase[Owner]) -> None:
        self._by_opening[phrase.words[:2]].append(phrase)
        if len(phrase.words) <= MAX_BENT_WORDS:
            self._by_key_word[max(phrase.words, key=len)].append(phrase)
            for word in phrase.words:
                self._by_concept[term(word).concept].add(word)
                for form in forms(word):
                    self._by_form[form].add(word)

    def exact(self, words: Sequence[Word]) -> list[Match[Owner]]:
        texts = tuple(word.text for word in words)
        return [
            Match(phrase.owner, phrase.text, index, index + len(phrase.words), Likeness.EXACT)
            for index in range(len(texts))
            for opening in dict.fromkeys((texts[index : index + 1], texts[index : index + 2]))
            for phrase in self._by_opening.get(opening, ())
            if texts[index : index + len(phrase.words)] == phrase.words
        ]

    def find(self, words: Sequence[Word]) -> list[Match[Owner]]:
        """Every match within one clause, in order, but for those that lie inside a longer or closer one."""
        readings = [self._readings(word) for word in words]
        matches = self.exact(words)
        for index, reading in enumerate(readings):
            for phrase in (phrase for key in sorted(reading) for phrase in self._by_key_word.get(key, ())):
                matches += _bent(phrase, index, words, readings)
        spans = {(match.first, match.stop, match.likeness) for match in matches}
        best = {span for span in spans if not any(_outdoes(other, span) for other in spans)}
        kept = (match for match in dict.fromkeys(matches) if (match.first, match.stop, match.likeness) in best)
        return sorted(kept, key=lambda match: match.first)

    def _readings(self, word: Word) -> dict[str, Likeness]:
        """The words of the book that this one may stand for."""
        found = dict.fromkeys(self._by_concept.get(term(word.text).concept, ()), Likeness.SYNONYM)
        if len(word.text) >= 3 and not is_known(word.text):
            near = process.extract(word.text, self._spellings, scorer=OSA.distance, score_cutoff=1)
            candidates = [*(meant for meant, _, _ in near), *self._by_consonants.get(consonants(word.text), ())]
            for meant in (meant for meant in candidates if is_typo(word.text, meant)):
                found |= dict.fromkeys(self._by_form[meant], Likeness.TYPO)
        for form in forms(word.text):
            found |= dict.fromkeys(self._by_form.get(form, ()), Likeness.INFLECTED)
        return found


def _bent(
    phrase: _Phrase[Owner], anchor: int, words: Sequence[Word], readings: Sequence[dict[str, Likeness]]
) -> Iterator[Match[Owner]]:
    """The phrase's words in any order around `anchor`, with nothing but small words between them."""
    reach = len(phrase.words) + MAX_GAP
    nearby = sorted(range(max(0, anchor - reach), min(len(words), anchor + reach)), key=lambda i: abs(i - anchor))
    places: dict[int, str] = {}
    for wanted in phrase.words:
        place = next((i for i in nearby if wanted in readings[i] and i not in places), None)
        if place is None:
            return
        places[place] = wanted
    first, stop = min(places), max(places) + 1
    between = [words[i].text for i in range(first, stop) if i not in places]
    if len(between) > MAX_GAP or not all(text in grammar("filler") or text.isdigit() for text in between):
        return
    likeness = min(readings[place][wanted] for place, wanted in places.items())
    if len(phrase.words) == 1:
        fits = _same_use(words[first], phrase.words[0], likeness)
    else:
        # Small words mean something only in their place: "catat ini" is not "ini catatnya".
        fits = list(places) == list(range(first, stop)) or function_words().isdisjoint(phrase.words)
    if fits:
        yield Match(phrase.owner, phrase.text, first, stop, likeness)


def _same_use(word: Word, wanted: str, likeness: Likeness) -> bool:
    """A lone word has no neighbour to confirm it: "Dockers" is not "docker", nor "jadwal" "jadwalkan"."""
    if word.proper or likeness is Likeness.SYNONYM:
        return False
    if likeness is Likeness.TYPO:
        replaced = len(word.text) == len(wanted) and sorted(word.text) != sorted(wanted)
        return is_typo(word.text, wanted) and len(word.text) >= (7 if replaced else 4)
    if word.text == f"{wanted}s":
        return False
    return word.text.endswith(("kan", "in")) or not wanted.endswith("kan")


def _outdoes(one: tuple[int, int, Likeness], other: tuple[int, int, Likeness]) -> bool:
    """Whether one span covers the other, and is longer or a closer match."""
    covers = one[0] <= other[0] and other[1] <= one[1]
    return covers and (one[:2] != other[:2] or one[2] > other[2])
