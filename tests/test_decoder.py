import itertools
import math

import numpy as np
import pytest
from hushmm.recognition.tying import expand_lexicon, grow_tree

from helpers import random_mixtures
from hushmm.acoustic.training import RecogniserOptions, train_recogniser
from hushmm.base import InputError
from hushmm.graph.building import Recogniser, Topology, transcript_graph
from hushmm.graph.language_model import BEGIN, END, estimate_ngrams, word_loop
from hushmm.hmm.viterbi import viterbi
from hushmm.recognition.scoring import count_errors, interval, paired_difference, wer_lines
from hushmm.search.decoder import DecodeOptions, Decoder, SilenceOptions, align, apply_silence_rule

TOPOLOGY = Topology({"a": [[3, 4]], "b": [[5, 4], [6, 6]], "c": [[5, 6, 3]]}, np.linspace(0.4, 0.7, 7))
TEXT = [line.split() for line in ("a b c", "a b c", "c b a", "c b a", "b", "a a")]


def decoder(grammar, **options):
    mixtures = random_mixtures(np.random.default_rng(0), 7, 1, 1)
    return Decoder(Recogniser(mixtures, TOPOLOGY, grammar, 0), DecodeOptions(acoustic_scale=1, **options))


def certain(pdfs):
    return np.where(np.eye(7)[pdfs], 0.0, -20.0)


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("seed", range(6))
def test_the_decoder_agrees_with_exhaustive_search(order, seed):
    grammar = estimate_ngrams(TEXT, "abc", order) if order else word_loop("abc")
    scores = 3 * np.random.default_rng(seed).normal(size=(9, 7))

    def total(words):
        graph = transcript_graph(TOPOLOGY, words)
        trellis, padded = viterbi(graph, scores), (BEGIN, *words, END)
        language = sum(grammar.log_prob(padded[:place], padded[place]) for place in range(1, len(padded)))
        return trellis.scores[trellis.best] + language - 0.5 * len(words) if trellis.complete else -np.inf

    sentences = [words for length in range(5) for words in itertools.product("abc", repeat=length)]
    assert decoder(grammar, word_penalty=0.5)(scores).words == list(max(sentences, key=total))


def test_trigram_rescoring_settles_what_the_bigram_cannot():
    for first, last in (([3, 4], "c"), ([5, 6, 3], "a")):
        scores = np.vstack([certain([*first, 6, 6]), np.maximum(certain([3, 4, 4]), certain([5, 6, 3]))])
        found = decoder(estimate_ngrams(TEXT * 3, "abc", 3))(scores)
        assert found.words[1:] == ["b", last]
        assert len(found.pdfs) == len(scores)


@pytest.mark.parametrize("history", [(), (BEGIN,), ("a", "b"), ("d", "a"), ("c", "c")])
def test_ngram_probabilities_sum_to_one(history):
    grammar = estimate_ngrams(TEXT, "abcd", 3)
    assert sum(math.exp(grammar.log_prob(history, word)) for word in [*"abcd", END]) == pytest.approx(1)


def test_word_times_and_the_silence_rule():
    scores, decode = certain([0, 2, 3, 3, 4, 0, 2, 5, 4]), decoder(word_loop("abc"))
    assert (decode(scores).words, decode(scores).spans) == (["a", "b"], [(2, 5), (7, 9)])
    assert decode(apply_silence_rule(scores, np.repeat([0.5, 0.0], [6, 3]), SilenceOptions())).words == ["b"]
    assert decode(scores[:0]).words == []
    with pytest.raises(InputError, match="too few"):
        align(TOPOLOGY, ["c"] * 4, scores)


def test_the_tree_splits_only_the_state_that_context_changes():
    contexts = expand_lexicon({left + "x": [[left, "x"]] for left in "pqrs"}, 1)
    means = np.array([5.0 * (left in "pq" and phone == "x") + (phone in "pq") for phone, _, left, _ in contexts.states])
    pdfs = grow_tree(contexts, 100 * np.column_stack([means, means**2 + 1, means**0]), np.array([0.01]), 9, 10)
    after = {left: pdfs[contexts.chains[left + "x"][0][1]] for left in "pqrs"}
    assert after["p"] == after["q"] != after["r"] == after["s"]


def test_phone_models_from_a_flat_start_recognise_an_unseen_word(rng):
    lexicon = {word: [list(word)] for word in ("ab", "bc", "ca", "ba", "cb", "abc")}
    sounds = {"_": [0, 0], "a": [9, 4], "b": [9, -4], "c": [12, 0]}

    def say(words):
        phones = "_" + "_".join(words) + "_"
        return np.vstack([rng.normal(sounds[phone], 0.7, (rng.integers(6, 12), 2)) for phone in phones]).astype("f")

    text = {f"u{n}": list(rng.choice(list(lexicon)[:-1], 3)) for n in range(40)}
    features = {key: say(words) for key, words in text.items()}
    model, _ = train_recogniser(features, text, RecogniserOptions(num_gaussians=2, num_leaves=0), lexicon)
    assert Decoder(model, DecodeOptions())(model.mixtures.log_likelihoods(say(["abc", "cb"]))).words == ["abc", "cb"]
    with pytest.raises(InputError, match="u3: the word 'zz' is not in the lexicon"):
        train_recogniser(features, text | {"u3": ["zz"]}, RecogniserOptions(), lexicon)


def test_scoring_and_the_bootstrap():
    counts = count_errors({"1": list("abc"), "2": list("de"), "3": []}, {"1": list("axcy"), "2": [], "3": []})
    assert wer_lines(counts)[:2] == ["%WER 80.00 [ 4 / 5, 1 ins, 2 del, 1 sub ]", "%SER 66.67 [ 2 / 3 ]"]
    coin = np.array([[1, n % 2, 0, 0] for n in range(400)])
    assert interval(coin) == pytest.approx((45.1, 54.9), abs=0.5)
    assert paired_difference(coin, coin) == (0, 0, 1)
    assert paired_difference(coin * [1, 0, 0, 0], coin)[2] == 0
