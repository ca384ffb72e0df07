import itertools
import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import log_prob
from hushmm.acoustic.accumulation import Shard
from hushmm.acoustic.training import GaussianOptions
from hushmm.acoustic.tree import Tree, grow_tree
from hushmm.base import InputError
from hushmm.compensation.adaptation import ClassOptions
from hushmm.features.front_end import FeatureOptions
from hushmm.graph.building import with_transitions
from hushmm.graph.contexts import LEFT, PHONE, PLACE
from hushmm.graph.language_model import BEGIN, END, estimate_ngrams, word_loop
from hushmm.graph.lexicon import Pronunciation
from hushmm.graph.transcripts import Contexts
from hushmm.hmm.graph import NONE
from hushmm.hmm.viterbi import viterbi
from hushmm.recognition.scoring import comparable, count_errors, interval, paired_difference, wer_lines
from hushmm.recognition.training import train_recogniser
from hushmm.recognition.vocabulary import build_graph
from hushmm.search.alignment import best_states
from hushmm.search.decoder import DecodeOptions, Decoder, SilenceOptions, apply_silence_rule
from hushmm.search.lattice import best_paths, confidences, joined

LEXICON = {
    "a": [Pronunciation(("3", "4"))],
    "b": [Pronunciation(("5", "4")), Pronunciation(("6", "6"), 0.5)],
    "c": [Pronunciation(("5", "6", "3"))],
}
TREE = Tree(list("3456"), 1, False)  # each phone is named for its pdf
STAY = np.linspace(0.4, 0.7, 40)
TEXT = [line.split() for line in ("a b c", "a b c", "c b a", "c b a", "b", "a a")]


def decoder(grammar, tree=TREE, lexicon=LEXICON, pauses=None, **options):
    graph = build_graph(SimpleNamespace(tree=tree, pauses=pauses or {}), lexicon, grammar, print)
    return Decoder(graph, STAY, DecodeOptions(acoustic_scale=1, **options))


def sentence_graph(words, tree=TREE, lexicon=LEXICON):
    contexts = Contexts.of(tree.ways(lexicon), tree.states_per_phone, tree.cross_word, [words])
    graph = contexts.graph(words)
    pdfs = np.append(tree.pdfs(contexts.states), NONE)[graph.pdfs].astype(np.int32)
    return with_transitions(replace(graph, pdfs=pdfs), STAY)


