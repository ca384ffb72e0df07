"""Adapting a recogniser to transcribed sentences of one speaker, or of one noise."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hushmm.acoustic.training import Hmms
from hushmm.base import Array, blame
from hushmm.compensation.adaptation import AdaptationOptions, adapt_means
from hushmm.graph.building import Chains, transcript_graph, with_transitions
from hushmm.hmm.estimation import aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.search.alignment import best_states


class Labelled(NamedTuple):
    features: Array
    words: list[str]
    clean: Array | None = None  # the same frames before noise was added


def adapt(
    start: Hmms, classes: Array, chains: Chains, sentences: Mapping[str, Labelled], options: AdaptationOptions
) -> Mixtures:
    """Each pass aligns with the last one's result. A clean copy is aligned once, with `start`."""

    def align(key: str, mixtures: Mixtures, features: Array) -> Array:
        with blame(key):
            graph = with_transitions(transcript_graph(chains, sentences[key].words), start.stay)
            return graph.pdfs[best_states(graph, mixtures.log_likelihoods(features))]

    keys = sorted(sentences)
    current = start.mixtures
    frames = np.vstack([sentences[key].features for key in keys])
    known = {key: align(key, current, clean) for key in keys if (clean := sentences[key].clean) is not None}
    for _ in range(options.adaptation_passes):
        pdfs = [known[key] if key in known else align(key, current, sentences[key].features) for key in keys]
        current = adapt_means(start.mixtures, aligned_statistics(current, frames, np.hstack(pdfs)), classes, options)
    return current
