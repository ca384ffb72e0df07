"""How likely a pause is after each word."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from hushmm.base import Array
from hushmm.graph.bigrams import ANY_WORD
from hushmm.graph.building import SILENCE_STATES
from hushmm.graph.contexts import LAST, PLACE, POSITION
from hushmm.graph.transcripts import Contexts

_PRIOR_WORDS = 4  # that pause as often as all words do; a word that is said less often is not listed


def pause_probabilities(
    alignments: Mapping[str, Array], transcripts: Mapping[str, Sequence[str]], contexts: Contexts
) -> dict[str, float]:
    """The alignments are of context states."""
    ends_word = (contexts.states[:, PLACE] & LAST > 0) & (contexts.states[:, POSITION] == contexts.states_per_phone - 1)
    said: Counter[str] = Counter()
    paused: Counter[str] = Counter()
    for key, states in alignments.items():
        following = np.append(states[1:], len(ends_word))
        pauses = following[ends_word[states] & (following != states)] < SILENCE_STATES
        if len(pauses) == len(transcripts[key]):  # a word of one state that is said twice running shows as one
            said.update(transcripts[key])
            paused.update(word for word, pause in zip(transcripts[key], pauses, strict=True) if pause)
    usual = (paused.total() + 1) / (said.total() + 2)
    common = sorted(word for word in said if said[word] >= _PRIOR_WORDS)
    own = {word: (paused[word] + _PRIOR_WORDS * usual) / (said[word] + _PRIOR_WORDS) for word in common}
    return {ANY_WORD: usual} | own