def random_tree(rng, cross_word):
    splits = [(rng.integers(3, 7 + n // 2), rng.integers(LEFT, PLACE + 1), n) for n in range(33)]
    return replace(TREE, questions=rng.random((33, 5)) < 0.5, splits=np.array(splits), cross_word=cross_word)


def spelt(*words):
    return {word: [Pronunciation(tuple(word))] for word in words}


def certain(pdfs):
    return np.where(np.eye(7)[pdfs], 0.0, -20.0)


@pytest.mark.parametrize("order", [0, 1, 2, 3, 4])
@pytest.mark.parametrize("seed", range(6))
def test_the_best_sentences_and_their_scores_are_those_of_exhaustive_search(order, seed):
    rng = np.random.default_rng(seed)
    tree, lexicon = random_tree(rng, cross_word=seed > 1), LEXICON | {"d": [Pronunciation(("4",))]}
    grammar = estimate_ngrams([*TEXT, ["d", "a", "d"]], lexicon, order) if order else word_loop(lexicon)
    scores = 2 * rng.normal(size=(5, 40))

    def total(words):
        trellis, padded = viterbi(sentence_graph(words, tree, lexicon), scores), (BEGIN, *words, END)
        language = sum(log_prob(grammar, padded[:place], padded[place]) for place in range(1, len(padded)))
        return trellis.endings.max() + language - 0.5 * len(words) if trellis.complete else -np.inf

    sentences = (words for length in range(6) for words in itertools.product("abcd", repeat=length))
    totals = {words: total(words) for words in sentences if sum(len(lexicon[w][0].phones) for w in words) <= 5}
    found = decoder(grammar, tree, lexicon, word_penalty=0.5, lattice_beam=30)(scores)
    paths = list(itertools.islice(best_paths(found.lattice), 3))
    listed = [tuple("abcd"[word] for word in path["word"][:-1]) for path in paths]
    assert listed[0] == tuple(found.words) == max(totals, key=totals.get)
    assert len(set(listed)) == 3
    assert [path["score"].sum() for path in paths] == pytest.approx(sorted(totals.values())[:-4:-1], abs=1e-4)
    assert paths[0]["acoustic"].sum() == pytest.approx(scores[np.arange(5), found.pdfs].sum(), abs=1e-4)


def test_phones_see_the_next_word_unless_there_is_a_pause():
    before_5 = np.eye(5, dtype=bool)[[3]]
    tree = replace(TREE, questions=before_5, splits=np.array([[4, LEFT + 1, 0]]), cross_word=True)
    for pdfs in ([3, 7, 5, 6, 3], [3, 4, 0, 2, 5, 6, 3]):
        scores = np.where(np.eye(8)[pdfs], 0.0, -20.0)
        found, graph = decoder(word_loop("abc"), tree)(scores), sentence_graph(["a", "c"], tree)
        assert found.words == ["a", "c"]
        assert found.pdfs.tolist() == graph.pdfs[best_states(graph, scores)].tolist() == pdfs


def test_confidence_is_the_share_of_the_paths_that_say_the_word():
    scores = np.vstack([certain([5, 6, 3, 0, 2]), np.maximum(certain([3, 4]), certain([5, 4]))])
    found = decoder(word_loop("abc"))(scores)
    odds = (1 - STAY[3]) / (1 - STAY[5])
    assert found.words == ["c", "a"]
    assert confidences(found.lattice, found.path) == pytest.approx([1, odds / (1 + odds)], abs=1e-4)
    twice = [path["word"][path["word"] != NONE].tolist() for path in best_paths(joined([found.lattice] * 2))]
    assert (twice[0], twice[-1], len(twice)) == ([2, 0, 2, 0], [2, 1, 2, 1], 4)


def test_a_word_that_is_often_followed_by_a_pause_wins_before_one():
    either = np.maximum(certain([3, 4]), certain([5, 4]))
    decode = decoder(word_loop("abc"), pauses={"": 0.1, "b": 0.9})
    assert decode(np.vstack([either, certain([0, 2, 5, 6, 3])])).words == ["b", "c"]
    assert decode(np.vstack([either, certain([5, 6, 3])])).words == ["a", "c"]


def test_trigram_rescoring_settles_what_the_bigram_cannot():
    for first, last in (([3, 4], "c"), ([5, 6, 3], "a")):
        scores = np.vstack([certain([*first, 6, 6]), np.maximum(certain([3, 4, 4]), certain([5, 6, 3]))])
        found = decoder(estimate_ngrams(TEXT * 3, "abc", 3))(scores)
        assert found.words[1:] == ["b", last]
        assert len(found.pdfs) == len(scores)


@pytest.mark.parametrize("history", [(), (BEGIN,), ("a", "b"), ("d", "a"), ("c", "c")])
def test_ngram_probabilities_sum_to_one(history):
    grammar = estimate_ngrams(TEXT, "abcd", 3)
    assert sum(math.exp(log_prob(grammar, history, word)) for word in [*"abcd", END]) == pytest.approx(1)


def test_word_times_and_the_silence_rule():
    scores, decode = certain([0, 2, 3, 3, 4, 0, 2, 5, 4]), decoder(word_loop("abc"))
    assert (decode(scores).words, decode(scores).spans) == (["a", "b"], [(2, 5), (7, 9)])
    assert decode(apply_silence_rule(scores, np.repeat([0.5, 0.0], [6, 3]), SilenceOptions())).words == ["b"]
    assert decode(scores[:0]).words == []
    with pytest.raises(InputError, match="too few"):
        best_states(sentence_graph(["c"] * 4), scores)


def long_utterance(count, rng):
    words = list(rng.choice(list("abc"), count))
    states = [int(phone) for word in words for phone in LEXICON[word][0].phones]
    return sentence_graph(words), certain(np.repeat(states, rng.integers(2, 12, len(states)))) + rng.normal(size=7)


def test_a_long_alignment_is_the_exact_one(rng):
    graph, scores = long_utterance(400, rng)
    trellis = viterbi(graph, scores)
    exact = graph.pdfs[trellis.path()]
    np.testing.assert_array_equal(graph.pdfs[best_states(graph, scores)], exact[exact != NONE])


def test_alignment_memory_grows_with_the_length_alone(rng):
    peaks = []
    best_states(*long_utterance(800, rng))  # loads the libraries
    for count in (800, 3200):  # the last is 8 minutes
        graph, scores = long_utterance(count, rng)
        tracemalloc.start()
        with ThreadPoolExecutor() as pool:  # a new thread has no working arrays yet
            assert len(pool.submit(best_states, graph, scores).result()) == len(scores)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4 * peaks[0]


def test_the_tree_splits_only_the_state_that_context_changes():
    roots, lexicon = Tree(list("pqrsx"), 1, False), spelt("px", "qx", "rx", "sx")
    states = Contexts.of(roots.ways(lexicon), 1, False, []).states
    means = 5.0 * (np.isin(states[:, LEFT], [1, 2]) & (states[:, PHONE] == 5)) + np.isin(states[:, PHONE], [1, 2])
    tree = grow_tree(roots, states, 100 * np.column_stack([means, means**2 + 1, means**0]), np.array([0.01]), 9, 10)
    after = dict(
        zip("pqrs", tree.pdfs_of_triphones(np.array([[5, left, 0, 2] for left in range(1, 5)]))[:, 0], strict=True)
    )
    assert after["p"] == after["q"] != after["r"] == after["s"]


@pytest.mark.parametrize(
    "more", [{}, {"cross_word": True, "tree_passes": 2, "lda_dim": 3, "flat_start_share": 0.5, "learn_pauses": True}]
)
def test_phone_models_from_a_flat_start_recognise_an_unseen_word(rng, more):
    lexicon = spelt("ab", "bc", "ca", "ba", "cb")
    sounds = {"_": [0, 0], "a": [9, 4], "b": [9, -4], "c": [12, 0]}

    def say(words):
        phones = "_" + "_".join(words) + "_"
        return np.vstack([rng.normal(sounds[phone], 0.7, (rng.integers(6, 12), 2)) for phone in phones]).astype("f")

    text = {f"u{n}": list(rng.choice(list(lexicon), 3)) for n in range(40)}
    features = {key: say(words) for key, words in text.items()}
    options = (FeatureOptions(num_ceps=2), GaussianOptions(0, num_gaussians=2, num_leaves=0, **more), ClassOptions())
    model, _ = train_recogniser(
        features, text, {}, lexicon, False, lambda keys: nullcontext(Shard(features, text)), *options
    )
    lexicon |= spelt("abc")
    decode = Decoder(build_graph(model, lexicon, word_loop(lexicon), print), model.hmms.stay, DecodeOptions())
    assert decode(model.hmms.mixtures.log_likelihoods(model.inputs([say(["abc", "cb"])])[0])).words == ["abc", "cb"]
    assert not more or min(model.pauses.values()) > 0.9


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
