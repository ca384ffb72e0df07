"""Pronunciation lexicons and ARPA language models."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from hushmm.base import InputError, blame, log
from hushmm.graph.language_model import LanguageModel, NgramTable, from_table
from hushmm.graph.lexicon import Lexicon, Pronunciation, Spoken, spoken_words, unknown_words, whole_words
from hushmm.io.datadir import read_transcripts
from hushmm.io.streams import fields, read_lines, write_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_COMMENT = re.compile(r"[ \t]+(#|;;;).*")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _entries(path: Path, wanted: set[str] | None) -> Iterator[tuple[str, str, list[str]]]:
    """Each line's place, word and other fields. # and ;;; start comments, and Kaldi's #1 ends a pronunciation."""
    for place, line in read_lines(path):
        is_wanted = wanted is None or _VARIANT.sub("", fields(line, 1)[0]).casefold() in wanted
        if not line.startswith(("#", ";;;")) and is_wanted:
            word, *rest = fields(_COMMENT.sub("", line))
            if not rest:
                raise InputError(f"{place}: the word '{word}' has no phones")
            yield place, _VARIANT.sub("", word), rest


def read_lexicon(path: Path, only: Iterable[str] | None = None) -> Lexicon:
    """Kaldi's lexicon.txt, lexiconp.txt or lexiconp_silprob.txt. A word may repeat, also in CMU's form `word(2)`.

    With `only`, the lines of other words, in any letter case, are passed over.
    """
    entries = list(_entries(path, None if only is None else {word.casefold() for word in only}))
    if not entries:
        raise InputError(
            f"{path}: the lexicon is empty" if only is None else f"{path}: it has none of the language model's words"
        )
    numeric = [rest for _, _, rest in entries if len(rest) > 1 and _is_number(rest[0])]
    # Phones may be numerals too, but then they are whole, and not all 1.
    has_probabilities = any("." in rest[0] for rest in numeric) or all(rest[0] == "1" for _, _, rest in entries)
    has_silence_probabilities = all(len(rest) > 4 and all(map(_is_number, rest[:4])) for _, _, rest in entries)
    lexicon: Lexicon = {}
    for place, word, rest in entries:
        way = Pronunciation(tuple(rest))
        if has_probabilities:
            if len(rest) < 2 or not _is_number(rest[0]) or not 0 < float(rest[0]) <= 1:
                raise InputError(f"{place}: expected a probability above 0 and at most 1, and then phones")
            way = Pronunciation(tuple(rest[4 if has_silence_probabilities else 1 :]), float(rest[0]))
        ways = lexicon.setdefault(word, [])
        if all(way.phones != phones for phones, _ in ways):
            ways.append(way)
    return lexicon


def read_spoken(text: str, lexicon: str, keys: Collection[str] | None = None) -> Spoken:
    """The transcripts of some utterances, or of all, for training. Without a lexicon, each word is its own unit."""
    transcripts = read_transcripts(text)
    if missing := [key for key in keys or () if key not in transcripts]:
        raise InputError(f"{text} has no transcript for '{missing[0]}'")
    transcripts = {key: transcripts[key] for key in sorted(transcripts if keys is None else keys)}
    said = (word for words in transcripts.values() for word in words)
    words = read_lexicon(Path(lexicon)) if lexicon else whole_words(said)
    with blame(text):
        spoken = spoken_words(transcripts, words)
        if spoken.unknown:
            log(f"WARNING: {text}: {unknown_words(spoken)}")
    return spoken


def write_lexicon(path: Path, lexicon: Lexicon) -> None:
    lines = (
        f"{word} {way.probability!r} {' '.join(way.phones)}\n" for word in sorted(lexicon) for way in lexicon[word]
    )
    write_text(path, "".join(lines))


def read_arpa(path: Path) -> LanguageModel:
    lines = list(read_lines(path))
    # CMU's tools put a description of the format in front, so the last such line starts the model.
    starts = [index for index, (_, line) in enumerate(lines) if line == "\\data\\"]
    if not starts:
        raise InputError(f"{path}: not an ARPA file: it has no \\data\\ line")
    table: NgramTable = {}
    promised = {}
    order = 0
    for place, line in lines[starts[-1] + 1 :]:
        if line == "\\end\\":
            break
        if match := re.fullmatch(r"\\(\d)-grams:", line):
            order = int(match[1])
        elif not order and (match := re.fullmatch(r"ngram\s+(\d)\s*=\s*(\d+)", line)):
            promised[int(match[1])] = int(match[2])
        else:
            log_prob, *rest = fields(line)
            try:
                weights = [math.log(10) * max(float(text), -99) for text in (log_prob, *rest[order:], "0")]
            except ValueError:
                weights = [math.nan]
            if not order or len(rest) - order not in (0, 1) or not math.isfinite(sum(weights)):
                raise InputError(f"{place}: expected a log probability and {order} words, not '{line}'")
            table[tuple(rest[:order])] = (weights[0], weights[1])
    else:
        raise InputError(f"{path}: truncated: the \\end\\ line is missing")
    found = Counter(map(len, table))
    if not found[1] or found != Counter(promised):
        raise InputError(f"{path}: the header promises the n-gram counts {promised}, but there are {dict(found)}")
    return from_table(table)


def write_arpa(path: Path, model: LanguageModel) -> None:
    lines = ["\\data\\", *(f"ngram {order}={len(rows)}" for order, rows in enumerate(model.grams, 1))]
    for order, rows in enumerate(model.grams, 1):
        lines.append(f"\n\\{order}-grams:")
        for *gram, log_prob, backoff in rows.tolist():
            line = f"{log_prob / math.log(10):.6f}\t{' '.join(model.words[int(word)] for word in gram)}"
            lines.append(f"{line}\t{backoff / math.log(10):.6f}" if backoff else line)
    write_text(path, "\n".join([*lines, "\n\\end\\\n"]))
