"""Judges which persona a clause is for when no trigger says so, and how likely that is to be right."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from bot.core.team import KALA, Persona, Snapshot
from bot.dispatch import clauses
from bot.dispatch.concepts import Term, read_terms
from bot.dispatch.ridge import Features, Ridge
from bot.dispatch.wordlists import lists
from bot.dispatch.words import spellings, split_words

MAX_SAMPLE_CHARS = 400
MAX_SCOPE_LINES = 40
SHARD_SAMPLES = 600
"""Solving is cubic in the samples, so a large vault gets several models of this size, and its cost stays linear."""
BATCH_SAMPLES = 50
RANKED = 4
PASSING_REMARK = 0.7
"""The most confidence that one word earns in a clause which asks for nothing: "kakekku dulu copywriter"."""
TELLING_SHARE = 0.2
"""A word speaks for a persona who has this much of its uses."""

SMALL_WORD, ROOT, TOPIC, PAIR = 0.6, 0.6, 0.8, 0.5
"""The weight of each kind of feature, where a concept weighs 1."""

Sample = tuple[list[Term], str]


class Evidence(NamedTuple):
    """What speaks for and against the best persona."""

    score: float
    rival_score: float
    kala_score: float
    own_words: float
    own_topics: float
    rival_topics: float
    foreign_topics: float
    """Words on topics that no persona has."""
    lone_word: float
    """All that speaks for her is one word."""
    brief_samples: float
    """Her samples are a word or two each, so that one word in common already scores high."""


WEIGHTS = Evidence(
    score=9.1,
    rival_score=-3.8,
    kala_score=-2.1,
    own_words=-0.7,
    own_topics=1.3,
    rival_topics=-1.6,
    foreign_topics=-1.1,
    lone_word=-1.2,
    brief_samples=2.1,
)
BIAS = -0.9
"""A logistic regression's, so that the weighted sum is the log-odds of a right route."""


@dataclass(frozen=True, slots=True)
class Guess:
    persona: str
    """Kala when nothing speaks for anyone."""
    confidence: float
    words: tuple[str, ...] = ()
    ranking: tuple[tuple[str, float], ...] = ()
    evidence: Evidence | None = None


class Scorer:
    def __init__(self, snapshot: Snapshot) -> None:
        by_persona = _samples(snapshot)
        small_talk = [(_features(read_terms(spellings(t))), KALA) for ts in lists("smalltalk").values() for t in ts]
        self._models = [
            Ridge([(_features(terms), name) for terms, name in shard] + small_talk) for shard in _shards(by_persona)
        ]
        self._brevity = {name: len(samples) / sum(map(len, samples)) for name, samples in by_persona.items() if samples}
        self._concepts = _shares(
            {n: [{t.concept for t in terms if t.is_content} for terms in ss] for n, ss in by_persona.items()}
        )
        self._topics = _shares(
            {n: [{k for t in terms for k in t.topics} for terms in ss] for n, ss in by_persona.items()}
        )

    def guess(self, clause: clauses.Clause) -> Guess:
        terms = read_terms(clause.texts)
        scores = self._scores(_features(terms))
        kala_score = scores.pop(KALA, 0.0)
        ranking = tuple(sorted(scores.items(), key=lambda pair: -pair[1])[:RANKED])
        if not ranking:
            return Guess(KALA, 0.0)
        best, score = ranking[0]
        content = {term.concept: term for term in terms if term.is_content}.values()
        by_word = {term: self._concepts.get(term.concept, {}).get(best, 0.0) for term in content}
        by_topic = {term: self._topic_votes(term) for term in content}
        words = tuple(term.text for term in content if by_word[term] + by_topic[term].get(best, 0) > TELLING_SHARE)
        if not words:
            return Guess(KALA, 0.0, ranking=ranking)
        own_topics, rival_topics = _tally(list(by_topic.values()), best)
        evidence = Evidence(
            score=score,
            rival_score=ranking[1][1] if len(ranking) > 1 else 0.0,
            kala_score=kala_score,
            own_words=math.log1p(sum(by_word.values())),
            own_topics=math.log1p(own_topics),
            rival_topics=math.log1p(rival_topics),
            foreign_topics=math.log1p(sum(1 - sum(by_topic[term].values()) for term in content if term.topics)),
            lone_word=len(words) == 1,
            brief_samples=self._brevity[best],
        )
        odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
        confidence = 1 / (1 + math.exp(-odds))
        if len(words) == 1 and len(content) > 1 and not (clause.is_request or clause.is_question):
            confidence = min(confidence, PASSING_REMARK)
        return Guess(best, confidence, words, ranking, evidence)

    def _scores(self, features: Features) -> dict[str, float]:
        scores: dict[str, float] = {}
        for model in self._models:
            scores |= {name: score for name, score in model.scores(features).items() if score > scores.get(name, 0)}
        return scores

    def _topic_votes(self, term: Term) -> dict[str, float]:
        claimed = [self._topics[topic] for topic in term.topics if topic in self._topics]
        votes: dict[str, float] = defaultdict(float)
        for shares in claimed:
            for name, share in shares.items():
                votes[name] += share / len(claimed)
        return votes


