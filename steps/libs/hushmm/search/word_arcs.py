"""From the tokens of a search to the arcs of a word lattice."""

import numpy as np

from hushmm.base import Array
from hushmm.graph.building import SILENCE_STATES
from hushmm.hmm.graph import NONE, Graph
from hushmm.hmm.jit import Kernel
from hushmm.hmm.scratch import filled, scratch
from hushmm.hmm.viterbi import FIRST_RIVAL, FRAMES, NEXT_RIVAL, PARENT, RIVAL_PARENT, STATE, Trellis
from hushmm.search.lattice import ARC, Lattice, renumbered


def word_lattice(trellis: Trellis, graph: Graph, scores: Array, beam: float) -> tuple[Lattice, Array]:
    """The paths within `beam` of the best, and their pdfs. Each arc has its slice of those.

    Each word end that was reached is a node, so a word keeps its own start after each word that may precede it.
    """
    count = len(trellis.scores)
    spares = filled("spare at end", count + 1, float, 0), scratch("spare", count, float)
    visits = filled("visitor", count, np.int32, 0), scratch("onward", count, np.int32)
    search = trellis.tokens, trellis.scores, trellis.rivals, trellis.rival_scores, trellis.endings
    rows, pdfs = _walk_back(count, *search, graph.pdfs, graph.words, scores, beam + 1e-6, *spares, *visits)
    arcs = np.zeros(len(rows), ARC)
    for name, column in zip(ARC.names or (), rows[::-1].T, strict=True):
        arcs[name] = column
    return renumbered(arcs), pdfs


@Kernel
def _walk_back(
    tokens: Array,
    totals: Array,
    rivals: Array,
    rival_scores: Array,
    endings: Array,
    pdfs: Array,
    words: Array,
    scores: Array,
    beam: float,
    spare_at_end: Array,
    spare: Array,
    visitor: Array,
    onward: Array,
) -> tuple[Array, Array]:
    """Follow parents and rivals from each word end to the ones before. A rival uses up some of the beam's `spare`.

    The end of the utterance counts as a token after the last.
    """
    count = len(totals)
    spare_at_end[count] = beam
    best = endings.max()
    stack = [(count - len(endings) + n, NONE, beam - best + endings[n]) for n in range(len(endings))]
    rows = []
    emitted: list[int] = []
    for end in range(count, 0, -1):
        if spare_at_end[end] <= 0:
            continue
        if end < count:
            stack.append((end, NONE, spare_at_end[end]))
        origins = []
        while stack:
            token, following, left = stack.pop()
            is_new = visitor[token] != end
            if left <= (0 if is_new else spare[token]):
                continue
            visitor[token] = end
            spare[token] = left
            onward[token] = following
            if token == 0 or (token != end and words[tokens[token, STATE]] != NONE):
                if is_new:
                    origins.append(token)
                continue
            rival = tokens[token, FIRST_RIVAL]
            while rival != NONE:
                stack.append((int(rivals[rival, RIVAL_PARENT]), token, left - totals[token] + rival_scores[rival]))
                rival = rivals[rival, NEXT_RIVAL]
            stack.append((int(tokens[token, PARENT]), token, left))
        word = words[tokens[end, STATE]] if end < count else NONE
        last = tokens[min(end, count - 1), FRAMES]
        for origin in origins:
            spare_at_end[origin] = max(spare_at_end[origin], spare[origin])
            score = (totals[end] if end < count else best) - spare_at_end[end] + spare[origin] - totals[origin]
            first_pdf = len(emitted)
            first = last
            acoustic = 0.0
            token = onward[origin]
            while token != NONE:
                pdf = pdfs[tokens[token, STATE]]
                if pdf != NONE:
                    emitted.append(pdf)
                    acoustic += scores[tokens[token, FRAMES] - 1, pdf]
                if pdf >= SILENCE_STATES:
                    first = min(first, tokens[token, FRAMES] - 1)
                token = onward[token]
            rows.append([score, acoustic, origin, end, word, first, last, first_pdf, len(emitted)])
    return np.array(rows), np.array(emitted, np.int32)
