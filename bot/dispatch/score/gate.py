"""A logistic model that turns the evidence for a persona into the probability that she is the right one."""

import math
from collections.abc import Mapping

WEIGHTS = {
    "score": 9.9,
    "rival_score": -4.7,
    "kala_score": -0.9,
    "own_words": -1.3,
    "own_topics": 1.4,
    "rival_topics": -1.4,
    "foreign_topics": -1.0,  # words on topics that no persona has
    "lone_word": -1.3,  # only one word supports her
    "unexplained": 0.8,  # the share of the clause's words that don't support her
    "trivia": -0.7,  # a question with no "I" or "my" in it, which is probably general knowledge
}
BIAS = -0.8
"""A logistic regression on labelled messages gave these. `benchmarks/routing.py --calibrate` fits them anew."""


def confidence(evidence: Mapping[str, float]) -> float:
    log_odds = BIAS + sum(weight * evidence[feature] for feature, weight in WEIGHTS.items())
    return 1 / (1 + math.exp(-log_odds))
