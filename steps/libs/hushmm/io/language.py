"""Pronunciation lexicons and ARPA language models."""

import math
import re
from collections import Counter
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.streams import fields, read_lines, write_text
from hushmm.recognition.language_model import LanguageModel, NgramTable, from_table
from hushmm.recognition.tying import Lexicon


def read_lexicon(path: Path) -> Lexicon:
    """Lines of `word phone phone ...`. A word may repeat, also in CMU's form `word(2)`."""
    lexicon: Lexicon = {}
    for place, line in read_lines(path):
        word, *phones = fields(line)
        if word.startswith(";;;"):
            continue
        if not phones:
            raise InputError(f"{place}: the word '{word}' has no phones")
        ways = lexicon.setdefault(re.sub(r"(?<=.)\(\d+\)$", "", word), [])
        if phones not in ways:
            ways.append(phones)
    if not lexicon:
        raise InputError(f"{path}: the lexicon is empty")
    return lexicon


def read_arpa(path: Path) -> LanguageModel:
    lines = list(read_lines(path))
    # CMU's tools put a description of the format in front, so the last such line starts the model.
    starts = [index for index, (_, line) in enumerate(lines) if line == "\\data\\"]
    if not starts:
        raise InputError(f"{path}: not an ARPA file: it has no \\data\\ line")
    table: NgramTable = {}
    promised, order = {}, 0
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


def language_of(lexicon: str, arpa: str) -> tuple[Lexicon | None, LanguageModel | None]:
    return read_lexicon(Path(lexicon)) if lexicon else None, read_arpa(Path(arpa)) if arpa else None


def write_arpa(path: Path, model: LanguageModel) -> None:
    lines = ["\\data\\", *(f"ngram {order}={len(rows)}" for order, rows in enumerate(model.grams, 1))]
    for order, rows in enumerate(model.grams, 1):
        lines.append(f"\n\\{order}-grams:")
        for *gram, log_prob, backoff in rows.tolist():
            line = f"{log_prob / math.log(10):.6f}\t{' '.join(model.words[int(word)] for word in gram)}"
            lines.append(f"{line}\t{backoff / math.log(10):.6f}" if backoff else line)
    write_text(path, "\n".join([*lines, "\n\\end\\\n"]))
