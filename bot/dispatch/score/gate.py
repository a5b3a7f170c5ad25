"""A logistic model that turns the evidence for a persona into the probability that she is the right one."""

import math
from typing import NamedTuple


class Evidence(NamedTuple):
    """The features for and against the top-scoring persona."""

    score: float
    rival_score: float
    kala_score: float
    own_words: float
    own_topics: float
    rival_topics: float
    foreign_topics: float
    """Words on topics that no persona has."""
    lone_word: float
    """1 if only one word supports her."""
    unexplained: float
    """The share of the clause's words that don't support her."""
    trivia: float
    """1 for a question with no "I" or "my" in it, which is probably general knowledge."""


WEIGHTS = Evidence(
    score=9.9,
    rival_score=-4.7,
    kala_score=-0.9,
    own_words=-1.3,
    own_topics=1.4,
    rival_topics=-1.4,
    foreign_topics=-1.0,
    lone_word=-1.3,
    unexplained=0.8,
    trivia=-0.7,
)
BIAS = -0.8
"""A logistic regression on labelled messages gave these. `benchmarks/routing.py --calibrate` fits them anew."""


def confidence(evidence: Evidence) -> float:
    log_odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True))
    return 1 / (1 + math.exp(-log_odds))
