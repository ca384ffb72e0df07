"""The decoder at Furui and Itoh's size, on a SYNTHETIC lexicon, trigram and acoustic model."""

import resource
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hushmm.graph.building import SILENCE_STATES, Chain, DecodingGraph, bigram_graph
from hushmm.graph.language_model import estimate_ngrams
from hushmm.hmm.gaussians import Mixtures
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import count_errors, error_rate
from hushmm.search.decoder import DecodeOptions, Decoder

WORDS = 20_000
STATES = 2106
PHONES = 40
DIM = 34
FRAMES_PER_SECOND = 125
VARIANTS = (STATES - SILENCE_STATES) // (3 * PHONES)  # tied states for each phone state


def vocabulary(corpora: Path) -> Iterator[Table]:
    rng = np.random.default_rng(0)
    chains = {}
    for number in range(WORDS):
        phones = rng.integers(PHONES, size=rng.integers(3, 10)).tolist()
        contexts = zip([0, *phones], phones, strict=False)
        chains[f"w{number}"] = [
            [SILENCE_STATES + (3 * p + s) * VARIANTS + left % VARIANTS for left, p in contexts for s in range(3)]
        ]
    zipf = 1 / np.arange(1, WORDS + 1)
    text = [[f"w{n}" for n in sentence] for sentence in rng.choice(WORDS, (30_020, 10), p=zipf / zipf.sum())]
    grammar = estimate_ngrams(text[20:], chains, 3)
    centres = rng.normal(0, 0.5, (STATES, 1, DIM))[(np.arange(STATES) + VARIANTS - SILENCE_STATES) // VARIANTS]
    means = centres + rng.normal(0, 0.15, (STATES, 4, DIM))
    mixtures = Mixtures(np.full((STATES, 4), 0.25), means, np.ones_like(means))
    spoken = [[0, 2, *(pdf for word in sentence for pdf in chains[word][0]), 0, 2] for sentence in text[:20]]
    paths = [np.repeat(pdfs, rng.geometric(1 / 3, len(pdfs))) for pdfs in spoken]
    features = [rng.normal(means[path, rng.integers(4, size=len(path))]).astype("f") for path in paths]

    started = time.perf_counter()
    ways = {word: [Chain(pdfs) for pdfs in own] for word, own in chains.items()}
    graph = DecodingGraph(bigram_graph(ways, grammar), sorted(ways), grammar, tree_checksum=0)
    decode = Decoder(graph, np.full(STATES, 2 / 3), DecodeOptions(0.2, beam=16))
    decode(mixtures.log_likelihoods(features[0]))
    ready = time.perf_counter()
    found = {str(n): decode(mixtures.log_likelihoods(frames)).words for n, frames in enumerate(features)}
    speed = sum(map(len, features)) / FRAMES_PER_SECOND / (time.perf_counter() - ready)
    errors = error_rate(count_errors({str(n): words for n, words in enumerate(text[:20])}, found))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    header = ["words", "bigrams", "trigrams", "start-up (s)", "times real time", "peak MB", "WER"]
    figures = [
        WORDS,
        *map(len, grammar.grams[1:]),
        f"{ready - started:.1f}",
        f"{speed:.1f}",
        f"{peak:.0f}",
        f"{errors:.1f}",
    ]
    yield Table("The decoder on a SYNTHETIC task of the paper's size, at beam 16", [header, list(map(str, figures))], 0)
