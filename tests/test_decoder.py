import itertools
import math
import tracemalloc
from contextlib import nullcontext

import numpy as np
import pytest

from hushmm.acoustic.accumulation import Shard
from hushmm.acoustic.training import GaussianOptions
from hushmm.acoustic.tree import LEFT, PHONE, Tree, expand_lexicon, grow_tree, pdf_chains
from hushmm.base import InputError
from hushmm.compensation.adaptation import ClassOptions
from hushmm.features.front_end import FeatureOptions
from hushmm.graph.building import Chain, DecodingGraph, bigram_graph, transcript_graph, with_transitions
from hushmm.graph.language_model import BEGIN, END, estimate_ngrams, word_loop
from hushmm.graph.lexicon import Pronunciation
from hushmm.hmm.graph import NONE
from hushmm.hmm.viterbi import viterbi
from hushmm.recognition.scoring import comparable, count_errors, interval, paired_difference, wer_lines
from hushmm.recognition.training import train_recogniser
from hushmm.recognition.vocabulary import build_graph
from hushmm.search.alignment import best_states
from hushmm.search.decoder import DecodeOptions, Decoder, SilenceOptions, apply_silence_rule

CHAINS = {"a": [Chain([3, 4])], "b": [Chain([5, 4]), Chain([6, 6], -0.7)], "c": [Chain([5, 6, 3])]}
STAY = np.linspace(0.4, 0.7, 7)
TEXT = [line.split() for line in ("a b c", "a b c", "c b a", "c b a", "b", "a a")]


def decoder(grammar, **options):
    graph = DecodingGraph(bigram_graph(CHAINS, grammar), sorted(CHAINS), grammar, 0)
    return Decoder(graph, STAY, DecodeOptions(acoustic_scale=1, **options))


def sentence_graph(words):
    return with_transitions(transcript_graph(CHAINS, words), STAY)


def spelt(*words):
    return {word: [Pronunciation(tuple(word))] for word in words}


def certain(pdfs):
    return np.where(np.eye(7)[pdfs], 0.0, -20.0)


@pytest.mark.parametrize("order", [0, 1, 2])
@pytest.mark.parametrize("seed", range(6))
def test_the_decoder_agrees_with_exhaustive_search(order, seed):
    grammar = estimate_ngrams(TEXT, "abc", order) if order else word_loop("abc")
    scores = 3 * np.random.default_rng(seed).normal(size=(9, 7))

    def total(words):
        graph = sentence_graph(words)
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
        best_states(sentence_graph(["c"] * 4), scores)


def long_utterance(count, rng):
    words = list(rng.choice(list("abc"), count))
    states = [pdf for word in words for pdf in CHAINS[word][0].pdfs]
    return sentence_graph(words), certain(np.repeat(states, rng.integers(2, 12, len(states)))) + rng.normal(size=7)


def test_a_long_alignment_is_the_exact_one(rng):
    graph, scores = long_utterance(400, rng)
    trellis = viterbi(graph, scores)
    exact = graph.pdfs[trellis.states[trellis.path()]]
    np.testing.assert_array_equal(graph.pdfs[best_states(graph, scores)], exact[exact != NONE])


def test_alignment_memory_grows_with_the_length_alone(rng):
    peaks = []
    best_states(*long_utterance(800, rng))  # loads the libraries
    for count in (800, 3200):  # the last is 8 minutes
        graph, scores = long_utterance(count, rng)
        tracemalloc.start()
        assert len(best_states(graph, scores)) == len(scores)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4 * peaks[0]


def test_the_tree_splits_only_the_state_that_context_changes():
    roots, lexicon = Tree(list("pqrsx"), 1, False), spelt("px", "qx", "rx", "sx")
    states = expand_lexicon(lexicon, roots).states
    means = 5.0 * (np.isin(states[:, LEFT], [1, 2]) & (states[:, PHONE] == 5)) + np.isin(states[:, PHONE], [1, 2])
    tree = grow_tree(roots, states, 100 * np.column_stack([means, means**2 + 1, means**0]), np.array([0.01]), 9, 10)
    after = {word[0]: chains[0].pdfs[1] for word, chains in pdf_chains(lexicon, tree).items()}
    assert after["p"] == after["q"] != after["r"] == after["s"]


def test_phone_models_from_a_flat_start_recognise_an_unseen_word(rng):
    lexicon = spelt("ab", "bc", "ca", "ba", "cb")
    sounds = {"_": [0, 0], "a": [9, 4], "b": [9, -4], "c": [12, 0]}

    def say(words):
        phones = "_" + "_".join(words) + "_"
        return np.vstack([rng.normal(sounds[phone], 0.7, (rng.integers(6, 12), 2)) for phone in phones]).astype("f")

    text = {f"u{n}": list(rng.choice(list(lexicon), 3)) for n in range(40)}
    features = {key: say(words) for key, words in text.items()}
    options = (FeatureOptions(), GaussianOptions(num_gaussians=2, num_leaves=0), ClassOptions())
    model, _ = train_recogniser(features, {}, lexicon, False, lambda keys: nullcontext(Shard(features, text)), *options)
    lexicon |= spelt("abc")
    decode = Decoder(build_graph(model.tree, lexicon, word_loop(lexicon), print), model.hmms.stay, DecodeOptions())
    assert decode(model.hmms.mixtures.log_likelihoods(say(["abc", "cb"]))).words == ["abc", "cb"]


def test_letter_case_and_fillers_do_not_count_unless_the_lexicon_tells_two_words_apart():
    said, heard = comparable({"u": ["!SIL", "GO", "US"]}, {"u": ["go", "us"]}, ["!sil"], ["US", "us"])
    assert count_errors(said, heard).tolist() == [[2, 1, 0, 0]]


def test_scoring_and_the_bootstrap():
    counts = count_errors({"1": list("abc"), "2": list("de"), "3": []}, {"1": list("axcy"), "2": [], "3": []})
    assert wer_lines(counts)[:2] == ["%WER 80.00 [ 4 / 5, 1 ins, 2 del, 1 sub ]", "%SER 66.67 [ 2 / 3 ]"]
    coin = np.array([[1, n % 2, 0, 0] for n in range(400)])
    assert interval(coin) == pytest.approx((45.1, 54.9), abs=0.5)
    assert paired_difference(coin, coin) == (0, 0, 1)
    assert paired_difference(coin * [1, 0, 0, 0], coin)[2] == 0
