import math
from collections import Counter

import pytest

from helpers import log_prob
from hushmm.graph import kneser_ney
from hushmm.graph.kneser_ney import estimate_kneser_ney
from hushmm.graph.language_model import BEGIN, END
from hushmm.io.language import read_arpa, write_arpa

WORDS = list("abcdefg")


@pytest.fixture
def sentences(rng):
    return [[WORDS[min(int(n), 5)] for n in rng.exponential(2, rng.integers(1, 7))] for _ in range(150)]


def test_probabilities_are_those_of_the_recursive_definition(sentences, monkeypatch):
    monkeypatch.setattr(kneser_ney, "_discounts", lambda counts: 0.75 * (counts > 0))
    padded = [(BEGIN, *sentence, END) for sentence in sentences]
    seen = Counter(words[at : at + n] for words in padded for n in (1, 2, 3) for at in range(len(words) - n + 1))

    def count(gram):
        return seen[gram] if len(gram) == 3 or gram[0] == BEGIN else sum(longer[1:] == gram for longer in seen)

    def probability(history, word):
        shorter = probability(history[1:], word) if history else 1 / (len(WORDS) + 1)
        counts = {other: count((*history, other)) for other in (*WORDS, END)}
        total, kinds = sum(counts.values()), sum(map(bool, counts.values()))
        return (max(counts[word] - 0.75, 0) + 0.75 * kinds * shorter) / total if total else shorter

    model = estimate_kneser_ney(sentences, WORDS, (1, 1, 1))
    for history in [(BEGIN,), (BEGIN, "a"), ("a", "b"), ("f", "e"), ("g", "g")]:
        for word in (*WORDS, END):
            assert math.exp(log_prob(model, history, word)) == pytest.approx(probability(history, word))


def test_a_pruned_model_with_unknown_words_sums_to_one_after_a_trip_through_arpa(sentences, tmp_path):
    write_arpa(tmp_path / "lm", estimate_kneser_ney([*sentences, ["a", "?", "b"]], WORDS, (1, 2, 3)))
    model = read_arpa(tmp_path / "lm")
    for history in [(first, second) for first in (BEGIN, *WORDS) for second in WORDS]:
        assert sum(math.exp(log_prob(model, history, word)) for word in (*WORDS, END)) == pytest.approx(1, abs=1e-4)
