"""Adapting a recogniser to transcribed sentences of one speaker, or of one noise."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, blame
from hushmm.compensation.adaptation import AdaptationOptions, adapt_means
from hushmm.graph.lexicon import Lexicon
from hushmm.graph.transcripts import Contexts
from hushmm.hmm.estimation import aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.recognition.recogniser import Recogniser
from hushmm.search.alignment import align


class Labelled(NamedTuple):
    features: Array
    words: list[str]
    clean: Array | None = None  # the same frames before noise was added


def adapt(
    model: Recogniser, speaker: str, lexicon: Lexicon, sentences: Mapping[str, Labelled], options: AdaptationOptions
) -> Mixtures:
    """Each pass aligns with the last one's result. A clean copy is aligned once, with the speaker's starting model."""
    start = model.hmms_of(speaker)
    tree = model.tree
    texts = [sentence.words for sentence in sentences.values()]
    ways = tree.ways({word: lexicon[word] for words in texts for word in words})
    contexts = Contexts.of(ways, tree.states_per_phone, tree.cross_word, texts)
    tying = tree.pdfs(contexts.states)

    def pdfs_of(key: str, mixtures: Mixtures, features: Array) -> Array:
        with blame(key):
            return tying[align(contexts.graph(sentences[key].words), tying, mixtures, start.stay, features)]

    keys = sorted(sentences)
    current = start.mixtures
    frames = np.vstack([sentences[key].features for key in keys])
    known = {key: pdfs_of(key, current, clean) for key in keys if (clean := sentences[key].clean) is not None}
    for _ in range(options.adaptation_passes):
        pdfs = [known[key] if key in known else pdfs_of(key, current, sentences[key].features) for key in keys]
        statistics = aligned_statistics(current, frames, np.hstack(pdfs))
        current = adapt_means(start.mixtures, statistics, model.classes, options)
    return current