def _tally(votes: Sequence[Mapping[str, float]], best: str) -> tuple[float, float]:
    """The votes for one persona, and for her strongest rival on the words that are not chiefly hers."""
    rivals: dict[str, float] = defaultdict(float)
    for vote in votes:
        for name, share in vote.items():
            rivals[name] += max(0.0, share - vote.get(best, 0.0))
    return sum(vote.get(best, 0.0) for vote in votes), max(rivals.values(), default=0.0)


def _shares(keys_by_persona: Mapping[str, Sequence[set[str]]]) -> dict[str, dict[str, float]]:
    """How each key divides among the personas whose samples have it. A key seen rarely is not wholly anyone's."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, samples in keys_by_persona.items():
        for key in (key for keys in samples for key in keys):
            counts[key][name] += 1
    shares = {}
    for key, count in counts.items():
        total = count.total() + 0.5
        shares[key] = {name: times / total for name, times in count.most_common(5)}
    return shares


def _features(terms: Sequence[Term]) -> Features:
    features: dict[str, float] = {}
    for term in terms:
        if not term.is_content:
            features[term.concept] = SMALL_WORD
            continue
        features[term.concept] = 1.0
        features[f"={term.root}"] = ROOT
        for topic in term.topics:
            features[f"#{topic}"] = math.hypot(features.get(f"#{topic}", 0), TOPIC / math.sqrt(len(term.topics)))
    features |= dict.fromkeys((f"{one.concept}+{other.concept}" for one, other in pairwise(terms)), PAIR)
    return features


def _samples(snapshot: Snapshot) -> dict[str, list[list[Term]]]:
    texts = {
        p.name: [*(spellings(t[:MAX_SAMPLE_CHARS]) for t in p.triggers), *scope_phrases(p)] for p in snapshot.personas
    }
    for example in snapshot.examples:
        texts.setdefault(example.persona, []).append(spellings(example.text[:MAX_SAMPLE_CHARS]))
    return {name: [read_terms(words) for words in dict.fromkeys(samples) if words] for name, samples in texts.items()}


def scope_phrases(persona: Persona) -> Iterator[tuple[str, ...]]:
    """The items that her domain and scope list, less what they say that she doesn't do."""
    for line in (persona.domain, *persona.scope[:MAX_SCOPE_LINES]):
        text = re.sub(r"[/(]", ",", line[: 4 * MAX_SAMPLE_CHARS])
        yield from (clause.texts for clause in clauses.split(text, split_words(text)))


def _shards(by_persona: Mapping[str, list[list[Term]]]) -> Iterator[list[Sample]]:
    """Personas take turns to add a batch, so that one with many samples still meets her rivals in each model."""
    batches = [
        [[(terms, name) for terms in samples[i : i + BATCH_SAMPLES]] for i in range(0, len(samples), BATCH_SAMPLES)]
        for name, samples in by_persona.items()
    ]
    total = sum(map(len, by_persona.values()))
    size = total / (math.ceil(total / SHARD_SAMPLES) or 1)
    shard: list[Sample] = []
    for batch in (batch for turn in zip_longest(*batches) for batch in turn if batch):
        shard += batch
        if len(shard) >= size:
            yield shard
            shard = []
    if shard:
        yield shard
