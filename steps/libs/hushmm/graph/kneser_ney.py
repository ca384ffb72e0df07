"""Interpolated Kneser-Ney n-grams with three discounts (Chen and Goodman, 1998), from millions of words."""

from collections.abc import Iterable, Sequence

import numpy as np

from hushmm.base import Array
from hushmm.graph.language_model import BEGIN, END, NEVER, LanguageModel


def _discounts(counts: Array) -> Array:
    """What each count gives up, from how many n-grams were seen once to four times."""
    seen = np.bincount(counts.clip(max=5), minlength=6)[1:5] + 1e-9
    times = np.arange(1, 4)
    discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0, np.clip(discounts, 0.1, times - 0.1))[counts.clip(max=3)]


def _occurrences(text: Array, order: int, size: int, begin: int) -> Array:
    """Each n-gram as one number in base `size`. None spans two sentences, or holds an unknown word."""
    grams = np.lib.stride_tricks.sliding_window_view(text, order)
    whole = (grams >= 0).all(axis=1) & (grams[:, 1:] != begin).all(axis=1)
    return grams[whole] @ size ** np.arange(order - 1, -1, -1)


def estimate_kneser_ney(
    sentences: Iterable[Sequence[str]], vocabulary: Iterable[str], min_counts: Sequence[int]
) -> LanguageModel:
    """There is one order for each of `min_counts`. Its rarer n-grams leave their share to shorter ones."""
    words = sorted({*vocabulary, BEGIN, END})
    number = {word: index for index, word in enumerate(words)}
    size = len(words)
    text = np.fromiter((number.get(word, -1) for sentence in sentences for word in (BEGIN, *sentence, END)), np.int64)
    tallies = [
        np.unique(_occurrences(text, n + 1, size, number[BEGIN]), return_counts=True) for n in range(len(min_counts))
    ]
    tallies[0] = np.arange(size), np.bincount(text[text >= 0], minlength=size)

    tables: list[Array] = []
    shorter, shorter_probs = np.zeros(1, np.int64), np.full(1, 1 / (size - 1))  # the empty n-gram: any word but <s>
    for order, (grams, raw) in enumerate(tallies, 1):
        counts = raw
        opens_sentence = grams // size ** (order - 1) == number[BEGIN]
        if order < len(tallies):  # below the top order, what counts is how many words an n-gram follows
            followed = np.searchsorted(grams, tallies[order][0] % size**order)
            counts = np.where(opens_sentence, raw, np.bincount(followed, minlength=len(grams)))
        counts = counts * ~(opens_sentence & (order == 1))
        histories, history = np.unique(grams // size, return_inverse=True)
        kept = raw >= (max(min_counts[:order]) if order > 1 else 0)
        own = (counts - _discounts(counts)) * kept / np.bincount(history, counts).clip(1)[history]
        backoffs = 1 - np.bincount(history, own)
        grams = grams[kept]
        history = history[kept]
        own = own[kept]
        probs = own + backoffs[history] * shorter_probs[np.searchsorted(shorter, grams % size ** (order - 1))]
        if tables:
            listed = np.isin(histories, shorter)
            tables[-1][np.searchsorted(shorter, histories[listed]), -1] = np.log(backoffs[listed])
        digits = grams[:, None] // size ** np.arange(order - 1, -1, -1) % size
        tables.append(np.column_stack([digits, np.log(probs), np.zeros(len(grams))]))
        shorter = grams
        shorter_probs = probs
    tables[0][number[BEGIN], 1] = NEVER
    return LanguageModel(words, tables)
