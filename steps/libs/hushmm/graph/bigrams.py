"""The graph of every sentence, under a language model's first two orders.

Each word has a prefix tree of the words that follow it, and backs off to a tree of all words. A path has three parts:
the *head* is a word's first phone, in the context of the last word; the *body*; and the *tail*, its last phone, in
each variant that the next word's first phone can call for. A word of one phone is all tail.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from hushmm.base import Array
from hushmm.graph.arcs import Arcs, Network, matches, together
from hushmm.graph.building import PAUSE_PROBABILITY, SILENCE_STATES, pause_arcs
from hushmm.graph.contexts import BOUNDARY, FIRST, LAST, Ways
from hushmm.graph.language_model import BEGIN, END, LanguageModel
from hushmm.hmm.graph import NONE, START, Graph

ANY_WORD = ""  # its probability of a pause holds for the words that have none of their own
_HOPELESS = -50.0
PdfsOf = Callable[[Array], Array]  # rows of (phone, left, right, place) -> (rows, states of a phone)


class _Grammar(NamedTuple):
    """Histories are the words, then BEGIN, then none."""

    offers: Arcs  # from a history to a word
    backoffs: Array
    endings: Array  # of the sentence, without backing off


class _Tails(NamedTuple):
    first: Array  # of each way; a way of one phone has a tail for each context before it
    bundles: Arcs
    ends: Array  # the states where words end, one for each variant of each tail
    ways: Array  # of each end
    variants: Array  # of each end
    variant_of: Array  # (kinds of tail, contexts after)
    phones: Array  # of each kind
    prepaid: Array  # of each end: what its path has been charged of the next word's cost


def _starts(numbers: Array) -> Array:
    """Where each run of one number begins."""
    return np.flatnonzero(np.diff(numbers, prepend=NONE))


def _numbered(grammar: LanguageModel, words: list[str]) -> _Grammar:
    count = len(words)
    numbers = {word: number for number, word in enumerate(words)} | {BEGIN: count, END: count + 1}
    own = np.array([numbers.get(word, NONE) for word in grammar.words])
    unigrams = grammar.grams[0]
    bigrams = grammar.grams[1] if len(grammar.grams) > 1 else np.zeros((0, 4))
    singles, first, second = (own[column.astype(int)] for column in (unigrams[:, 0], bigrams[:, 0], bigrams[:, 1]))
    grams = together(
        Arcs(np.full(len(singles), count + 1), singles, unigrams[:, 1]),
        Arcs(first, second, bigrams[:, 2]).select((first != NONE) & (first <= count)),
    )
    backoffs = np.zeros(count + 2)
    is_history = (singles != NONE) & (singles <= count) & (len(grammar.grams) > 1)
    backoffs[singles[is_history]] = unigrams[is_history, 2]
    endings = np.append(np.full(count + 1, -np.inf), 0)
    closing = grams.select(grams.targets == count + 1)
    endings[closing.sources] = closing.scores
    return _Grammar(grams.select((grams.targets != NONE) & (grams.targets < count)), backoffs, endings)


class _Builder:
    def __init__(self, ways: Ways, pdfs_of: PdfsOf, cross_word: bool) -> None:
        listed = [way for word in sorted(ways) for way in ways[word]]
        self.net = Network()
        self.words = np.repeat(np.arange(len(ways)), [len(ways[word]) for word in sorted(ways)])
        self._log_probs = np.array([way.log_prob for way in listed])
        self._lengths = np.array([len(way.phones) for way in listed])
        self._phones = np.zeros((len(listed), self._lengths.max() + 1), np.int32)
        self._phones[np.arange(self._phones.shape[1]) < self._lengths[:, None]] = [p for w in listed for p in w.phones]
        self._last = self._phones[np.arange(len(listed)), self._lengths - 1]
        self._pdfs_of = pdfs_of
        self._crosses = int(cross_word)  # a phone times this is what the next word sees of it
        self._width = int(self._phones.max()) * self._crosses + 1  # contexts at a word's edge
        self._no_history = len(ways) + 1

    def _triphones(self, *columns: Array | int) -> Array:
        return self._pdfs_of(np.column_stack(np.broadcast_arrays(*columns)))

    def _entrance(self, history: Array | int, left: Array | int, first: Array | int) -> Array:
        """The name of the bundle of the words that begin with a phone, after a history that ends in another."""
        return (np.asarray(history, np.int64) * self._width + left) * self._width + first

    def outlook(self, grammar: _Grammar, chances: Array) -> Array:
        """(histories, contexts): the best score of going on into a word that begins so, or into a pause."""
        offers = self._by_way(grammar.offers)
        best = np.full((len(chances), self._width), _HOPELESS)
        np.maximum.at(best, (offers.sources, self._phones[offers.targets, 0] * self._crosses), offers.scores)
        best = np.maximum(best, grammar.backoffs[:, None] + best[-1]) + np.log1p(-chances)[:, None]
        best[:, BOUNDARY] = np.log(chances)
        return best

    def _by_way(self, offers: Arcs) -> Arcs:
        return offers.into(Arcs(self.words, np.arange(len(self.words)), self._log_probs))

    def tails(self, outlook: Array) -> _Tails:
        """A variant that leads only to rare words pays for that at once, or it would crowd out the others and stall."""
        counts = np.where(self._lengths == 1, self._width, 1)
        first = np.cumsum(counts) - counts
        ways = np.repeat(np.arange(len(counts)), counts)
        alone = self._lengths[ways] == 1
        before = np.where(alone, np.arange(len(ways)) - first[ways], self._phones[ways, self._lengths[ways] - 2])
        rows = np.column_stack([self._last[ways], before, LAST + FIRST * alone])
        kinds, kind_of = np.unique(rows, axis=0, return_inverse=True)
        kind, right = np.divmod(np.arange(len(kinds) * self._width), self._width)
        pdfs = self._triphones(kinds[kind, 0], kinds[kind, 1], right, kinds[kind, 2])
        variants, variant_of = np.unique(np.column_stack([kind, pdfs]), axis=0, return_inverse=True)
        tail, variant = matches(kind_of, variants[:, 0])
        ends = self.net.states(np.full(len(tail), NONE))
        end, context = matches(variant, variant_of)
        prepaid = np.maximum.reduceat(outlook[self.words[ways[tail[end]]], right[context]], _starts(end))
        prepaid -= np.maximum.reduceat(prepaid, _starts(tail))[tail]
        bundles = self.net.paths(Arcs(tail, ends, prepaid), variants[:, 1:], variant)
        variant_of = variant_of.reshape(len(kinds), -1)
        return _Tails(first, bundles, ends, ways[tail], variant, variant_of, kinds[:, 0], prepaid)

    def _bodies(self) -> Array:
        """(ways, states) of pdfs, padded with NONE."""
        way, place = np.nonzero(np.arange(self._phones.shape[1]) < self._lengths[:, None] - 2)
        pdfs = self._triphones(self._phones[way, place + 1], self._phones[way, place], self._phones[way, place + 2], 0)
        bodies = np.full((len(self._phones), place.max(initial=0) + 1, pdfs.shape[1]), NONE, np.int32)
        bodies[way, place] = pdfs
        return bodies.reshape(len(bodies), -1)

    def entrances(self, offers: Arcs, tails: _Tails) -> Arcs:
        """The bundles that `_entrance` names."""
        offers = self._by_way(offers)
        pairs = [
            np.arange(self._no_history + 1) * self._width + BOUNDARY,
            self.words * self._width + self._last * self._crosses,
            self._no_history * self._width + np.arange(self._width),
        ]
        histories, lefts = np.divmod(np.unique(np.concatenate(pairs)), self._width)

        short = offers.select(self._lengths[offers.targets] == 1)
        pair, offer = matches(histories, short.sources)
        ways = short.targets[offer]
        names = self._entrance(histories[pair], lefts[pair], self._last[ways] * self._crosses)
        single = Arcs(names, tails.first[ways] + lefts[pair], short.scores[offer]).into(tails.bundles)

        long = offers.select(self._lengths[offers.targets] > 1)
        size = int(self._phones.max()) + 1
        keys = (long.sources * size + self._phones[long.targets, 0]) * size + self._phones[long.targets, 1]
        roots, root_of = np.unique(keys, return_inverse=True)
        bodies = Arcs(root_of, tails.first[long.targets], long.scores)
        bodies = self.net.paths(bodies, self._bodies(), long.targets, tails.bundles)
        pair, root = matches(histories, roots // size**2)
        first, second = np.divmod(roots[root] % size**2, size)
        heads = Arcs(self._entrance(histories[pair], lefts[pair], first * self._crosses), root, np.zeros(len(root)))
        pdfs = self._triphones(first, lefts[pair], second, FIRST)
        return together(single, self.net.paths(heads, pdfs, np.arange(len(root)), bodies))

    def join_words(self, tails: _Tails, entrances: Arcs, backoffs: Array, running_on: Array) -> None:
        """From the end of each word into the next, with no pause between."""
        variants = tails.variant_of.ravel()
        kinds, rights = np.divmod(np.arange(len(variants)), self._width)
        lefts = tails.phones[kinds] * self._crosses
        names = self._entrance(self._no_history, lefts, rights)
        bundles = Arcs(variants, names, np.zeros(len(names))).into(entrances)
        backed_off, best = self.net.shared_states(np.full(variants.max() + 1, NONE), bundles)
        words = self.words[tails.ways]
        self.net.add(tails.ends, backed_off[tails.variants], (running_on + backoffs)[words] + best[tails.variants])
        ends = np.flatnonzero(np.isin(words, entrances.sources // self._width**2))
        chosen, context = matches(tails.variants[ends], variants)
        ends = ends[chosen]
        names = self._entrance(words[ends], lefts[context], rights[context])
        self.net.add(*Arcs(tails.ends[ends], names, running_on[words[ends]]).into(entrances))

    def pauses(self, histories: Array, entrances: Arcs) -> tuple[Array, Array]:
        """A pause for each history, from which the next word starts. Returns its first state, and the one behind it."""
        states = [self.net.states(np.full(len(histories), pdf)) for pdf in (*range(SILENCE_STATES), NONE)]
        for pdf in range(SILENCE_STATES):
            for target in pause_arcs(pdf):
                self.net.add(states[pdf], states[target], -np.log(len(pause_arcs(pdf))))
        names = self._entrance(histories[:, None], BOUNDARY, np.arange(self._width)).ravel()
        self.net.add(*Arcs(np.repeat(states[-1], self._width), names, np.zeros(len(names))).into(entrances))
        return states[0], states[-1]


def bigram_graph(
    ways: Ways, pdfs_of: PdfsOf, cross_word: bool, grammar: LanguageModel, pauses: Mapping[str, float]
) -> Graph:
    """The grammar must have every word of `ways`. They are numbered in sorted order.

    `pauses` has the probability of one after a word.
    """
    words = sorted(ways)
    offers, backoffs, endings = numbered = _numbered(grammar, words)
    usual = pauses.get(ANY_WORD, PAUSE_PROBABILITY)
    chances = np.array([*(pauses.get(word, usual) for word in words), PAUSE_PROBABILITY, usual])
    running_on = np.log1p(-chances)
    builder = _Builder(ways, pdfs_of, cross_word)
    tails = builder.tails(builder.outlook(numbered, chances))
    entrances = builder.entrances(offers, tails)
    builder.join_words(tails, entrances, backoffs, running_on)

    has_pause = np.isfinite(endings)  # words that start no bigram share that of no history, which is the last
    has_pause[offers.sources] = True
    silence, after = builder.pauses(np.flatnonzero(has_pause), entrances)
    builder.net.add(after[:-1], after[-1], backoffs[has_pause][:-1])
    pause_of = np.where(has_pause, np.cumsum(has_pause) - 1, -1)
    owed = np.where(has_pause, 0, backoffs)
    begin = len(words)
    builder.net.add(START, after[pause_of[begin]], running_on[begin] + owed[begin])
    may_pause = np.isin(tails.variants, tails.variant_of[:, BOUNDARY])
    ends = np.append(tails.ends[may_pause], START)
    said = np.append(builder.words[tails.ways[may_pause]], begin)
    builder.net.add(ends, silence[pause_of[said]], (np.log(chances) + owed)[said])
    at_once = running_on + np.maximum(endings, backoffs + endings[-1])
    final = np.append(ends, after), np.append(at_once[said], endings[has_pause])
    return builder.net.finish(tails.ends, builder.words[tails.ways], tails.prepaid, *final)
